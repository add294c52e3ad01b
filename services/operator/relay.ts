import type { Refusal } from "../../shared/bus/journal.ts";
import { type Entry, entry as entrySchema } from "../../shared/model/entries.ts";
import { validate } from "../../shared/model/fields.ts";
import type { Fleet } from "../../shared/model/state.ts";
import { some } from "../../shared/model/text.ts";
import { invalid } from "../../shared/system/problem.ts";
import type { Service } from "../../shared/system/service.ts";
import { missionOf } from "./archive.ts";

/** Stores the Council's signed entry as it came. The operator has no key, and could not alter a word. */
export async function relay(service: Service, text: string): Promise<Refusal> {
  const { journal } = service;
  const entry = validate(entrySchema, JSON.parse(text));
  if (typeof entry === "string") throw invalid(`That cannot be stored: ${entry}.`);
  if (entry.from !== "council") throw invalid("The operator relays only the Council.");

  // The console sends an entry again when it hears no answer, and by then its mission may have closed.
  const ship = journal.fleet.ships.get(entry.ship);
  if (ship && "mission" in entry && ship.closed.has(entry.mission)) {
    const { seen } = await missionOf(service, ship, entry.mission);
    if (seen.has(entry.id)) return seen.get(entry.id);
  }
  return objection(journal.fleet, entry) ?? journal.submit(entry);
}

/** This looks across missions, which the reducer never does, so that a mission can be replayed alone. */
function objection(fleet: Fleet, entry: Entry): Refusal {
  const ship = fleet.ships.get(entry.ship);
  if (entry.kind !== "removed" || !ship || ship.missions.size === 0) return undefined;
  return `Ship ${ship.name} has open missions (${some([...ship.missions.keys()])}). Finish or cancel them first.`;
}
