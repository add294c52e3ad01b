import { setMaxListeners } from "node:events";
import type { Draft, Entry, Role, Without } from "../model/entries.ts";
import { takeoverSubject } from "../model/subjects.ts";
import type { Bus } from "./connection.ts";
import type { Journal, Refusal } from "./journal.ts";
import type { Lease } from "./leases.ts";
import { stamp } from "./stamp.ts";
import { contend, type Fence, Fenced, readStored, STREAM } from "./streams.ts";

export type RoleDraft<R extends Role> = Without<Draft<Extract<Entry, { from: R }>>, "ship" | "from" | "generation">;

/** One generation of one role on one ship. Everything written through it is fenced. */
export class Term<R extends Role> {
  readonly ship: string;
  readonly lease: Lease;
  readonly #role: R;
  readonly #journal: Journal;
  readonly #fence: Fence;
  readonly #ending = new AbortController();

  private constructor(journal: Journal, ship: string, role: R, lease: Lease, fence: Fence) {
    this.ship = ship;
    this.lease = lease;
    this.#role = role;
    this.#journal = journal;
    this.#fence = fence;
    setMaxListeners(0, this.ended);
  }

  /**
   * Appends the takeover entry, over a lower generation only, and folds up to it. From then on every earlier
   * holder is refused by the channel, and this one has seen all that they wrote. Undefined if it came too late.
   */
  static async begin<R extends Role>(
    bus: Bus,
    journal: Journal,
    ship: string,
    role: R,
    lease: Lease,
  ): Promise<Term<R> | undefined> {
    const { generation, machine, holder } = lease;
    const subject = takeoverSubject(ship, role);
    const text = `The ${role} on ${machine} takes over, as generation ${generation}.`;
    const entry = stamp({ kind: "takeover", ship, from: role, generation, machine, holder, text } as const);
    for (;;) {
      const sequence = (await readStored(bus, STREAM, { last_by_subj: subject }))?.seq ?? 0;
      await journal.until(() => journal.fleet.sequence >= sequence);
      const last = journal.fleet.ships.get(ship)?.holders[role];
      if (last && last.generation >= generation) {
        const isOurs = last.holder === holder && last.generation === generation;
        return isOurs ? new Term(journal, ship, role, lease, { subject, sequence }) : undefined;
      }
      await contend(bus, { subject, sequence }, JSON.stringify(entry), entry.id);
    }
  }

  /** Aborts when this holder has lost the role, or gives it up. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  end(reason: string): void {
    this.#ending.abort(new Fenced(reason));
  }

  append(draft: RoleDraft<R>): Promise<Refusal> {
    const entry = { ...draft, ship: this.ship, from: this.#role, generation: this.lease.generation } as Draft;
    return this.guard(this.#journal.append(entry, this.#fence));
  }

  /** Ends the term if a fence refuses the write. */
  guard<T>(write: Promise<T>): Promise<T> {
    return write.catch((error: unknown) => {
      if (error instanceof Fenced) this.end(error.message);
      throw error;
    });
  }
}
