import { some } from "../model/text.ts";
import { Problem } from "../system/problem.ts";
import { editedSubmodules } from "./furnish.ts";
import { type Difference, differences, fetchFrom, fields, type GitOptions, git, resolve } from "./git.ts";
import { keepsake, type NotWork, stageWork, withSpareIndex } from "./staging.ts";
import { gitFolderOf, trunkRefs } from "./worktree.ts";

/** A pod's worktree, with what is needed to tell its work from the rest. */
export interface PodTree {
  clone: string;
  worktree: string;
  branch: string;
  /** In the clone: the ref of its delivered head, and the folder of refs for whatever is preserved of it. */
  delivered: string;
  preserved: string;
  trunk: string;
  base: string;
  /** Whether `moveWork` has been at it, and may have left conflict markers. */
  wasMoved: boolean;
  notWork: NotWork;
  /** Marks git and the user's hooks as the pod's own processes. */
  options: GitOptions;
}

/**
 * Commits what is left, through the user's hooks, and delivers the whole change to the clone, if there is one.
 * With `squash` it is one commit, so that no red or rejected round of it enters trunk's history.
 */
export async function commitWork(
  pod: PodTree,
  message: string,
  line: string,
  { squash }: { squash: boolean },
): Promise<{ base: string; head: string } | undefined> {
  const { worktree, options } = pod;
  if (squash) await git(worktree, ["update-ref", "-m", "squash", "HEAD", pod.base], options);
  const { changes, nested } = await stageWork(worktree, pod.notWork, "HEAD", options);
  await refuseInnerWork(pod, nested);
  if (changes.length > 0) {
    if (pod.wasMoved) await refuseConflictMarkers(worktree, changes);
    const input = withTrailer(message, line);
    await git(worktree, ["commit", "--quiet", "--cleanup=whitespace", "--file=-"], { ...options, input, hooks: true });
  }
  const [head, base] = await Promise.all([
    git(worktree, ["rev-parse", "HEAD"]),
    git(worktree, ["merge-base", "HEAD", pod.base]),
    fetchFrom(pod.clone, worktree, [`+HEAD:${pod.delivered}`]),
  ]);
  return head === base ? undefined : { base, head };
}

async function refuseInnerWork({ worktree, notWork }: PodTree, nested: string[]): Promise<void> {
  if (nested.length > 0) {
    throw new Problem(
      `${some(nested)} is a git repository of its own, so its files cannot land. Remove its .git, or make it a submodule.`,
    );
  }
  const edited = (await editedSubmodules(worktree)).filter((path) => !notWork.submodules?.includes(path));
  if (edited.length > 0) {
    throw new Problem(
      `${some(edited)} is a submodule, so edits inside it cannot land here. They belong in its own repository.`,
    );
  }
}

/** Git's own `--trailer` would put it above any `#` heading in the message, where it is no trailer. */
export function withTrailer(message: string, line: string): string {
  const endsInTrailers = /\n\n([\w-]+: .+\n)+$/.test(`${message.trimEnd()}\n`);
  return `${message.trimEnd()}${endsInTrailers ? "\n" : "\n\n"}Item: ${line}\n`;
}

async function refuseConflictMarkers(worktree: string, changes: Difference[]): Promise<void> {
  const marked = fields(
    await git(worktree, ["grep", "--cached", "-lz", "-E", "^(<{7} HEAD|>{7} [0-9a-f]+ \\(Work before)"], {
      allow: [1],
    }),
  );
  const unresolved = marked.filter((path) => changes.some((change) => change.path === path));
  if (unresolved.length > 0) throw new Problem(`Conflict markers remain in ${some(unresolved)}. Resolve them first.`);
}

/**
 * Puts the pod's whole change, uncommitted, on top of `onto`. Returns its paths, and those of them that conflict.
 * The work goes first onto a ref named for the `occasion`, and is always taken from there, so a repeat is safe.
 */
export async function moveWork(
  pod: PodTree,
  onto: string,
  occasion: string,
): Promise<{ paths: string[]; conflicts: string[] }> {
  const { worktree, options } = pod;
  const ref = `refs/fleet/before-move/${occasion}`;
  if (!(await resolve(worktree, ref))) {
    await stageWork(worktree, pod.notWork, "HEAD", options);
    const tree = await git(worktree, ["write-tree"]);
    await git(worktree, [
      "update-ref",
      ref,
      await keepsake(worktree, tree, [pod.base], "Work before it was moved onto a newer trunk"),
    ]);
  }
  await git(worktree, ["checkout", "--quiet", "--force", "-B", pod.branch, onto], options);
  await git(worktree, ["update-ref", "--stdin"], {
    input: trunkRefs(pod.trunk)
      .map((name) => `update ${name} ${onto}\n`)
      .join(""),
  });
  await git(worktree, ["cherry-pick", "--no-commit", ref], { ...options, allow: [1] });
  const staged = await differences(worktree, ["diff-index", "--cached", "HEAD"]);
  return {
    paths: staged.map(({ path }) => path),
    conflicts: staged.filter(({ status }) => status === "U").map(({ path }) => path),
  };
}

/** All that differs from HEAD, leaving out the copied files. */
export function leftoversIn(worktree: string, copied: string[]): Promise<Difference[]> {
  const notWork = { copied, leftovers: [] };
  return withSpareIndex(
    gitFolderOf(worktree),
    async (options) => (await stageWork(worktree, notWork, "HEAD", options)).changes,
  );
}

export function showChange(clone: string, base: string, head: string, flags: string[]): Promise<string> {
  return git(clone, ["diff", "--no-color", "--no-ext-diff", "--no-textconv", ...flags, base, head]);
}
