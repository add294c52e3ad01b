import { readFileSync } from "node:fs";
import { request } from "node:http";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolName, ToolResult } from "../model/tools.ts";
import { Problem } from "./problem.ts";
import { socketOf } from "./sole.ts";

const PATIENCE_MS = 60_000;

/** Calls a tool from inside a unit, with the token that is good for that unit alone. It changes folder. */
export async function callTool(tool: ToolName, input: unknown): Promise<ToolResult> {
  const folder = process.env.FLEET_UNIT;
  if (!folder || !process.env.FLEET_LINE) throw new Problem("This command is for pods, and this is not one.");
  process.chdir(join(folder, "..", ".."));
  const body = JSON.stringify({
    unit: basename(folder),
    token: readFileSync(join(folder, "token"), "utf8"),
    tool,
    input,
  });

  // A pod outlives its supervisor, so it waits for the next one.
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(200)) {
    const result = await post(body).catch(() => undefined);
    if (result) return result;
  }
  return { ok: false, text: "The fleet's pod-supervisor does not answer. Try again in a minute." };
}

function post(body: string): Promise<ToolResult> {
  return new Promise((resolve, reject) => {
    request({ socketPath: socketOf("pod-supervisor"), method: "POST", agent: false }, (reply) =>
      resolve(json(reply) as Promise<ToolResult>),
    )
      .on("error", reject)
      .end(body);
  });
}
