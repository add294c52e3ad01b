import type { Home } from "../../../shared/system/home.ts";
import { sessionOf, tmux } from "../../../shared/system/tmux.ts";
import type { Multiplexer } from "./multiplexer.ts";

/** One session for each unit, on the fleet's own server. Nothing that tmux would expand holds a user's text. */
export function tmuxMultiplexer(home: Home): Multiplexer {
  return {
    name: "tmux",
    async start(unit: string, argv: string[], variables: Record<string, string>): Promise<void> {
      const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
      const { failed, stderr } = await tmux(
        home,
        // A server that left with its last session could take a new one with it.
        ["set-option", "-s", "exit-empty", "off"],
        // A pod's own `tmux` commands must not land on the fleet's server.
        [
          "new-session",
          "-d",
          "-s",
          sessionOf(unit),
          "-x",
          "160",
          "-y",
          "48",
          "--",
          "env",
          "-u",
          "TMUX",
          "-u",
          "TMUX_PANE",
          ...assignments,
          ...argv,
        ],
      );
      if (failed && !stderr.includes("duplicate session")) throw new Error(`tmux could not open a pane: ${stderr}`);
    },
  };
}
