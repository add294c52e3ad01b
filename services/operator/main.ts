import { runService } from "../../shared/system/service.ts";
import { runOperator } from "./operator.ts";

await runService("operator", async (service) => runOperator(service));
