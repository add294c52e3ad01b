import { runService } from "../../shared/system/service.ts";
import { claude } from "./harnesses/claude.ts";
import { runSupervisor } from "./supervisor.ts";

await runService("pod-supervisor", (service) => runSupervisor(service, claude));
