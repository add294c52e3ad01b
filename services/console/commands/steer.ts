import { preservedRefs } from "../../../shared/model/names.ts";
import type { LineView } from "../../../shared/model/views/types.ts";
import { cloneOf } from "../../../shared/system/home.ts";
import { Problem } from "../../../shared/system/problem.ts";
import { Council, lineFields, readTarget, requireText, type ShipOption, targetName } from "../council.ts";
import { indent, present } from "../output.ts";
import { ENDED } from "../render.ts";
import { watchMission } from "../watch.ts";

const CLEARING_PATIENCE_MS = 120_000;

export async function tell(target: string, text: string, options: ShipOption): Promise<void> {
  requireText(text, "The message");
  await steerLine(
    "told",
    target,
    options,
    text,
    (name) => `Stored as the next turn of ${name}. Any reply will be in: fleet log ${name} --kind posted`,
  );
}

export function retry(target: string, options: ShipOption): Promise<void> {
  return steerLine("retried", target, options, "Retried.", (name) => `${name} starts again, on fresh trunk.`);
}

export function skip(target: string, options: ShipOption): Promise<void> {
  return steerLine(
    "skipped",
    target,
    options,
    "Skipped.",
    (name) => `Skipped ${name}. The lines after it go on without it.`,
  );
}

export async function cancel(target: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const found = await council.find(target, options);
  const about = { ship: found.ship.name, mission: found.mission.id, line: found.line?.id };
  await council.decide({ kind: "cancelled", ...about, text: "Cancelled." });
  const name = targetName(found, found.line);
  const hadStarted = (found.line ? [found.line] : found.mission.lines).some(({ attempts }) => attempts > 0);
  const isLast = found.line && found.mission.lines.every((line) => line === found.line || ENDED.includes(line.state));
  present(
    about,
    `Cancelled ${name}.${isLast ? " It was the last unfinished line, so the mission closes." : ""}${hadStarted ? ` Any unlanded work is preserved: fleet restore ${name}` : ""}`,
  );
}

export async function restore(target: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const found = await council.find(target, options);
  // A pod that has just ended may not have been put away yet.
  const isClearing = ({ id, pod, state }: LineView): boolean =>
    pod !== undefined && ["failed", "cancelled", "skipped"].includes(state) && id === (found.line?.id ?? id);
  await watchMission(
    council,
    readTarget(target, options),
    performance.now() + CLEARING_PATIENCE_MS,
    ({ mission, outlook }) => outlook !== "working" || !mission.lines.some(isClearing),
  );

  const { restoreBranches } = await import("../../../shared/git/restore.ts");
  const { ship, mission, line } = found;
  const branches = await restoreBranches(
    ship.home,
    cloneOf(council.home, ship.name),
    preservedRefs(mission.id, ...(line ? [line.id] : [])),
  );
  if (branches.length === 0) {
    throw new Problem(
      `${targetName(found, line)} has no preserved work. Work is preserved when a line ends with something that ${ship.trunk} lacks.`,
    );
  }
  present({ branches }, `In ${ship.home}:\n${indent(branches.join("\n"))}`);
}

async function steerLine(
  kind: "told" | "retried" | "skipped",
  target: string,
  options: ShipOption,
  text: string,
  words: (name: string) => string,
): Promise<void> {
  const council = await Council.convene();
  const { line, ...found } = await council.findLine(target, options);
  await council.decide({ kind, ...lineFields(found, line), text });
  present(lineFields(found, line), words(targetName(found, line)));
}
