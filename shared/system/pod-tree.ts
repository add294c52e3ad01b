import { editedSubmodules } from "../git/furnish.ts";
import type { PodTree } from "../git/pod-tree.ts";
import { filesToCopy } from "../git/repository.ts";
import { ALL_IS_WORK, type NotWork } from "../git/staging.ts";
import { leftoversIn } from "../git/work.ts";
import { preservedRefs } from "../model/names.ts";
import type { Settings } from "../model/settings.ts";
import type { Posting } from "../model/state.ts";
import { podVariables } from "./environment.ts";
import { readText, writeWhole } from "./files.ts";
import { cloneOf, type Home } from "./home.ts";
import { unitFiles } from "./unit-files.ts";

export function podTree(home: Home, { ship, unit }: Posting): PodTree {
  const { worktree, notWork } = unitFiles(home, unit.id);
  const path = [unit.mission, unit.line, unit.attempt];
  return {
    clone: cloneOf(home, ship.name),
    worktree,
    branch: ["fleet", ...path].join("/"),
    delivered: ["refs/fleet/delivered", ...path].join("/"),
    preserved: preservedRefs(...path),
    trunk: ship.settings.trunk,
    base: unit.workspace?.base ?? "",
    wasMoved: unit.workspace?.moved === true,
    notWork: JSON.parse(readText(notWork) ?? "null") ?? ALL_IS_WORK,
    options: { env: podVariables(home, unit) },
  };
}

/** Notes all that differs from HEAD in a worktree that was just made runnable, but for the paths of the pod's own work. */
export async function recordNotWork(
  home: Home,
  posting: Posting,
  settings: Settings,
  work: string[] = [],
): Promise<void> {
  const { worktree, notWork } = podTree(home, posting);
  const copied = [...new Set([...notWork.copied, ...(await filesToCopy(settings))])];
  const isWork = new Set(work);
  const leftovers = (await leftoversIn(worktree, copied)).filter(({ path }) => !isWork.has(path));
  const submodules = notWork.submodules ?? (await editedSubmodules(worktree));
  writeWhole(
    unitFiles(home, posting.unit.id).notWork,
    JSON.stringify({ copied, leftovers, submodules } satisfies NotWork),
  );
}
