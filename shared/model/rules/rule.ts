import type { Entry, EntryOf } from "../entries.ts";
import { formatTarget, type UnitName, unitId } from "../names.ts";
import type { LineSpec } from "../plan.ts";
import type { QueuedLine } from "../queue.ts";
import type { Line, Mission, Ship, Unit } from "../state.ts";

/** Why an entry is refused, or the change that it makes. Nothing changes until that is called. */
export type Ruling = string | (() => void);

export type MissionEntry = Exclude<Extract<Entry, { mission: string }>, { kind: "opened" }>;
export type Rule<E, Found = unknown> = (entry: E, place: Place & Found) => Ruling;
export type MissionRules<K extends MissionEntry["kind"] = MissionEntry["kind"]> = { [P in K]: Rule<EntryOf<P>> };

export interface Place {
  ship: Ship;
  mission: Mission;
  /** The plan that the entry names. */
  lines: LineSpec[];
}

/** Work that is handed in past a waiting turn would leave that turn undelivered for ever. */
export const TURN_WAITING = "A message is waiting for you. End your turn to read it, then hand in your work again.";

export function label({ mission, id }: Line): string {
  return formatTarget({ mission, line: id });
}

export function standing(line: Line): string {
  return `${label(line)} is ${line.phase === "waiting" ? "not started" : line.phase}`;
}

export function tooLate(line: Line): string | undefined {
  return line.change?.landing && `Too late: ${label(line)} is landing now.`;
}

export function onLine<E extends { line?: string }>(rule: Rule<E, { line: Line }>): Rule<E> {
  return (entry, place) => {
    const line = place.mission.lines.get(entry.line ?? "");
    return line ? rule(entry, { ...place, line }) : `Mission ${place.mission.id} has no line ${entry.line}.`;
  };
}

/** For what is said about one head of a queued change. New work voids it. */
export function onChange<E extends { line: string; head: string }>(rule: Rule<E, { line: QueuedLine }>): Rule<E> {
  return onLine((entry, place) => {
    const { line } = place;
    if (line.phase !== "queued") return `${standing(line)}, so it has no change to decide on.`;
    if (line.change?.head !== entry.head) return `${label(line)} has new work: its head is ${line.change?.head}.`;
    return rule(entry, { ...place, line: line as QueuedLine });
  });
}

/** For what a unit says, or what is said about it, while it works. A retired pod changes nothing. */
export function onRunningUnit<E extends UnitName>(rule: Rule<E, { line: Line; unit: Unit }>): Rule<E> {
  return onLine((entry, place) => {
    const { unit, phase } = place.line;
    if (unit?.attempt !== entry.attempt) return `Pod ${unitId(entry)} is retired.`;
    return phase === "running" ? rule(entry, { ...place, unit }) : `${label(place.line)} was already reported done.`;
  });
}

/** For the steps that put away a unit whose line has moved on. */
export function onFinishedUnit<E extends UnitName>(rule: Rule<E, { line: Line; unit: Unit }>): Rule<E> {
  return onLine((entry, place) => {
    const unit = place.ship.units.get(unitId(entry));
    return unit && place.ship.finished.has(unit) ? rule(entry, { ...place, unit }) : "That pod is live, or gone.";
  });
}
