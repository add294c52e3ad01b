import { standFor } from "../../shared/system/election.ts";
import { runService } from "../../shared/system/service.ts";
import { workQueue } from "./coordinator.ts";

await runService("coordinator", async (service) =>
  standFor(service, "coordinator", (term) => workQueue(service, term)),
);
