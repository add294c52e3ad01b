import { existsSync } from "node:fs";
import { join } from "node:path";
import { some } from "../model/text.ts";
import { editedSubmodules } from "./furnish.ts";
import { fields, git, isAncestor } from "./git.ts";
import type { PodTree } from "./pod-tree.ts";
import type { Staged } from "./staging.ts";
import { gitFolderOf } from "./worktree.ts";

// Why a pod's worktree cannot be committed as it stands, in words for whoever must put it right.

export const MOVED_WORK = "Work before it was moved onto a newer trunk";

const HALF_DONE = { MERGE_HEAD: "merge", "rebase-merge": "rebase", "rebase-apply": "rebase" };

/** Asked before staging, which would pass every conflict off as resolved. */
export async function unfitHistory({ worktree, base, trunk, wasMoved }: PodTree): Promise<string | undefined> {
  const halfDone = Object.entries(HALF_DONE).find(([file]) => existsSync(join(gitFolderOf(worktree), file)));
  if (halfDone) return `A ${halfDone[1]} is half done. Finish or abort it first.`;
  const [isOnBase, unmerged] = await Promise.all([
    isAncestor(worktree, base, "HEAD").catch(() => false),
    git(worktree, ["ls-files", "-z", "--unmerged"]).then(fields),
  ]);
  if (!isOnBase) {
    return `HEAD no longer builds on the commit of ${trunk} that this work began from. Go back to its branch first.`;
  }
  // The fleet's own conflicts are resolved by editing alone, so there the markers tell.
  const paths = new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return paths.size > 0 && !wasMoved ? `There are unresolved conflicts in ${some([...paths])}.` : undefined;
}

export async function unfitFiles(
  { worktree, notWork, wasMoved }: PodTree,
  { changes, nested }: Staged,
): Promise<string | undefined> {
  if (nested.length > 0) {
    return `${some(nested)} is a git repository of its own, so its files cannot land. Remove its .git, or make it a submodule.`;
  }
  const edited = (await editedSubmodules(worktree)).filter((path) => !notWork.submodules?.includes(path));
  if (edited.length > 0) {
    return `${some(edited)} is a submodule, so edits inside it cannot land here. They belong in its own repository.`;
  }
  if (!wasMoved) return undefined;

  const paths = changes.filter(({ status }) => status !== "D").map(({ path }) => path);
  const displaced = paths.filter((path) => path.includes(MOVED_WORK) || path.endsWith("~HEAD"));
  if (displaced.length > 0) {
    return `A conflict left ${some(displaced)} under a temporary name. Move or delete it first.`;
  }
  const markers = `^(<{7} HEAD|>{7} [0-9a-f]+ \\(${MOVED_WORK})`;
  const marked = new Set(fields(await git(worktree, ["grep", "--cached", "-lz", "-E", markers], { allow: [1] })));
  const unresolved = paths.filter((path) => marked.has(path));
  return unresolved.length > 0 ? `Conflict markers remain in ${some(unresolved)}. Resolve them first.` : undefined;
}
