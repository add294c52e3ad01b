import { addLines, fitLines, setPhase } from "../lines.ts";
import { hasEnded, isSatisfied, type Line, type Mission, type MissionState } from "../state.ts";
import {
  type MissionRules,
  onLine,
  onRunningUnit,
  type Place,
  type Ruling,
  standing,
  TURN_WAITING,
  tooLate,
} from "./rule.ts";

/** Rules that change which lines a mission has and wants. */
export const planRules: MissionRules<"added" | "planned" | "skipped" | "retried" | "cancelled" | "closed"> = {
  added: (_entry, { mission, lines }) => {
    if (mission.state !== "open") return `Mission ${mission.id} is ${mission.state}.`;
    const ordered = fitLines(mission.lines, lines);
    // No grant reaches a line that the Council had not seen when it granted.
    return typeof ordered === "string" ? ordered : () => addLines(mission, ordered, undefined);
  },

  planned: onRunningUnit(({ title }, { ship, mission, lines, line, unit }) => {
    if (unit.turns.length > 0) return TURN_WAITING;
    if (line.kind !== "plan") return "Only the Captain plans.";
    const ordered = fitLines(mission.lines, lines);
    if (typeof ordered === "string") return ordered;
    return () => {
      mission.title = title;
      addLines(mission, ordered, line.grant);
      setPhase(ship, mission, line, "done");
    };
  }),

  skipped: onLine((_entry, { ship, mission, line }) => {
    if (isSatisfied(line) || mission.state !== "open") return `${standing(line)}, so it cannot be skipped.`;
    return tooLate(line) ?? (() => setPhase(ship, mission, line, "skipped"));
  }),

  retried: onLine((_entry, { ship, mission, line }) => {
    if (mission.state !== "open") return `Mission ${mission.id} is ${mission.state}.`;
    if (!mission.stopped.has(line)) return `${standing(line)}. Only a failed or cancelled line can be retried.`;
    return () => {
      line.setbacks = 0;
      setPhase(ship, mission, line, "waiting");
    };
  }),

  cancelled: (entry, place) => (entry.line ? cancelLine(entry, place) : cancelMission(place)),

  closed: ({ at }, { ship, mission }) => {
    if (!canClose(mission)) return `Mission ${mission.id} still has work or worktrees.`;
    return () => {
      mission.state = outcomeOf(mission);
      ship.missions.delete(mission.id);
      ship.closed.set(mission.id, { state: mission.state, at });
    };
  },
};

export function canClose({ unfinished, uncleared }: Mission): boolean {
  return unfinished === 0 && uncleared === 0;
}

/** A mission whose every line was cancelled is cancelled itself. */
export function outcomeOf({ state, lines }: Mission): MissionState {
  const planned = [...lines.values()].filter((line) => line.kind !== "plan" || lines.size === 1);
  return state === "cancelled" || !planned.some(isSatisfied) ? "cancelled" : "done";
}

const cancelLine = onLine((_entry, { ship, mission, line }) => {
  if (hasEnded(line)) return `${standing(line)} already.`;
  return tooLate(line) ?? ((): void => setPhase(ship, mission, line, "cancelled"));
});

/** A change that is landing cannot be recalled; it is cancelled if its landing aborts. */
function cancelMission({ ship, mission }: Place): Ruling {
  if (mission.state !== "open") return `Mission ${mission.id} is ${mission.state} already.`;
  const canCancel = (line: Line): boolean => !hasEnded(line) && !tooLate(line);
  return () => {
    mission.state = "cancelled";
    mission.unblocked = [];
    for (const line of mission.lines.values()) if (canCancel(line)) setPhase(ship, mission, line, "cancelled");
  };
}
