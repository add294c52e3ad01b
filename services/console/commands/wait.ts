import { setTimeout as sleep } from "node:timers/promises";
import { onCue } from "../../../shared/bus/cues.ts";
import { call } from "../../../shared/bus/requests.ts";
import type { Progress, Request } from "../../../shared/model/calls.ts";
import type { LineState, Outlook } from "../../../shared/model/views/types.ts";
import { isWanted } from "../../../shared/system/launch.ts";
import { Problem } from "../../../shared/system/problem.ts";
import { Council, readTarget, type ShipOption } from "../council.ts";
import { output, paint, present, safe, say, table } from "../output.ts";
import { lineRow, renderNeeds, tally, visibleLines } from "../render.ts";

const EXIT_STATUS: Record<Outlook, number> = { done: 0, working: 1, failed: 1, cancelled: 1, council: 3 };
/** The fleet looks at a checkout that is in the way once a second. The user may have cleared it just now. */
const SECOND_LOOK_MS = 2500;

const QUIET: LineState[] = ["pending", "ready"];
const QUIET_AT_FIRST: LineState[] = [...QUIET, "landed", "done", "skipped", "cancelled"];

export async function wait(target: string, options: ShipOption & { timeout?: number }): Promise<void> {
  await follow(await Council.convene(), readTarget(target, options), options.timeout);
}

/** Shows a mission's progress until it can go no further, then says why and sets the exit status. */
export async function follow(
  council: Council,
  which: Request<"mission">,
  timeoutSeconds = Number.POSITIVE_INFINITY,
): Promise<void> {
  const began = performance.now();
  const isInTheWay = ({ needsYou }: Progress): boolean =>
    needsYou.some(({ kind }) => kind === "checkout") && performance.now() - began < SECOND_LOOK_MS;
  const show = progressPrinter(began);
  const progress = await watchMission(
    council,
    which,
    began + timeoutSeconds * 1000,
    (now) => {
      if (!output.json) show(now);
      return now.outlook !== "working" && !isInTheWay(now);
    },
    began + SECOND_LOOK_MS,
  );

  const { ship, mission, outlook, needsYou } = progress;
  process.exitCode = EXIT_STATUS[outlook];
  present(
    { ship: ship.name, mission: mission.id, state: mission.state, outlook, needsYou },
    () => `\n${conclusion(progress)}`,
  );
}

/** Looks at a mission whenever the fleet has moved, and once more at `lookAt`, until `isOver` or the deadline. */
export async function watchMission(
  council: Council,
  which: Request<"mission">,
  deadline: number,
  isOver: (progress: Progress) => boolean,
  lookAt = deadline,
): Promise<Progress> {
  const { bus, home } = council;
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
    if (isOver(progress) || performance.now() >= deadline) return progress;
    const cost = performance.now() - askedAt;
    const timer = setTimeout(
      wake,
      Math.min(2 ** 30, deadline - performance.now(), askedAt < lookAt ? lookAt - askedAt : 2 ** 30),
    );
    // A large mission is costly to compose, so it is asked for less often.
    await Promise.all([cued, sleep(Math.min(2000, 4 * cost))]);
    clearTimeout(timer);
  }
}

function progressPrinter(began: number): (progress: Progress) => void {
  const shown = new Map<string, string>();
  return ({ mission }) => {
    const lines = visibleLines(mission);
    const width = lines.reduce((most, { id }) => Math.max(most, id.length), 7);
    const clock = paint.dim(`${((performance.now() - began) / 1000).toFixed(1).padStart(6)}s`);
    // The first look shows a small mission whole. After that, and in a large one, only what is moving is news.
    const isFirst = shown.size === 0;
    for (const line of lines) {
      const state = `${line.state} ${line.attempts}`;
      const isQuiet = (isFirst && lines.length > 20 ? QUIET_AT_FIRST : isFirst ? [] : QUIET).includes(line.state);
      const isNews = shown.get(line.id) !== state && !isQuiet;
      if (isNews) say(`${clock}  ${table([lineRow(line)], [9, width])}`);
      shown.set(line.id, state);
    }
  };
}

function conclusion({ mission, outlook, needsYou }: Progress): string {
  const lines = tally(mission);
  if (outlook === "working") return `Time ran out. Mission ${mission.id} goes on${lines}.`;
  if (outlook === "done" && mission.lines.length === 0) return safe(mission.planning?.summary ?? "");
  if (outlook === "done") return paint.green(`Mission ${mission.id} is done${lines}.`);
  return outlook === "cancelled" ? `Mission ${mission.id} is cancelled${lines}.` : renderNeeds(needsYou, false);
}
