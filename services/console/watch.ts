import { setTimeout as sleep } from "node:timers/promises";
import { onCue } from "../../shared/bus/cues.ts";
import { call } from "../../shared/bus/requests.ts";
import type { Progress, Request } from "../../shared/model/calls.ts";
import { isWanted } from "../../shared/system/launch.ts";
import { Problem } from "../../shared/system/problem.ts";
import type { Council } from "./council.ts";

const LONGEST_TIMER_MS = 2 ** 30;

/** Looks at a mission whenever the fleet has moved, until `isOver` or the deadline. Returns the last look. */
export async function watchMission(
  { bus, home }: Council,
  which: Request<"mission">,
  deadline: number,
  isOver: (progress: Progress) => boolean,
): Promise<Progress> {
  let wake = (): void => {};
  onCue(bus, "progress", () => wake());
  bus.events.on("disconnect", () => wake());
  const wasLaunched = isWanted(home);
  for (;;) {
    if (wasLaunched && !isWanted(home)) throw new Problem("The fleet was stopped. `fleet up` resumes the mission.");
    const cued = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const askedAt = performance.now();
    const progress = await call(bus, "mission", which);
    const now = performance.now();
    if (isOver(progress) || now >= deadline) return progress;
    const timer = setTimeout(wake, Math.min(LONGEST_TIMER_MS, deadline - now));
    // A large mission is costly to compose, so it is asked for less often.
    await Promise.all([cued, sleep(Math.min(2000, 4 * (now - askedAt)))]);
    clearTimeout(timer);
  }
}
