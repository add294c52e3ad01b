import type { Tier } from "../../../shared/model/plan.ts";

/** A coding agent's program, as the supervisor drives it. */
export interface Harness {
  /** Whether it is installed and logged in, and if not, how to put that right. Calls no model. */
  probe(): Promise<{ ready: boolean; text: string }>;
  start(launch: Launch): Session;
}

export interface Launch {
  cwd: string;
  variables: Record<string, string>;
  /** The session to continue. Without it a new one begins. */
  resume?: string;
  tier: Tier;
  readOnly: boolean;
  /** The unit's standing orders, which outlast any one turn. */
  instructions: string;
  /** Exact shell commands that need no permission, because the Council chose them for the ship. */
  allowedCommands: string[];
  /** How to start the `fleet` MCP server. */
  tools: { command: string; args: string[] };
  /** Readable lines on what the agent says and does. */
  onActivity(text: string): void;
  onPermission(request: string): Promise<Permission>;
}

export interface Permission {
  allow: boolean;
  note: string;
}

export interface Session {
  /** Sends a turn to an idle agent and resolves when the turn is over. `onAccepted` is the harness's confirmation. */
  send(text: string, onAccepted: (session: string) => Promise<unknown>): Promise<TurnEnd>;
  /** Lets it save its session and leave. */
  close(): Promise<void>;
}

export type TurnEnd =
  | { kind: "ended"; text: string }
  /** The model's service said no: a login, a limit, an outage. Sending again at once would not help. */
  | { kind: "refused"; text: string }
  | { kind: "crashed"; text: string }
  /** The session to resume does not exist. */
  | { kind: "forgotten" };
