import { some } from "../model/text.ts";
import { Problem } from "../system/problem.ts";
import { trunkMirror } from "./clone.ts";
import { type Difference, fields, type GitOptions, git, resolve, rows } from "./git.ts";
import { ALL_IS_WORK, keepsake, type NotWork, stageWork, withSpareIndex } from "./staging.ts";
import { adminFolder } from "./worktree.ts";

/** A pod's worktree, with what is needed to tell its work from the rest. */
export interface PodTree {
  clone: string;
  worktree: string;
  branch: string;
  /** The folder of refs that holds whatever is preserved of it. */
  preserved: string;
  trunk: string;
  base: string;
  notWork: NotWork;
  /** Marks git and the user's hooks as the pod's own processes. */
  options: GitOptions;
}

/** Commits what is left, through the user's hooks, and returns the whole change if there is one. */
export async function commitWork(
  pod: PodTree,
  message: string,
  line: string,
): Promise<{ base: string; head: string } | undefined> {
  const { worktree, options } = pod;
  const { changes, nested } = await stageWork(worktree, pod.notWork, "HEAD", options);
  if (nested.length > 0) {
    throw new Problem(
      `${some(nested)} is a git repository of its own, so its files cannot land. Remove its .git, or make it a submodule.`,
    );
  }
  if (changes.length > 0) {
    await refuseConflictMarkers(pod, changes);
    const flags = ["--quiet", "--cleanup=whitespace", "--file=-", `--trailer=Item: ${line}`];
    await git(worktree, ["commit", ...flags], { ...options, input: `${message}\n`, hooks: true });
  }
  // If the pod took in a newer trunk by itself, its change begins there.
  const [head, base] = await Promise.all([
    git(worktree, ["rev-parse", "HEAD"]),
    git(worktree, ["merge-base", "HEAD", pod.base, trunkMirror(pod.trunk)]),
  ]);
  return head === base ? undefined : { base, head };
}

/** Looks only once the fleet has itself left markers, since some files hold such lines on purpose. */
async function refuseConflictMarkers({ worktree, preserved, base }: PodTree, changes: Difference[]): Promise<void> {
  if (!(await resolve(worktree, `${preserved}/before-${base}`))) return;
  const marked = fields(
    await git(worktree, ["grep", "--cached", "-lz", "-E", "^(<{7} HEAD|>{7} [0-9a-f]+ \\(Work before)"], {
      allow: [1],
    }),
  );
  const unresolved = marked.filter((path) => changes.some((change) => change.path === path));
  if (unresolved.length > 0) throw new Problem(`Conflict markers remain in ${some(unresolved)}. Resolve them first.`);
}

/**
 * Puts the pod's whole change, uncommitted, on top of `onto`, and returns the paths that conflict.
 * The work goes onto a ref first and is always taken from there, so this is safe to run again.
 */
export async function moveWork(pod: PodTree, onto: string): Promise<string[]> {
  const { worktree, options } = pod;
  const ref = `${pod.preserved}/before-${onto}`;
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
  await git(worktree, ["cherry-pick", "--no-commit", ref], { ...options, allow: [1] });
  return [
    ...new Set(rows(await git(worktree, ["-c", "core.quotePath=false", "diff", "--name-only", "--diff-filter=U"]))),
  ];
}

/** What setup has changed in a fresh worktree. */
export function leftoversIn(clone: string, worktree: string): Promise<Difference[]> {
  return withSpareIndex(
    adminFolder(clone, worktree),
    async (options) => (await stageWork(worktree, ALL_IS_WORK, "HEAD", options)).changes,
  );
}

export function showChange(clone: string, base: string, head: string, flags: string[]): Promise<string> {
  return git(clone, ["diff", "--no-color", "--no-ext-diff", "--no-textconv", ...flags, base, head]);
}
