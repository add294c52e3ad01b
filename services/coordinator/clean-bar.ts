import { putBlob } from "../../shared/bus/blobs.ts";
import type { Term } from "../../shared/bus/term.ts";
import { buildCandidate, type Candidate, pathsEverAdded } from "../../shared/git/candidate.ts";
import type { Source } from "../../shared/git/clone.ts";
import { filesToCopy } from "../../shared/git/repository.ts";
import type { EntryOf } from "../../shared/model/entries.ts";
import { greenTree } from "../../shared/model/queue.ts";
import { label } from "../../shared/model/rules/rule.ts";
import { outside } from "../../shared/model/scope.ts";
import { firstLine, short, some, withLog } from "../../shared/model/text.ts";
import type { Service } from "../../shared/system/service.ts";
import type { CheckSlot } from "./check-slot.ts";
import { about, type Job } from "./job.ts";

type Cause = EntryOf<"returned">["cause"];

/** Returns the change merged onto trunk, if that is clean and green. Otherwise the change goes back, with the cause. */
export async function clearBar(
  service: Service,
  term: Term<"coordinator">,
  slot: CheckSlot,
  job: Job,
  source: Source,
): Promise<Candidate | undefined> {
  const trunk = source.commit;
  const { bus, journal } = service;
  const { ship, line, change, settings, revision } = job;
  const giveBack = async (cause: Cause, text: string, log?: string): Promise<undefined> => {
    await term.append({ kind: "returned", ...about(job), cause, trunk, text, log });
  };

  const candidate = await merge(job, trunk);
  if ("cause" in candidate) return giveBack(candidate.cause, candidate.text);
  if (greenTree(ship, line) === candidate.tree) return candidate;

  const pass = async (text: string, log?: string): Promise<Candidate | undefined> => {
    const refusal = await term.append({ kind: "checked", ...about(job), tree: candidate.tree, revision, text, log });
    return refusal ? undefined : candidate;
  };
  const { check } = settings;
  if (check === null) return undefined;
  if (check === "none") return pass("It merges cleanly. The ship's check is none, so nothing ran.");

  await term.append({
    kind: "checking",
    ...about(job),
    text: `Checking it merged onto ${settings.trunk} at ${short(trunk)}.`,
  });
  const isMoot = (): boolean => line.change !== change || line.phase !== "queued" || ship.checksSince > revision;
  const result = await journal.unless(isMoot, term.ended, (abort) =>
    slot.check(job, source, check, candidate.commit, abort),
  );
  if (!result) return undefined;

  const log = result.output.length > 0 ? await putBlob(bus, result.output) : undefined;
  if (!result.failure) return pass("The check is green on the merged result.", log);
  return giveBack("red", withLog(`${result.failure} on the merged result.`, result.output.toString()), log);
}

/** All of the bar but the check. */
async function merge(
  { line, change, settings, clone }: Job,
  trunk: string,
): Promise<Candidate | { cause: Cause; text: string }> {
  const title = `Merge ${label(line)}: ${firstLine(line.summary ?? "")}`;
  const merged = await buildCandidate(clone, trunk, change, line.id, title);
  if ("baseIsGone" in merged) {
    return {
      cause: "conflict",
      text: `It no longer forks from ${settings.trunk} where it began: one of the two was rewritten or merged.`,
    };
  }
  if ("conflicts" in merged) {
    return { cause: "conflict", text: `It conflicts with ${settings.trunk} in ${some(merged.conflicts)}.` };
  }
  if (merged.paths.length === 0) {
    return { cause: "empty", text: `It changes nothing that ${settings.trunk} does not have.` };
  }

  const strays = outside(merged.paths, line.scope, settings.common);
  if (strays.length > 0) {
    return { cause: "scope", text: `It changes ${some(strays)}, outside its scope (${some(line.scope)}).` };
  }
  const copies = new Set(await filesToCopy(settings));
  const copied = copies.size > 0 ? (await pathsEverAdded(clone, change)).filter((path) => copies.has(path)) : [];
  if (copied.length > 0) {
    return {
      cause: "scope",
      text: `Its commits add ${some(copied)}, which the ship copies into worktrees and which must never enter git.`,
    };
  }
  return merged;
}
