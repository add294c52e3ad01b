import type { Logger } from "pino";

/**
 * Reads the state for one key and closes the gap. It may ask to be run again after some milliseconds.
 * `failures` is how many runs in a row have thrown.
 */
export type Reconcile<Key> = (key: Key, failures: number) => Promise<number | undefined>;

/**
 * Runs `reconcile` for each key that is poked: one run at a time per key, and keys side by side, so that
 * one ship's or pod's trouble stalls no other. A run that throws is tried again, ever less often.
 */
export class Reconciler<Key> {
  readonly #reconcile: Reconcile<Key>;
  readonly #log: Logger;
  readonly #stop: AbortSignal;
  readonly #running = new Map<Key, { again: boolean }>();
  readonly #timers = new Map<Key, NodeJS.Timeout>();
  readonly #failures = new Map<Key, number>();

  constructor(reconcile: Reconcile<Key>, log: Logger, stop: AbortSignal) {
    this.#reconcile = reconcile;
    this.#log = log;
    this.#stop = stop;
  }

  poke(key: Key): void {
    const run = this.#running.get(key);
    if (run) run.again = true;
    else void this.#run(key);
  }

  async #run(key: Key): Promise<void> {
    const run = { again: true };
    this.#running.set(key, run);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    let delay: number | undefined;
    while (run.again && !this.#stop.aborted) {
      run.again = false;
      delay = await this.#attempt(key);
    }
    this.#running.delete(key);
    if (delay !== undefined) this.#timers.set(key, setTimeout(() => this.poke(key), delay).unref());
  }

  async #attempt(key: Key): Promise<number | undefined> {
    try {
      const delay = await this.#reconcile(key, this.#failures.get(key) ?? 0);
      this.#failures.delete(key);
      return delay;
    } catch (error) {
      if (this.#stop.aborted) return undefined;
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#log.error({ err: error, key, failures }, "reconcile failed");
      return Math.min(30_000, 50 * 2 ** failures);
    }
  }
}
