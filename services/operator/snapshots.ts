import { saveSnapshot } from "../../shared/bus/snapshot.ts";
import type { Service } from "../../shared/system/service.ts";

const LEAST_ENTRIES = 1000;
/** A larger state is saved less often, so that the cost for each entry stays the same. */
const BYTES_PER_ENTRY = 500;

/** Saves the fold now and then, so that a service starts from there. Returns the way to save it at once. */
export function keepSnapshots({ bus, home, journal, log }: Service): () => Promise<void> {
  const { fleet } = journal;
  let dueAt = LEAST_ENTRIES;
  const save = async (): Promise<void> => {
    if (fleet.sequence === 0 || !bus.connected) return;
    dueAt = fleet.sequence + LEAST_ENTRIES;
    try {
      dueAt += (await saveSnapshot(bus, home, fleet)) / BYTES_PER_ENTRY;
    } catch (error) {
      log.warn({ err: error }, "could not save a snapshot");
    }
  };
  journal.events.on("folded", () => fleet.sequence >= dueAt && save());
  return save;
}
