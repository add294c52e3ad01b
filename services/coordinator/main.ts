import { standFor } from "../../shared/system/election.ts";
import { runService } from "../../shared/system/service.ts";
import { workQueue } from "./coordinator.ts";

void runService("coordinator", async (service) => standFor(service, "coordinator", (term) => workQueue(service, term)));
