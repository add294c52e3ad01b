import { runService } from "../../shared/system/service.ts";
import { claude } from "./harnesses/claude.ts";
import { runSupervisor } from "./supervisor.ts";

void runService("pod-supervisor", (service) => runSupervisor(service, claude));
