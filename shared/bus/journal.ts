import { EventEmitter } from "node:events";
import type { JsMsg } from "@nats-io/jetstream";
import type { Logger } from "pino";
import { admit, type Unreadable } from "../model/admission.ts";
import type { Draft, Entry } from "../model/entries.ts";
import { type LineSpec, storedPlan } from "../model/plan.ts";
import { fold, foldUnreadable, judge } from "../model/reducer.ts";
import type { Trust } from "../model/signature.ts";
import { emptyFleet, type Fleet } from "../model/state.ts";
import { shipOfSubject, subjectOf } from "../model/subjects.ts";
import { getBlob } from "./blobs.ts";
import { decode } from "./codec.ts";
import type { Bus } from "./connection.ts";
import { readStream } from "./reader.ts";
import { stamp } from "./stamp.ts";
import { type Fence, store } from "./streams.ts";

/** Why the reducer refused an entry, or undefined if it took effect. */
export type Refusal = string | undefined;

/** The stream, folded. `fleet` changes in place as entries arrive, so read it afresh after each `await`. */
export class Journal {
  readonly fleet: Fleet;
  /** `entry` fires for each entry folded, and `folded` after every message of any sort. */
  readonly events = new EventEmitter<{ entry: [Entry, Refusal]; folded: [] }>().setMaxListeners(0);
  readonly #bus: Bus;
  readonly #trust: Trust;
  readonly #log?: Logger;
  readonly #subjects?: string[];
  #submitted?: { plan: string; lines?: LineSpec[] };

  constructor(bus: Bus, trust: Trust, options: { log?: Logger; from?: Fleet; subjects?: string[] } = {}) {
    this.fleet = options.from ?? emptyFleet();
    this.#bus = bus;
    this.#trust = trust;
    this.#log = options.log;
    this.#subjects = options.subjects;
  }

  /** Folds what is stored now. */
  replay(): Promise<void> {
    return this.#read(() => true);
  }

  /** Folds what is stored now and resolves, then goes on folding. A failure after that is fatal. */
  follow(): Promise<void> {
    return new Promise((resolve) => {
      void this.#read(() => {
        resolve();
        return false;
      });
    });
  }

  /** Resolves once the condition holds of the folded state. */
  until(condition: () => unknown, abort?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const look = (): void => {
        if (!abort?.aborted && !condition()) return;
        this.events.off("folded", look);
        abort?.removeEventListener("abort", look);
        resolve();
      };
      this.events.on("folded", look);
      abort?.addEventListener("abort", look);
      look();
    });
  }

  /** Runs `work`, but aborts it and gives undefined once `isMoot` holds of the folded state, or `stop` aborts. */
  async unless<T>(
    isMoot: () => unknown,
    stop: AbortSignal,
    work: (abort: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const moot = new AbortController();
    let isOver = false;
    void this.until(() => isOver || isMoot(), stop).then(() => isOver || moot.abort());
    try {
      const result = await work(moot.signal);
      return moot.signal.aborted ? undefined : result;
    } catch (error) {
      if (moot.signal.aborted) return undefined;
      throw error;
    } finally {
      isOver = true;
    }
  }

  append(draft: Draft, fence?: Fence): Promise<Refusal> {
    return this.submit(stamp(draft), fence);
  }

  /** Stores an entry and resolves once it is folded. One that is sure to be refused is not stored. */
  async submit(entry: Entry, fence?: Fence): Promise<Refusal> {
    const body = JSON.stringify(entry);
    const read = await this.#open(subjectOf(entry), body);
    if ("unreadable" in read) return `The entry is not valid: ${read.unreadable}.`;
    const ruling = judge(this.fleet, read.entry, read.lines);
    if (typeof ruling === "string") return ruling;

    if ("plan" in entry) this.#submitted = { plan: entry.plan, lines: read.lines };
    let refusal: Refusal;
    const listen = ({ id }: Entry, verdict: Refusal): void => {
      if (id !== entry.id) return;
      refusal = verdict;
      this.events.off("entry", listen);
    };
    this.events.on("entry", listen);
    try {
      const sequence = await store(this.#bus, subjectOf(entry), body, { id: entry.id, fence });
      await this.until(() => this.fleet.sequence >= sequence);
      return refusal;
    } finally {
      this.#submitted = undefined;
      this.events.off("entry", listen);
    }
  }

  async #read(onCurrent: () => boolean): Promise<void> {
    for await (const message of readStream(this.#bus, this.fleet.sequence, this.#subjects)) {
      if (message !== "current") await this.#fold(message);
      else if (onCurrent()) return;
    }
  }

  async #fold(message: JsMsg): Promise<void> {
    const { subject, seq: sequence } = message;
    const read = await this.#open(subject, message.string());
    this.fleet.sequence = sequence;
    if ("unreadable" in read) {
      this.#log?.warn({ subject, sequence, cause: read.unreadable }, "skipped an entry");
      foldUnreadable(this.fleet, shipOfSubject(subject), read);
    } else this.events.emit("entry", read.entry, fold(this.fleet, read.entry, read.lines));
    this.events.emit("folded");
  }

  async #open(subject: string, body: string): Promise<{ entry: Entry; lines?: LineSpec[] } | Unreadable> {
    const entry = admit(subject, body, this.#trust);
    if ("unreadable" in entry) return entry;
    if (!("plan" in entry)) return { entry };
    // A plan that this process submits is opened twice, to judge it and to fold it.
    const isAtHand = this.#submitted?.plan === entry.plan;
    const bytes = isAtHand ? undefined : await getBlob(this.#bus, entry.plan);
    const lines = isAtHand ? this.#submitted?.lines : storedPlan.safeParse(bytes && decode(bytes)).data?.lines;
    return lines ? { entry, lines } : { unreadable: "its plan is missing or malformed" };
  }
}
