import type { Progress, Request } from "../../../shared/model/calls.ts";
import type { Outlook } from "../../../shared/model/views/types.ts";
import { Council, readTarget, type ShipOption } from "../council.ts";
import { paint, present, printError, safe } from "../output.ts";
import { renderNeeds, tally } from "../render.ts";
import { Ticker } from "../ticker.ts";
import { watchMission } from "../watch.ts";

const EXIT_STATUS: Record<Outlook, number> = { done: 0, working: 1, failed: 1, cancelled: 1, council: 3 };
/** The fleet looks at a checkout that is in the way once a second. The user may have cleared it just now. */
const SECOND_LOOK_MS = 2500;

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
  const deadline = began + timeoutSeconds * 1000;
  const ticker = new Ticker();
  process.on("SIGINT", () => {
    ticker.stop();
    printError(`The mission goes on. Follow it again with: fleet wait ${which.mission}`);
    process.exit(130);
  });
  const watch = (until: number, isOver: (progress: Progress) => boolean): Promise<Progress> =>
    watchMission(council, which, until, (progress) => {
      ticker.show(progress.mission);
      return isOver(progress);
    });

  const progress = await watch(Math.min(deadline, began + SECOND_LOOK_MS), ({ needsYou }) =>
    needsYou.every(({ kind }) => kind !== "checkout"),
  )
    .then(() => watch(deadline, ({ outlook }) => outlook !== "working"))
    .finally(() => ticker.stop());

  const { ship, mission, outlook, needsYou } = progress;
  process.exitCode = EXIT_STATUS[outlook];
  present(
    { ship: ship.name, mission: mission.id, state: mission.state, outlook, needsYou },
    () => `\n${conclusion(progress)}`,
  );
}

function conclusion({ mission, outlook, needsYou }: Progress): string {
  const lines = tally(mission);
  if (outlook === "working") return `Time ran out. Mission ${mission.id} goes on${lines}.`;
  if (outlook === "done" && mission.lines.length === 0) return safe(mission.planning?.summary ?? "");
  if (outlook === "done") return paint.green(`Mission ${mission.id} is done${lines}.`);
  return outlook === "cancelled" ? `Mission ${mission.id} is cancelled${lines}.` : renderNeeds(needsYou, false);
}
