import type { Term } from "../../shared/bus/term.ts";
import type { Candidate } from "../../shared/git/candidate.ts";
import { syncClone } from "../../shared/git/clone.ts";
import { grantOf, greenTree, nextInQueue, type QueuedLine } from "../../shared/model/queue.ts";
import type { Change, Line, Ship } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import { reconcileShip } from "../../shared/system/election.ts";
import { cloneOf } from "../../shared/system/home.ts";
import { messageOf } from "../../shared/system/problem.ts";
import type { Service } from "../../shared/system/service.ts";
import { CheckSlot } from "./check-slot.ts";
import { clearBar } from "./clean-bar.ts";
import { about, type Job } from "./job.ts";
import { Lander } from "./lander.ts";

/** The user's checkout cannot tell us when it is clear, so a change that waits on it looks again. */
const LOOK_AGAIN_MS = 1000;

/** Works one ship's queue for one term, one change at a time. */
export function workQueue(service: Service, term: Term<"coordinator">): void {
  const { home, log } = service;
  const clone = cloneOf(home, term.ship);
  const slot = new CheckSlot(service, term);
  const lander = new Lander(service, term);
  /** Changes that met an obstacle or an error. The others go past them meanwhile. */
  const putAside = new WeakMap<Change, { until: number; errors: number }>();
  const waitFor = ({ change }: Line): number => (change && putAside.get(change)?.until) ?? 0;
  const candidates = new WeakMap<Change, { trunk: string; candidate: Candidate }>();
  let hasBegun = false;

  reconcileShip(service, term, async (ship) => {
    if (!hasBegun) {
      hasBegun = true;
      await Promise.all([lander.secure(ship), slot.clearEarlier()]).catch((error) =>
        log.warn({ err: error, ship: ship.name }, "cannot reach the repository"),
      );
    }
    const now = performance.now();
    const line = nextInQueue(ship, (waiting) => waitFor(waiting) > now);
    if (line) return work(ship, line).then(() => 0);
    const soonest = [...ship.queue]
      .map(waitFor)
      .reduce((least, time) => (time > now ? Math.min(least, time) : least), Number.POSITIVE_INFINITY);
    return Number.isFinite(soonest) ? soonest - now + 1 : undefined;
  });

  async function work(ship: Ship, line: QueuedLine): Promise<void> {
    const job: Job = { ship, line, change: line.change, settings: ship.settings, revision: ship.revision, clone };
    let errors = 0;
    const obstacle = await advance(job).catch((error: unknown) => {
      term.ended.throwIfAborted();
      log.error({ err: error, ship: ship.name, ...about(job) }, "cannot advance a change");
      errors = (putAside.get(job.change)?.errors ?? 0) + 1;
      return clip(messageOf(error), 4000);
    });
    if (!obstacle) return;
    putAside.set(job.change, {
      until: performance.now() + Math.min(60_000, errors ? 50 * 2 ** errors : LOOK_AGAIN_MS),
      errors,
    });
    // Git now and then trips over another git, or a landing is killed. The Council hears only of what persists.
    const isNews = obstacle !== job.change.obstacle && (errors === 0 || errors > 3);
    if (isNews) await term.append({ kind: "waiting", ...about(job), text: obstacle });
  }

  /** Takes a change as far as it can go. Returns what is in its way, if the Council must clear that. */
  async function advance(job: Job): Promise<string | undefined> {
    if (job.change.landing) return lander.settle(job, job.change.landing);
    const source = await syncClone(clone, job.settings);
    const trunk = source.commit;
    // While trunk stands still a candidate is kept, so that waiting makes no new commit each second.
    const known = candidates.get(job.change);
    const isCurrent = known?.trunk === trunk && known.candidate.tree === greenTree(job.ship, job.line);
    const candidate = isCurrent ? known.candidate : await clearBar(service, term, slot, job, source);
    if (candidate) candidates.set(job.change, { trunk, candidate });
    const grant = job.line.change === job.change ? grantOf(job.line) : undefined;
    return candidate && grant ? lander.land(job, trunk, candidate, grant, putAside.has(job.change)) : undefined;
  }
}
