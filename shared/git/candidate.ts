import type { Change } from "../model/state.ts";
import { differences, fields, git, isAncestor, rows, runGit } from "./git.ts";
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
  // Merging onto a trunk that was rewritten would bring back the commits that the user took out.
  if (!(await isAncestor(clone, base, trunk))) return { baseIsGone: true };
  const [merge, commits] = await Promise.all([
    runGit(clone, ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", trunk, head], { allow: [1] }),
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
