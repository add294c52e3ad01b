import { runService } from "../../shared/system/service.ts";
import { runOperator } from "./operator.ts";

void runService("operator", async (service) => runOperator(service));
