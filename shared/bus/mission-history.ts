import type { Entry } from "../model/entries.ts";
import type { Trust } from "../model/signature.ts";
import type { Mission } from "../model/state.ts";
import { subjectsOfMission } from "../model/subjects.ts";
import type { Bus } from "./connection.ts";
import { Journal, type Refusal } from "./journal.ts";

export type Witness = (entry: Entry, refusal: Refusal) => void;

/** A journal of one mission alone, open or closed. `witness` sees each of its entries, with the reducer's verdict. */
export function missionJournal(bus: Bus, trust: Trust, ship: string, id: string, witness: Witness): Journal {
  const journal = new Journal(bus, trust, { subjects: subjectsOfMission(ship, id) });
  journal.events.on("entry", (entry, refusal) => "mission" in entry && witness(entry, refusal));
  return journal;
}

/** Memory drops a mission when it closes. This brings it back as it ended. */
export async function recallMission(bus: Bus, trust: Trust, ship: string, id: string): Promise<Mission | undefined> {
  let mission: Mission | undefined;
  const journal = missionJournal(bus, trust, ship, id, () => {
    mission ??= journal.fleet.ships.get(ship)?.missions.get(id);
  });
  await journal.replay();
  return mission;
}
