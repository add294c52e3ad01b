import { standFor } from "../../shared/system/election.ts";
import { runService } from "../../shared/system/service.ts";
import { commandShip } from "./captain.ts";

void runService("captain", async (service) => standFor(service, "captain", (term) => commandShip(service, term)));
