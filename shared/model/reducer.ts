import type { Unreadable } from "./admission.ts";
import type { Entry } from "./entries.ts";
import type { LineSpec } from "./plan.ts";
import { authorityRules } from "./rules/authority.ts";
import { configure, open, remove, takeOver } from "./rules/bridge.ts";
import { landingRules } from "./rules/landing.ts";
import { planRules } from "./rules/plan.ts";
import type { MissionEntry, MissionRules, Rule, Ruling } from "./rules/rule.ts";
import { unitRules } from "./rules/units.ts";
import type { Fleet, Mission, Ship } from "./state.ts";

const missionRules: MissionRules = { ...planRules, ...authorityRules, ...unitRules, ...landingRules };

/**
 * Judges an entry at the present position and changes nothing. `lines` is the plan that the entry names, if any.
 * A rule reads only its own mission and its ship's bridge, so a mission can be replayed alone.
 */
export function judge(fleet: Fleet, entry: Entry, lines: LineSpec[] = []): Ruling {
  if (entry.kind === "configured") return configure(fleet, entry);
  const ship = fleet.ships.get(entry.ship);
  if (!ship) return `There is no ship named ${entry.ship}.`;
  if (entry.kind === "removed") return remove(ship, entry);
  if (entry.kind === "takeover") return takeOver(ship, entry);

  const mission = ship.missions.get(entry.mission);
  if (mission?.seen.has(entry.id)) return mission.seen.get(entry.id) ?? ((): void => {});
  if ("generation" in entry && entry.generation !== ship.holders[entry.from]?.generation) {
    return `The ${entry.from} of generation ${entry.generation} does not hold the lease.`;
  }
  if (entry.kind === "opened") return open(ship, entry, lines);
  if (!mission) return `Mission ${entry.mission} is ${ship.closed.get(entry.mission)?.state ?? "unknown"}.`;
  return (missionRules[entry.kind] as Rule<MissionEntry>)(entry, { ship, mission, lines });
}

/** Applies the stream's next entry in place, at the cost of what it touches. Returns why, if it was refused. */
export function fold(fleet: Fleet, entry: Entry, lines?: LineSpec[]): string | undefined {
  const ruling = judge(fleet, entry, lines);
  const refusal = typeof ruling === "string" ? ruling : undefined;
  if (typeof ruling !== "string") ruling();
  // A refused id is remembered too: an approval that came too early must not count when it is played again.
  missionOf(fleet.ships.get(entry.ship), entry)?.seen.set(entry.id, refusal);
  return refusal;
}

export function foldUnreadable(fleet: Fleet, shipName: string, { unreadable, newer }: Unreadable): void {
  fleet.unreadable++;
  const ship = fleet.ships.get(shipName);
  if (ship && newer) ship.halted = `A newer fleetmesh wrote to this ship's channels (${unreadable}).`;
}

function missionOf(ship: Ship | undefined, entry: Entry): Mission | undefined {
  return "mission" in entry ? ship?.missions.get(entry.mission) : undefined;
}
