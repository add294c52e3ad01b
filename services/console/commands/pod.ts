import type { ToolName } from "../../../shared/model/tools.ts";
import { Problem } from "../../../shared/system/problem.ts";
import { callTool } from "../../../shared/system/unit-client.ts";
import { safe, say } from "../output.ts";

// The same verbs as the MCP tools, for a pod that is a shell command.

export const done = (summary: string): Promise<void> => use("done", { summary });
export const escalate = (question: string): Promise<void> => use("escalate", { question });
export const post = (text: string): Promise<void> => use("post", { text });
export const read = (): Promise<void> => use("read", {});
export const claim = (scope: string[]): Promise<void> => use("claim", { scope });

async function use(tool: ToolName, input: object): Promise<void> {
  const { ok, text } = await callTool(tool, input);
  if (!ok) throw new Problem(text);
  say(safe(text));
}
