import { Problem } from "../system/problem.ts";
import { type Difference, differences, fetchFrom, git, resolve } from "./git.ts";
import type { PodTree } from "./pod-tree.ts";
import { keepsake, stageWork, withSpareIndex } from "./staging.ts";
import { MOVED_WORK, unfitFiles, unfitHistory } from "./unfit.ts";
import { gitFolderOf, trunkRefs } from "./worktree.ts";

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
  const { worktree, base, options } = pod;
  refuse(await unfitHistory(pod));
  if (squash) await git(worktree, ["update-ref", "-m", "squash", "HEAD", base], options);
  const staged = await stageWork(worktree, pod.notWork, "HEAD", options);
  refuse(await unfitFiles(pod, staged));
  if (staged.changes.length > 0) {
    const flags = ["--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"];
    await git(worktree, ["commit", ...flags], { ...options, input: withTrailer(message, line), hooks: true });
  }
  const [head] = await Promise.all([
    git(worktree, ["rev-parse", "HEAD"]),
    fetchFrom(pod.clone, worktree, [`+HEAD:${pod.delivered}`]),
  ]);
  return head === base ? undefined : { base, head };
}

function refuse(cause: string | undefined): void {
  if (cause) throw new Problem(cause);
}

/** Git's own `--trailer` would put it above any `#` heading in the message, where it is no trailer. */
export function withTrailer(message: string, line: string): string {
  const endsInTrailers = /\n\n([\w-]+: .+\n)+$/.test(`${message.trimEnd()}\n`);
  return `${message.trimEnd()}${endsInTrailers ? "\n" : "\n\n"}Item: ${line}\n`;
}

/**
 * Puts the pod's whole change, uncommitted, on top of `onto`. Returns its paths, and those of them that conflict.
 * The work goes first onto a ref named for the `occasion`, and is always taken from there, so a repeat is safe.
 */
export async function moveWork(
  pod: PodTree,
  onto: string,
  occasion: string,
): Promise<{ ref: string; paths: string[]; conflicts: string[] }> {
  const { worktree, options } = pod;
  const ref = `refs/fleet/before-move/${occasion}`;
  if (!(await resolve(worktree, ref))) {
    await stageWork(worktree, pod.notWork, "HEAD", options);
    const tree = await git(worktree, ["write-tree"]);
    await git(worktree, ["update-ref", ref, await keepsake(worktree, tree, [pod.base], MOVED_WORK)]);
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
    ref,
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
