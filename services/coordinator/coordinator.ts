import type { Term } from "../../shared/bus/term.ts";
import type { Candidate } from "../../shared/git/candidate.ts";
import { syncClone } from "../../shared/git/clone.ts";
import { RETRIES } from "../../shared/model/limits.ts";
import { grantOf, greenTree, nextInQueue, type QueuedLine } from "../../shared/model/queue.ts";
import type { Change, Ship } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import { reconcileShip } from "../../shared/system/election.ts";
import { cloneOf } from "../../shared/system/home.ts";
import { messageOf } from "../../shared/system/problem.ts";
import type { Service } from "../../shared/system/service.ts";
import { CheckSlot } from "./check-slot.ts";
import { clearBar } from "./clean-bar.ts";
import { about, type Job } from "./job.ts";
import { Lander } from "./lander.ts";
import { PutAside } from "./put-aside.ts";

/** Works one ship's queue for one term, one change at a time. */
export function workQueue(service: Service, term: Term<"coordinator">): void {
  const { home, log } = service;
  const clone = cloneOf(home, term.ship);
  const slot = new CheckSlot(service, term);
  const lander = new Lander(service, term);
  const putAside = new PutAside();
  const candidates = new WeakMap<Change, { trunk: string; candidate: Candidate }>();
  let takeover: Promise<unknown> | undefined;

  reconcileShip(service, term, async (ship) => {
    // A repository that cannot be reached now is secured before its first landing instead.
    takeover ??= Promise.all([lander.secure(ship), slot.clearEarlier()]).catch((error: unknown) =>
      log.warn({ err: error, ship: ship.name }, "cannot reach the repository"),
    );
    await takeover;

    const now = performance.now();
    const line = nextInQueue(ship, ({ change }) => putAside.remainingMs(change, now) > 0);
    if (line) return work(ship, line).then(() => 0);
    const waits = [...ship.queue].map(({ change }) => putAside.remainingMs(change, now)).filter(Boolean);
    return waits.length > 0 ? waits.reduce((one, other) => Math.min(one, other)) + 1 : undefined;
  });

  async function work(ship: Ship, line: QueuedLine): Promise<void> {
    const job: Job = { ship, line, change: line.change, settings: ship.settings, revision: ship.revision, clone };
    let obstacle: string | undefined;
    try {
      if (grantOf(line) && !putAside.hasWaited(job.change)) lander.standBy();
      obstacle = await advance(job).finally(() => lander.standDown());
      if (obstacle) putAside.afterObstacle(job.change);
    } catch (error) {
      term.ended.throwIfAborted();
      log.error({ err: error, ship: ship.name, ...about(job) }, "cannot advance a change");
      // Git now and then trips over another git, or a landing is killed. The Council hears only of what persists.
      if (putAside.afterError(job.change) > RETRIES) obstacle = clip(messageOf(error), 4000);
    }
    if (obstacle && obstacle !== job.change.obstacle) {
      await term.append({ kind: "waiting", ...about(job), text: obstacle });
    }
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
    return candidate && grant ? lander.land(job, trunk, candidate, grant, putAside.hasWaited(job.change)) : undefined;
  }
}
