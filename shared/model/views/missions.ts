import { type Hindrance, hindranceOf } from "../frontier.ts";
import { blockersOf } from "../lines.ts";
import { formatTarget, PLANNING_LINE, unitId } from "../names.ts";
import { grantOf, isHeld, queueIsOpen } from "../queue.ts";
import { label } from "../rules/rule.ts";
import { type Fleet, isSatisfied, type Line, type Mission, openQuestions, type Ship } from "../state.ts";
import { some } from "../text.ts";
import type { LineState, LineView, MissionView, ShipView } from "./types.ts";

export function shipView({ name, revision, settings, holders }: Ship): ShipView {
  const leases = Object.entries(holders).map(([role, { generation, machine }]) => [role, { generation, machine }]);
  return { name, ...settings, revision, leases: Object.fromEntries(leases) };
}

/** Most urgent first. */
const STATES: LineState[] = [
  "blocked",
  "failed",
  "held",
  "running",
  "queued",
  "ready",
  "pending",
  "cancelled",
  "landed",
  "done",
  "skipped",
];

/** With `most`, a mission that has more lines than that shows only its most urgent. The tally counts them all. */
export function missionView(fleet: Fleet, ship: Ship, mission: Mission, most = Number.POSITIVE_INFINITY): MissionView {
  const view = (line: Line): LineView => lineView(fleet, ship, mission, line);
  const planning = mission.lines.get(PLANNING_LINE);
  const byState = new Map<LineState, Line[]>(STATES.map((state) => [state, []]));
  for (const line of mission.lines.values()) {
    if (line !== planning) byState.get(stateOf(fleet, ship, mission, line))?.push(line);
  }

  const shown =
    mission.lines.size > most
      ? [...byState.values()].flatMap((lines) => lines.slice(0, most)).slice(0, most)
      : [...mission.lines.values()].filter((line) => line !== planning);
  const tally = Object.fromEntries(
    [...byState].flatMap(([state, { length }]) => (length > 0 ? [[state, length]] : [])),
  );
  const { id, title, state } = mission;
  return { id, ship: ship.name, title, state, tally, lines: shown.map(view), planning: planning && view(planning) };
}

function lineView(fleet: Fleet, ship: Ship, mission: Mission, line: Line): LineView {
  const { id, kind, after, attempts, machine, commit, summary, preserved, output, checkLog, change } = line;
  const state = stateOf(fleet, ship, mission, line);
  const reason = reasonOf(fleet, ship, mission, line, state);
  const pod = ship.units.get(unitId({ ...line, line: id, attempt: attempts }))?.id;
  const granted = grantOf(line) !== undefined;
  const [base, head] = [change?.base, change?.head];
  return {
    id,
    kind,
    state,
    reason,
    after,
    attempts,
    granted,
    machine,
    base,
    head,
    landing: change?.landing && true,
    commit,
    summary,
    pod,
    preserved,
    output,
    checkLog,
  };
}

function stateOf(fleet: Fleet, ship: Ship, mission: Mission, line: Line): LineState {
  if (line.phase === "waiting") {
    return line.blockers > 0 || hindranceOf(fleet, ship, mission, line) ? "pending" : "ready";
  }
  if (line.phase === "running" && openQuestions(line.unit).length > 0) return "blocked";
  return isHeld(ship, line) ? "held" : line.phase;
}

function reasonOf(fleet: Fleet, ship: Ship, mission: Mission, line: Line, state: LineState): string | undefined {
  switch (state) {
    case "pending": {
      const hindrance = hindranceOf(fleet, ship, mission, line);
      return hindrance && describe(hindrance, mission, line);
    }
    case "blocked":
      return openQuestions(line.unit)[0]?.text;
    case "running":
      return line.unit?.workspace ? line.reason : "Setting up its worktree.";
    case "held":
      return "It passed, and waits for your approval.";
    case "queued":
      return queueIsOpen(ship) ? line.change?.obstacle : (ship.halted ?? "The ship has no check.");
    default:
      return line.reason;
  }
}

function describe(hindrance: Hindrance, mission: Mission, line: Line): string {
  switch (hindrance.kind) {
    case "lines": {
      const unmet = blockersOf(mission, line).filter((blocker) => !isSatisfied(blocker));
      return `After ${some(unmet.map(({ id }) => id))}.`;
    }
    case "mission":
      return `After mission ${formatTarget(hindrance)}, which is ${hindrance.state}.`;
    case "machine":
      return `The fleet has no machine named ${hindrance.machine}.`;
    case "claim":
      return `Its scope overlaps ${label(hindrance.rival)}.`;
  }
}
