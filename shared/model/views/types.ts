import type { Role } from "../entries.ts";
import type { LineSpec } from "../plan.ts";
import type { Settings } from "../settings.ts";
import type { MissionState, Phase } from "../state.ts";

/** The shape of `fleet status --json`. */
export interface Status {
  services: ServiceView[];
  ships: ShipView[];
  missions: MissionView[];
  needsYou: NeedsYou[];
  /** The last few missions to close, newest first. */
  recent: { ship: string; id: string; state: MissionState; at: string }[];
  /** Messages in the stream that were skipped as malformed or unsigned. */
  unreadable: number;
}

export interface ServiceView {
  name: string;
  machine: string;
  pid: number;
}

export interface ShipView extends Settings {
  name: string;
  revision: number;
  leases: Partial<Record<Role, { generation: number; machine: string }>>;
}

export interface MissionView {
  id: string;
  ship: string;
  title: string;
  state: MissionState;
  /** How many of its lines are in each state. */
  tally: Partial<Record<LineState, number>>;
  lines: LineView[];
  /** The Captain's own line, when the mission began as an ask. */
  planning?: LineView;
}

export type LineState = Exclude<Phase, "waiting"> | "pending" | "ready" | "blocked" | "held";

export interface LineView {
  id: string;
  kind: LineSpec["kind"];
  state: LineState;
  after: string[];
  reason?: string;
  attempts: number;
  granted: boolean;
  machine?: string;
  base?: string;
  head?: string;
  /** Trunk is being moved, and it is too late to revoke. */
  landing?: true;
  /** The trunk commit that it landed as. */
  commit?: string;
  summary?: string;
  /** The id of its latest pod, while that still has a worktree. */
  pod?: string;
  preserved: number;
  output?: string;
  checkLog?: string;
}

export interface NeedsYou {
  id: string;
  kind:
    | "approve"
    | "permission"
    | "question"
    | "failed"
    | "stranded"
    | "checkout"
    | "check"
    | "halted"
    | "machine"
    | "kept";
  ship: string;
  mission?: string;
  line?: string;
  target: string;
  text: string;
  /** The command to type next, and the other choices. */
  next: string;
  otherwise: string[];
}

/** Whether a mission will go further by itself, and if not, why. */
export type Outlook = "working" | "done" | "cancelled" | "failed" | "council";
