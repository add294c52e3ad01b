import { setPhase } from "../lines.ts";
import { grantOf, greenTree, queueIsOpen } from "../queue.ts";
import { runAgain, sendBack } from "./feedback.ts";
import { type MissionRules, onChange, tooLate } from "./rule.ts";

type QueueKind = "checking" | "checked" | "returned" | "waiting" | "landing" | "landed" | "aborted";

/** Rules for the ship queue. The coordinator moves trunk only after `landing` was accepted here. */
export const landingRules: MissionRules<QueueKind> = {
  checking: onChange((_entry, { line }) => () => {
    Object.assign(line.change, { checked: undefined, obstacle: undefined });
  }),

  checked: onChange(({ tree, revision, log }, { line }) => () => {
    Object.assign(line.change, { checked: { tree, revision }, obstacle: undefined });
    line.checkLog = log;
  }),

  returned: onChange(({ id, text, cause, trunk, log }, place) => {
    const { ship, mission, line } = place;
    const giveBack = (): void => {
      line.checkLog = log ?? line.checkLog;
      if (cause === "empty") setPhase(ship, mission, line, "done", text);
      else if (line.run && cause === "conflict") runAgain(place, line, text);
      else if (line.run || !line.unit) setPhase(ship, mission, line, "failed", text);
      else {
        // A check is red on the merged result, so the agent must see that result to fix it.
        const isBehind = cause !== "scope" && trunk !== line.change.base;
        sendBack(place, line, line.unit, { id, cause, text, onto: isBehind ? trunk : undefined });
      }
    };
    return tooLate(line) ?? giveBack;
  }),

  waiting: onChange(({ text }, { line }) => () => {
    line.change.obstacle = text;
  }),

  landing: onChange((entry, { ship, line }) => {
    if (!queueIsOpen(ship)) return ship.halted ?? "The ship has no check.";
    if (greenTree(ship, line) !== entry.tree) return "That tree has not passed the check.";
    if (grantOf(line) !== entry.grant) return "That grant does not cover the change.";
    const intend = (): void => {
      Object.assign(line.change, { landing: { old: entry.old, new: entry.new }, obstacle: undefined });
    };
    return tooLate(line) ?? intend;
  }),

  landed: onChange(({ commit }, { ship, mission, line }) => {
    if (line.change.landing?.new !== commit) return "No landing of that commit is open.";
    return () => {
      Object.assign(line.change, { landing: undefined, obstacle: undefined });
      line.commit = commit;
      setPhase(ship, mission, line, "landed");
    };
  }),

  aborted: onChange((_entry, { ship, mission, line }) => {
    if (!line.change.landing) return "No landing is open.";
    return () => {
      line.change.landing = undefined;
      if (mission.state === "cancelled") setPhase(ship, mission, line, "cancelled");
    };
  }),
};
