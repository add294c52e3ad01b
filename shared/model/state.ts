import type { EntryOf, Role } from "./entries.ts";
import type { UnitName } from "./names.ts";
import type { LineSpec } from "./plan.ts";
import type { Scope } from "./scope.ts";
import type { Settings } from "./settings.ts";

/** What folding the stream gives. It is plain data, and only the reducer changes it. */
export interface Fleet {
  /** The stream sequence of the last message folded. */
  sequence: number;
  ships: Map<string, Ship>;
  unreadable: number;
}

export interface Ship {
  name: string;
  settings: Settings;
  revision: number;
  /** The id of the entry that made this revision. */
  revisedBy: string;
  /** Checks run under an earlier revision than this no longer count. */
  checksSince: number;
  /** A removed ship stays here, so that its revisions, generations and mission ids are never reused. */
  removed: boolean;
  /** Why nothing may land. */
  halted?: string;
  holders: Partial<Record<Role, Holder>>;
  missions: Map<string, Mission>;
  /** All that memory keeps of closed missions, oldest first. */
  closed: Map<string, { state: MissionState; at: string }>;
  running: Set<Line>;
  /** Changes that were reported done, in order of arrival. */
  queue: Set<Line>;
  claims: Claims;
  /** Every unit whose worktree has not been cleared, by id. */
  units: Map<string, Unit>;
  /** Those of them whose lines have moved on. */
  finished: Set<Unit>;
}

/** The running and queued lines, by the folder that a pattern of theirs starts at, and by each folder that it lies within. */
export interface Claims {
  at: Map<string, Set<Line>>;
  within: Map<string, Set<Line>>;
}

export interface Holder {
  generation: number;
  machine: string;
  holder: string;
}

export type MissionState = "open" | "done" | "cancelled";

export interface Mission {
  ship: string;
  id: string;
  title: string;
  state: MissionState;
  after: { ship: string; mission: string }[];
  lines: Map<string, Line>;
  /** Waiting lines that no other line blocks, best first. */
  unblocked: Line[];
  /** Failed lines, and cancelled ones. */
  stopped: Set<Line>;
  /** Lines that have not ended. A failed line counts, since it awaits the Council's decision. */
  unfinished: number;
  uncleared: number;
  /** Each entry id seen, with the reason if it was refused. */
  seen: Map<string, string | undefined>;
}

/** The stored part of a line's state. Pending, ready, blocked and held are derived when read. */
export type Phase = "waiting" | "running" | "queued" | "landed" | "done" | "skipped" | "failed" | "cancelled";

export interface Line extends LineSpec {
  ship: string;
  mission: string;
  phase: Phase;
  /** Why it failed, or what it last came back for. */
  reason?: string;
  /** Its place in the mission. Every line that it comes after has a lower one. */
  order: number;
  /** The length of the longest chain of unfinished lines that starts with it. */
  chain: number;
  dependents: string[];
  /** How many of the lines it comes after have not landed, finished or been skipped. */
  blockers: number;
  attempts: number;
  /** Conflicts, red checks and crashes since the Council last stepped in. */
  setbacks: number;
  /** The live unit, from binding until the line ends or starts over. */
  unit?: Unit;
  machine?: string;
  summary?: string;
  change?: Change;
  /** The id of the signed entry that grants this line, whatever its head. */
  grant?: string;
  /** The trunk commit that it landed as. */
  commit?: string;
  /** Names in the object store. */
  output?: string;
  checkLog?: string;
  /** How many refs hold work of this line that trunk lacks. */
  preserved: number;
}

/** `base..head`, and all that is known about exactly that head. New work replaces the whole record. */
export interface Change {
  base: string;
  head: string;
  checked?: { tree: string; revision: number };
  /** The id of the signed entry that approves this head. */
  approval?: string;
  /** What keeps it from being checked or landed, such as an edit in the user's checkout. */
  obstacle?: string;
  /** The open intent to move trunk. */
  landing?: { old: string; new: string };
}

export interface Unit extends UnitName {
  id: string;
  machine: string;
  /** Set once its worktree is runnable. `moved` is set once its work has been put on a newer base. */
  workspace?: { base: string; port: number; moved?: true };
  /** The harness's session, once it has accepted a turn. */
  session?: string;
  /** Turns that the harness has not confirmed, oldest first. */
  turns: Turn[];
  /** The last order that it confirmed, which a crash may have kept from its saved session. */
  lastOrder?: Turn;
  reminded: boolean;
  questions: Map<string, Question>;
  retired: boolean;
  /** Why its worktree could not be saved and so stays. */
  kept?: string;
}

export interface Turn {
  id: string;
  cause: "brief" | "tell" | "reject" | "remind" | "resume" | Exclude<EntryOf<"returned">["cause"], "empty">;
  text: string;
  /** The trunk commit that the work must be moved onto first. */
  onto?: string;
}

export interface Question {
  id: string;
  about: EntryOf<"asked">["about"];
  text: string;
  answer?: { allow: boolean; note: string };
}

export function emptyFleet(): Fleet {
  return { sequence: 0, ships: new Map(), unreadable: 0 };
}

export function boardedShips(fleet: Fleet): Ship[] {
  return [...fleet.ships.values()].filter((ship) => !ship.removed);
}

/** Open or closed. A mission's id is never reused. */
export function hasMission(ship: Ship, id: string): boolean {
  return ship.missions.has(id) || ship.closed.has(id);
}

export function lineOf(ship: Ship, { mission, line }: { mission: string; line: string }): Line | undefined {
  return ship.missions.get(mission)?.lines.get(line);
}

/** A unit that still has a worktree, with its ship and line. */
export interface Posting {
  ship: Ship;
  line: Line;
  unit: Unit;
}

export function findUnit(fleet: Fleet, id: string): Posting | undefined {
  const ship = fleet.ships.get(id.slice(0, id.indexOf(".")));
  const unit = ship?.units.get(id);
  const line = ship && unit && lineOf(ship, unit);
  return ship && unit && line && { ship, line, unit };
}

export function unitsOn(fleet: Fleet, machine: string): Unit[] {
  return [...fleet.ships.values()]
    .flatMap((ship) => [...ship.units.values()])
    .filter((unit) => unit.machine === machine);
}

/** Whether the unit has its line's work to do now. */
export function isAtWork({ line, unit }: Posting): boolean {
  return line.unit === unit && line.phase === "running";
}

export function isSatisfied({ phase }: Line): boolean {
  return phase === "landed" || phase === "done" || phase === "skipped";
}

export function hasEnded(line: Line): boolean {
  return isSatisfied(line) || line.phase === "cancelled";
}

export function openQuestions(unit: Unit | undefined): Question[] {
  return [...(unit?.questions.values() ?? [])].filter((question) => !question.answer);
}

/** Short enough to type after `fleet answer`. */
export function questionId(entryId: string): string {
  return entryId.slice(0, 8);
}

export function scopeOf(line: Line): Scope {
  return line.kind === "change" ? line.scope : [];
}
