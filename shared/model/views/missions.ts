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

export function missionView(fleet: Fleet, ship: Ship, mission: Mission): MissionView {
  const lines = [...mission.lines.values()].map((line) => lineView(fleet, ship, mission, line));
  const planning = lines[0]?.id === PLANNING_LINE ? lines.shift() : undefined;
  return { id: mission.id, ship: ship.name, title: mission.title, state: mission.state, lines, planning };
}

function lineView(fleet: Fleet, ship: Ship, mission: Mission, line: Line): LineView {
  const { id, kind, after, attempts, machine, commit, summary, preserved, output, checkLog, change } = line;
  const [state, reason] = stateOf(fleet, ship, mission, line);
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

function stateOf(fleet: Fleet, ship: Ship, mission: Mission, line: Line): [LineState, string?] {
  switch (line.phase) {
    case "waiting": {
      const hindrance = hindranceOf(fleet, ship, mission, line);
      return hindrance ? ["pending", describe(hindrance, mission, line)] : ["ready", line.reason];
    }
    case "running": {
      const [question] = openQuestions(line.unit);
      if (question) return ["blocked", question.text];
      return ["running", line.unit?.workspace ? line.reason : "Setting up its worktree."];
    }
    case "queued":
      if (isHeld(ship, line)) return ["held", "Clean, and waiting for your approval."];
      if (!queueIsOpen(ship)) return ["queued", ship.halted ?? "The ship has no check."];
      return ["queued", line.change?.obstacle];
    default:
      return [line.phase, line.reason];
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
