import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs";
import { join, relative } from "node:path";
import { some } from "../../model/text.ts";
import { ancestorsOf, ifPresent, readText } from "../../system/files.ts";
import { type Difference, differences, fields, type GitOptions, git } from "../git.ts";
import type { Intent, Move } from "./intent.ts";

const HALF_DONE = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-apply": "git am",
};

/** In mid-rebase trunk does not look checked out, and `rebase --abort` would erase a landing. */
export function rebaseObstacle(commonFolder: string, trunk: string): string | undefined {
  const linked = ifPresent(() => readdirSync(join(commonFolder, "worktrees"))) ?? [];
  const folders = [commonFolder, ...linked.map((name) => join(commonFolder, "worktrees", name))];
  const isRebasing = folders.some((folder) =>
    ["rebase-merge", "rebase-apply"].some(
      (state) => readText(join(folder, state, "head-name"))?.trim() === `refs/heads/${trunk}`,
    ),
  );
  return isRebasing
    ? `A rebase of ${trunk} is half done. Finish or abort it, and the change lands by itself.`
    : undefined;
}

/** What of the user's stands between their checkout and the new trunk. `index` names a copy of their index. */
export async function checkoutObstacle(
  move: Move,
  { path, gitFolder }: Required<Intent>["checkout"],
  index: GitOptions,
): Promise<string | undefined> {
  const halfDone = Object.entries(HALF_DONE).find(([file]) => existsSync(join(gitFolder, file)));
  if (halfDone) return `A ${halfDone[1]} is half done in ${path}. Finish or abort it, and the change lands by itself.`;

  const [changes] = await Promise.all([
    differences(path, ["diff-tree", move.old, move.new]),
    git(path, ["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"], { ...index, allow: [1] }),
  ]);
  const strays = [...untrackedInTheWay(path, changes), ...(await undecodableInTheWay(path, changes, index))];
  if (strays.length > 0) {
    return `It would overwrite ${some(strays)} in ${path}, which git does not track. Move that aside, and the change lands by itself.`;
  }

  const refusal = await git(path, ["read-tree", "-n", "-m", "-u", move.old, move.new], index).then(
    () => undefined,
    (error: Error) => error,
  );
  if (!refusal) return undefined;
  const edited = new Set((await differences(path, ["diff-index", move.old], index)).map((edit) => edit.path));
  const both = changes.map((change) => change.path).filter((changed) => edited.has(changed));
  if (both.length === 0) return `${path} cannot be brought forward: ${refusal.message}`;
  return `Your uncommitted edits to ${some(both)} in ${path} are in the way. Commit or stash them, and the change lands by itself.`;
}

/** `read-tree` overwrites ignored files without a word, so every path that the change adds is looked at. */
function untrackedInTheWay(checkout: string, changes: Difference[]): string[] {
  const stat = (path: string): Stats | undefined => ifPresent(() => lstatSync(join(checkout, path)));
  // By inode, so that a file whose name only changes case is not in its own way.
  const leaving = new Set(changes.filter(({ status }) => status === "D").map(({ path }) => stat(path)?.ino));
  const isStray = (path: string): boolean => {
    const found = stat(path);
    return found !== undefined && !found.isDirectory() && !leaving.has(found.ino);
  };
  const within = (folder: string): string[] =>
    stat(folder)?.isDirectory()
      ? readdirSync(join(checkout, folder), { recursive: true, withFileTypes: true }).map(({ parentPath, name }) =>
          relative(checkout, join(parentPath, name)),
        )
      : [];
  const added = changes.filter(({ status }) => status === "A" || status === "T");
  const atRisk = added.flatMap(({ path, status, after }) => [
    ...(status === "A" ? [...ancestorsOf(path), path] : []),
    ...(after.startsWith("160000") ? [] : within(path)),
  ]);
  return [...new Set(atRisk)].filter(isStray);
}

/** A name that is not UTF-8 cannot be looked up from here, but git lists it with the same damage. */
async function undecodableInTheWay(checkout: string, changes: Difference[], index: GitOptions): Promise<string[]> {
  const added = changes.filter(({ status, path }) => status === "A" && path.includes("\ufffd")).map(({ path }) => path);
  if (added.length === 0) return [];
  const untracked = new Set(fields(await git(checkout, ["ls-files", "-z", "--others"], index)));
  return added.filter((path) => untracked.has(path));
}
