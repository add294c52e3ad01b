import { spawn } from "node:child_process";
import { once } from "node:events";
import { childEnvironment } from "../../../shared/system/environment.ts";
import type { Multiplexer } from "./multiplexer.ts";

export const noMultiplexer: Multiplexer = {
  name: "none",
  async start(_unit: string, [program = "", ...args]: string[], variables: Record<string, string>): Promise<void> {
    const child = spawn(program, args, { env: childEnvironment(variables), detached: true, stdio: "ignore" });
    child.unref();
    await once(child, "spawn");
  },
};
