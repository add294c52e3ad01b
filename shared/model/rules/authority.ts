import { setPhase } from "../lines.ts";
import { hasEnded, type Line } from "../state.ts";
import { relay } from "./feedback.ts";
import { label, type MissionRules, onChange, onLine, standing, tooLate } from "./rule.ts";

/** Rules for the Council's decisions. Each entry here was admitted on its signature. */
export const authorityRules: MissionRules<"granted" | "approved" | "rejected" | "revoked" | "told" | "answered"> = {
  granted: ({ id }, { mission }) => {
    if (mission.state !== "open") return `Mission ${mission.id} is ${mission.state}.`;
    return () => {
      for (const line of mission.lines.values()) line.grant = id;
    };
  },

  approved: onChange(({ id }, { line }) => () => {
    line.change.approval = id;
  }),

  rejected: onChange(({ id, text }, place) => {
    const { ship, mission, line } = place;
    const { unit } = line;
    if (line.run || !unit) return tooLate(line) ?? (() => setPhase(ship, mission, line, "failed", `Rejected: ${text}`));
    return tooLate(line) ?? (() => relay(place, line, unit, { id, cause: "reject", text }));
  }),

  revoked: (entry, place) => {
    if (entry.line) return revokeLine(entry, place);
    return () => {
      for (const line of place.mission.lines.values()) revoke(line);
    };
  },

  told: onLine(({ id, text }, place) => {
    const { line } = place;
    const { unit } = line;
    if (line.run) return `${label(line)} is a command, so there is no agent to tell.`;
    if (!unit) return `${standing(line)}, so there is no agent to tell.`;
    return tooLate(line) ?? (() => relay(place, line, unit, { id, cause: "tell", text }));
  }),

  answered: onLine(({ id, text, allow, question: asked }, place) => {
    const { line } = place;
    const { unit } = line;
    const question = unit?.questions.get(asked);
    if (!unit || !question || question.answer) return `Question ${asked} is no longer open.`;
    if (question.about === "question") return () => relay(place, line, unit, { id, cause: "tell", text });
    if (allow === undefined) return "A permission request is answered with allow or deny.";
    return () => {
      question.answer = { allow, note: text };
    };
  }),
};

const revokeLine = onLine((_entry, { line }) => {
  if (hasEnded(line) && line.phase !== "cancelled") return `Too late: ${standing(line)}.`;
  return tooLate(line) ?? ((): void => revoke(line));
});

function revoke(line: Line): void {
  line.grant = undefined;
  if (line.change) line.change.approval = undefined;
}
