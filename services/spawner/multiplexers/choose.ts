import type { Home } from "../../../shared/system/home.ts";
import { wantedMultiplexer } from "../../../shared/system/tmux.ts";
import type { Multiplexer } from "./multiplexer.ts";
import { noMultiplexer } from "./none.ts";
import { tmuxMultiplexer } from "./tmux.ts";

export async function chooseMultiplexer(home: Home): Promise<Multiplexer> {
  return (await wantedMultiplexer()) === "tmux" ? tmuxMultiplexer(home) : noMultiplexer;
}
