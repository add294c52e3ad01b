import { runService } from "../../shared/system/service.ts";
import { chooseMultiplexer } from "./multiplexers/choose.ts";
import { runSpawner } from "./spawner.ts";

void runService("spawner", async (service) => runSpawner(service, await chooseMultiplexer(service.home)));
