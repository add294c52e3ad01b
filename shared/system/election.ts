import { flushBus } from "../bus/connection.ts";
import { onCue, sendCue } from "../bus/cues.ts";
import { acquireLease, type Lease, readLease, releaseLease } from "../bus/leases.ts";
import { BEAT_MS, BEATS_PER_LEASE, onBeat } from "../bus/presence.ts";
import { Term } from "../bus/term.ts";
import type { Entry, Role } from "../model/entries.ts";
import type { Ship } from "../model/state.ts";
import { messageOf } from "./problem.ts";
import { signal } from "./processes.ts";
import { type Reconcile, Reconciler } from "./reconciler.ts";
import type { Service } from "./service.ts";

/**
 * Keeps this process in the running for `role` on every ship, and calls `serve` with each term that it wins.
 * Returns the function that gives them all up.
 */
export function standFor<R extends Role>(
  service: Service,
  role: R,
  serve: (term: Term<R>) => void,
): () => Promise<void> {
  const { bus, journal, log, self } = service;
  const terms = new Map<string, Term<R>>();
  /** Who holds each of the other ships, and for how many beats they have been silent. */
  const rivals = new Map<string, { holder: string; silentBeats: number }>();

  const isVacant = (ship: string, lease: Lease): boolean => {
    if (lease.released || lease.holder === self.holder) return true;
    if (lease.machine === self.machine && !signal(lease.pid, 0)) return true;
    const rival = rivals.get(ship);
    if (rival?.holder === lease.holder) return rival.silentBeats > BEATS_PER_LEASE;
    rivals.set(ship, { holder: lease.holder, silentBeats: 0 });
    return false;
  };

  const win = async (ship: string): Promise<Term<R> | "held" | undefined> => {
    const previous = await readLease(bus, ship, role);
    if (previous && !isVacant(ship, previous)) return "held";
    const lease = await acquireLease(bus, ship, role, self, previous);
    return lease && Term.begin(bus, journal, ship, role, lease);
  };

  const elections = new Reconciler<string>(
    async (name) => {
      const ship = journal.fleet.ships.get(name);
      const held = terms.get(name);
      if (ship?.removed) held?.end("The ship was removed.");
      else if (ship?.holders[role]?.generation !== held?.lease.generation) held?.end("A later generation took over.");
      if (!ship || ship.removed || terms.has(name)) return undefined;

      const term = await win(name);
      if (term === "held") return undefined;
      if (!term) return BEAT_MS;
      rivals.delete(name);
      terms.set(name, term);
      const about = { ship: name, generation: term.lease.generation };
      log.info(about, "took the lease");
      term.ended.addEventListener("abort", () => {
        log.info({ ...about, reason: messageOf(term.ended.reason) }, "term ended");
        terms.delete(name);
        elections.poke(name);
      });
      serve(term);
      return undefined;
    },
    log,
    service.stop,
  );

  const lookAtAll = (): void => {
    for (const name of journal.fleet.ships.keys()) if (!terms.has(name)) elections.poke(name);
  };
  onBeat(bus, role, ({ holder }) => {
    for (const rival of rivals.values()) if (rival.holder === holder) rival.silentBeats = 0;
  });
  // Silence is counted in this process's own ticks, so time spent paused, asleep or cut off does not count.
  setInterval(() => {
    if (!bus.connected) return;
    for (const [name, rival] of rivals) if (++rival.silentBeats > BEATS_PER_LEASE) elections.poke(name);
  }, BEAT_MS);
  journal.events.on("entry", (entry) => "mission" in entry || elections.poke(entry.ship));
  onCue(bus, "vacancy", lookAtAll);
  lookAtAll();

  return async () => {
    const held = [...terms.values()];
    for (const term of held) term.end("The service is stopping.");
    await Promise.all(held.map((term) => releaseLease(bus, term.lease)));
    sendCue(bus, "vacancy");
    await flushBus(bus);
  };
}

/** Reconciles a term's ship now and after every entry, until the term ends. Returns a way to ask for another look. */
export function reconcileShip<R extends Role>(
  { journal, log }: Service,
  term: Term<R>,
  reconcile: Reconcile<Ship>,
): () => void {
  const loop = new Reconciler<string>(
    (name, failures) => reconcile(journal.fleet.ships.get(name) as Ship, failures),
    log,
    term.ended,
  );
  const poke = (): void => loop.poke(term.ship);
  // Another ship's entry matters only when it closes a mission, which one here may come after.
  const onEntry = (entry: Entry): void => void ((entry.ship === term.ship || entry.kind === "closed") && poke());
  journal.events.on("entry", onEntry);
  term.ended.addEventListener("abort", () => journal.events.off("entry", onEntry));
  queueMicrotask(poke);
  return poke;
}
