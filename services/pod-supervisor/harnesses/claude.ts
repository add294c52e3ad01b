import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import * as z from "zod";
import type { Tier } from "../../../shared/model/plan.ts";
import { clip } from "../../../shared/model/text.ts";
import { inChildEnvironment } from "../../../shared/system/environment.ts";
import type { Harness, Launch, Session, TurnEnd } from "./harness.ts";

// Claude Code, headless: one process for each session, speaking JSON lines on its standard streams.

const PROGRAM = process.env.FLEET_CLAUDE || "claude";
const MODELS: Record<Tier, string> = { high: "opus", mid: "sonnet", low: "haiku" };
/** These wait for someone at its terminal, or take the agent out of its worktree. */
const UNUSABLE_TOOLS = ["AskUserQuestion", "EnterPlanMode", "EnterWorktree"];
const WRITING_TOOLS = ["Edit", "Write", "NotebookEdit"];
const RESTART_HINT =
  "The fleet keeps the environment that it was started with, so after changing that, run `fleet down`.";

const toolInput = z.record(z.string(), z.unknown());
const block = z.object({ text: z.string().optional(), name: z.string().optional(), input: toolInput.optional() });

/** The messages that matter here. It sends others too. */
const message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.literal("started") }),
  z.object({ type: z.literal("user"), uuid: z.string() }),
  z.object({ type: z.literal("assistant"), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: z.object({ subtype: z.literal("can_use_tool"), tool_name: z.string(), input: toolInput }),
  }),
  z.object({
    type: z.literal("result"),
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).default([]),
  }),
]);

type Message = z.infer<typeof message>;

export const claude: Harness = { probe, start };

async function probe(): Promise<{ ready: boolean; text: string }> {
  const options = {
    ...inChildEnvironment(),
    reject: false,
    stdin: "ignore",
    timeout: 20_000,
  } as const;
  const { code, failed } = await execa(PROGRAM, ["auth", "status"], options);
  if (code === "ENOENT") {
    return {
      ready: false,
      text: `Claude Code is not installed: there is no \`${PROGRAM}\`. Install it with \`npm install -g @anthropic-ai/claude-code\`, or name it in FLEET_CLAUDE. ${RESTART_HINT}`,
    };
  }
  if (failed) {
    return {
      ready: false,
      text: `Claude Code is not logged in. Run \`claude auth login\`, or set ANTHROPIC_API_KEY. ${RESTART_HINT}`,
    };
  }
  return { ready: true, text: "Claude Code is installed and logged in." };
}

function start(launch: Launch): Session {
  const session = launch.resume ?? randomUUID();
  const child = execa(PROGRAM, argumentsFor(launch, session), {
    cwd: launch.cwd,
    // A fleet that was started from inside Claude Code would otherwise look like a nested session.
    ...inChildEnvironment({ ...launch.variables, CLAUDECODE: undefined }),
    detached: true,
    reject: false,
    buffer: false,
  });
  const write = (value: object): unknown => child.stdin.write(`${JSON.stringify(value)}\n`);
  const lines = child.iterable()[Symbol.asyncIterator]();
  let complaints = "";
  child.stderr.on("data", (piece) => {
    complaints = `${complaints}${piece}`.slice(-2000);
  });
  // A child of the agent may hold its output open, so the end of the output is not the sign of its death.
  child.on("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], 200));

  const answerPermission = async ({ request_id, request }: Message & { type: "control_request" }): Promise<void> => {
    const { allow, note } = await launch.onPermission(describe(request.tool_name, request.input));
    const response = allow
      ? { behavior: "allow", updatedInput: request.input }
      : { behavior: "deny", message: `The user was asked, and answered: ${note}` };
    write({ type: "control_response", response: { subtype: "success", request_id, response } });
  };

  return {
    async send(text: string, onAccepted: (session: string) => Promise<unknown>): Promise<TurnEnd> {
      const uuid = randomUUID();
      write({ type: "user", uuid, message: { role: "user", content: text } });
      launch.onActivity(`> ${clip(text, 2000)}`);
      let isAccepted = false;
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const heard = parse(line.value);
        if (heard && !isAccepted && confirmedBy(heard) === uuid) {
          isAccepted = true;
          await onAccepted(session);
        } else if (heard?.type === "assistant") {
          for (const { text, name, input = {} } of heard.message.content) {
            if (text || name) launch.onActivity(text ?? `· ${clip(describe(name ?? "", input), 400)}`);
          }
        } else if (heard?.type === "control_request") void answerPermission(heard);
        else if (heard?.type === "result" && (isAccepted || heard.is_error)) return endOf(heard);
      }
      const { signal, exitCode, code } = await child;
      return {
        kind: "crashed",
        text: `The agent's process ended (${signal ?? code ?? `status ${exitCode}`}). ${complaints}`.trim(),
      };
    },

    async close(): Promise<void> {
      child.stdin.end();
      await Promise.race([child, sleep(3000)]);
    },
  };
}

/** Hooks, tools and rules are given for this launch alone. Nothing turns off its approval prompts. */
function argumentsFor(launch: Launch, session: string): string[] {
  // A `*` in a rule would be a wildcard, and allow more than the one command.
  const commands = launch.allowedCommands
    .filter((command) => !command.includes("*"))
    .map((command) => `Bash(${command})`);
  const permissions = {
    allow: ["mcp__fleet", ...commands],
    deny: [...UNUSABLE_TOOLS, ...(launch.readOnly ? WRITING_TOOLS : [])],
  };
  return [
    ...[
      "--print",
      "--verbose",
      "--input-format",
      "stream-json",
      "--output-format",
      "stream-json",
      "--replay-user-messages",
    ],
    ...[launch.resume ? "--resume" : "--session-id", session, "--model", MODELS[launch.tier]],
    ...["--permission-mode", launch.readOnly ? "default" : "acceptEdits", "--permission-prompt-tool", "stdio"],
    ...[
      "--settings",
      JSON.stringify({ permissions }),
      "--mcp-config",
      JSON.stringify({ mcpServers: { fleet: launch.tools } }),
    ],
    ...["--append-system-prompt", launch.instructions],
  ];
}

function parse(line: string): Message | undefined {
  try {
    return message.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** The turn that a message confirms. The echo of a turn comes only with the model's first reply, which may be late. */
function confirmedBy(heard: Message): string | undefined {
  if (heard.type === "command_lifecycle") return heard.command_uuid;
  return heard.type === "user" ? heard.uuid : undefined;
}

function endOf({ is_error, result, errors }: Message & { type: "result" }): TurnEnd {
  const text = result ?? errors.join("\n");
  if (!is_error) return { kind: "ended", text };
  return text.startsWith("No conversation found") ? { kind: "forgotten" } : { kind: "refused", text };
}

/** A tool call as the Council must see it to decide: a shell command verbatim, anything else whole. */
function describe(tool: string, input: Record<string, unknown>): string {
  const { command, description: _description, timeout: _timeout, ...rest } = input;
  const isPlainShell = tool === "Bash" && typeof command === "string" && Object.keys(rest).length === 0;
  return `${tool}: ${isPlainShell ? command : JSON.stringify(input)}`;
}
