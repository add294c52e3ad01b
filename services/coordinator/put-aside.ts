import type { Change } from "../../shared/model/state.ts";

/** The user's checkout cannot tell us when it is clear, so a change that waits on it looks again. */
const LOOK_AGAIN_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;

/** Changes that met an obstacle or an error. The others go past them meanwhile. */
export class PutAside {
  readonly #changes = new WeakMap<Change, { until: number; errors: number }>();

  hasWaited(change: Change): boolean {
    return this.#changes.has(change);
  }

  /** How long the change still has to wait at the time `now`. */
  remainingMs(change: Change | undefined, now: number): number {
    return Math.max(0, ((change && this.#changes.get(change)?.until) ?? 0) - now);
  }

  afterObstacle(change: Change): void {
    this.#changes.set(change, { until: performance.now() + LOOK_AGAIN_MS, errors: 0 });
  }

  /** Returns how many errors in a row it has met. */
  afterError(change: Change): number {
    const errors = (this.#changes.get(change)?.errors ?? 0) + 1;
    this.#changes.set(change, { until: performance.now() + Math.min(LONGEST_BACKOFF_MS, 50 * 2 ** errors), errors });
    return errors;
  }
}
