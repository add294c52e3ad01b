import { createServer } from "node:net";
import { runService } from "../../shared/system/service.ts";
import { listenAsSole } from "../../shared/system/sole.ts";
import { chooseMultiplexer } from "./multiplexers/choose.ts";
import { runSpawner } from "./spawner.ts";

void runService("spawner", async (service) => {
  await listenAsSole(
    service.home,
    "spawner",
    createServer((caller) => caller.destroy()),
  );
  return runSpawner(service, await chooseMultiplexer(service.home));
});
