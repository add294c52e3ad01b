import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Change } from "../model/state.ts";
import { differences, fields, type GitResult, git, rows, runGit } from "./git.ts";
import { withTrailer } from "./work.ts";

/** Trunk with one change merged in, built without a worktree. */
export interface Candidate {
  commit: string;
  tree: string;
  /** What it changes on trunk. */
  paths: string[];
}

export type Merge = Candidate | { conflicts: string[] } | { baseIsGone: true };

export async function buildCandidate(
  clone: string,
  trunk: string,
  { base, head }: Change,
  line: string,
  title: string,
): Promise<Merge> {
  // Git merges from the commit that both sides share, and the Council reviewed from `base`. Were they to differ, commits that
  // the user took off trunk would come back, or a merge inside the change could undo the user's work unseen.
  const shared = await git(clone, ["merge-base", "--all", trunk, head], { allow: [1] });
  if (shared !== base && shared !== head) return { baseIsGone: true };
  const [merge, commits] = await Promise.all([
    mergeTrees(clone, trunk, head, trunk !== base),
    git(clone, [
      "log",
      "--no-show-signature",
      "--format=%P %(trailers:key=Item,valueonly,separator=%x20)",
      `${trunk}..${head}`,
    ]).then(rows),
  ]);
  const [tree = "", ...conflicts] = fields(merge.output);
  if (merge.status === 1) return { conflicts };

  const paths = (await differences(clone, ["diff-tree", trunk, tree])).map(({ path }) => path);
  // Anything more than one commit on top of trunk gets a merge, so each first parent of trunk was checked.
  if (commits.length === 1 && commits[0] === `${trunk} ${line}`) return { commit: head, tree, paths };
  const input = commits.some((commit) => commit.split(" ").includes(line)) ? `${title}\n` : withTrailer(title, line);
  const signs = (await git(clone, ["config", "--type=bool", "commit.gpgSign"], { allow: [1] })) === "true";
  const commit = await git(clone, ["commit-tree", ...(signs ? ["-S"] : []), "-p", trunk, "-p", head, tree], { input });
  return { commit, tree, paths };
}

/** Attributes such as `merge=union` are read from a work tree, so a real merge gets one that holds trunk's and nothing else. */
async function mergeTrees(clone: string, trunk: string, head: string, isReal: boolean): Promise<GitResult> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", trunk, head];
  if (!isReal) return runGit(clone, args, { allow: [1] });
  const folder = mkdtempSync(join(clone, "attributes-"));
  try {
    const paths = fields(await git(clone, ["ls-tree", "-r", "-z", "--name-only", trunk]));
    for (const path of paths.filter((each) => basename(each) === ".gitattributes" && !each.split("/").includes(".."))) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), await git(clone, ["cat-file", "blob", `${trunk}:${path}`]));
    }
    return await runGit(folder, args, { allow: [1], env: { GIT_DIR: clone, GIT_WORK_TREE: folder } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Every path that some commit of the change adds, even if a later one removes it. */
export async function pathsEverAdded(clone: string, { base, head }: Change): Promise<string[]> {
  return fields(
    await git(clone, [
      "log",
      "-z",
      "--no-show-signature",
      "--format=",
      "--name-only",
      "--no-renames",
      "--diff-filter=A",
      `${base}..${head}`,
    ]),
  );
}
