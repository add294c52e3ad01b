import type { Entry, Role } from "./entries.ts";
import { PLANNING_LINE } from "./names.ts";

export function subjectOf(entry: Entry): string {
  const { ship, from } = entry;
  if (entry.kind === "takeover") return takeoverSubject(ship, entry.from);
  if (!("mission" in entry)) return `fleet.${ship}.bridge.settings.${entry.revision}.${from}`;
  const thread = "line" in entry && entry.line && entry.line !== PLANNING_LINE ? entry.line : "main";
  return `fleet.${ship}.${from === "coordinator" ? "queue" : "mission"}.${entry.mission}.${thread}.${from}`;
}

/** The one subject that all rivals for a role share. Its last sequence is the channel fence. */
export function takeoverSubject(ship: string, role: Role): string {
  return `fleet.${ship}.bridge.takeover.${role}.holder`;
}

/** Folding these alone gives the same mission as folding the whole stream. */
export function subjectsOfMission(ship: string, mission: string): string[] {
  return [`fleet.${ship}.bridge.>`, `fleet.${ship}.mission.${mission}.>`, `fleet.${ship}.queue.${mission}.>`];
}

export function shipOfSubject(subject: string): string {
  return subject.split(".")[1] ?? "";
}
