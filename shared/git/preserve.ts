import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { freeName, slug } from "../model/names.ts";
import { ifPresent } from "../system/files.ts";
import { trunkMirror } from "./clone.ts";
import { fetchFrom, fields, git, resolve, rows } from "./git.ts";
import { ALL_IS_WORK, keepsake, type NotWork, stageWork, withSpareIndex } from "./staging.ts";
import type { PodTree } from "./work.ts";
import { adminFolder, SUBMODULE_START } from "./worktree.ts";

/** Commits to keep, by the last part of the ref that each will get. */
type Finds = Map<string, string>;

/**
 * Saves under the pod's preserved refs whatever trunk lacks: commits, detached commits, stashes, staged and
 * unstaged edits, files that git does not ignore, and the same inside submodules and nested repositories.
 * Returns how many refs hold it. It throws if anything could not be saved, and the worktree must then stay.
 */
export async function preserve(pod: PodTree): Promise<number> {
  const { clone } = pod;
  if (!existsSync(clone) && !existsSync(pod.worktree)) return 0;
  const { finds, stashes } = existsSync(pod.worktree)
    ? await findInWorktree(pod)
    : { finds: await findOnBranch(pod), stashes: [] };
  const input = [...finds].map(([name, commit]) => `update ${pod.preserved}/${name} ${commit}\n`).join("");
  if (input) await git(clone, ["-c", "core.fsync=reference", "update-ref", "--stdin"], { input });
  for (const commit of stashes) await dropStash(pod.worktree, commit);
  return rows(await git(clone, ["for-each-ref", "--format=%(refname)", pod.preserved])).length;
}

/** Someone has deleted the worktree, but its commits are still in the clone. */
async function findOnBranch({ clone, branch, base, trunk }: PodTree): Promise<Finds> {
  const tip = await resolve(clone, `refs/heads/${branch}`);
  return tip ? lacking(clone, new Map([["work", tip]]), [], [], [base, trunkMirror(trunk)]) : new Map();
}

async function findInWorktree(pod: PodTree): Promise<{ finds: Finds; stashes: string[] }> {
  const { clone, worktree } = pod;
  const [edits, visited, stashes] = await Promise.all([
    snapshot(worktree, adminFolder(clone, worktree), pod.notWork),
    git(worktree, [
      "log",
      "--walk-reflogs",
      "--format=%H",
      "--no-show-signature",
      "--ignore-missing",
      "HEAD",
      `refs/heads/${pod.branch}`,
      "--",
    ]).then(rows),
    stashesIn(worktree),
  ]);
  // All worktrees of a clone share one list of stashes. This pod's were made on its branch, or detached on its commits.
  const isOwn = ({ branch, parent }: Stash): boolean =>
    branch.startsWith("fleet/") ? branch === pod.branch : visited.includes(parent);
  const own = stashes.filter(isOwn).map(({ commit }) => commit);
  const finds = await lacking(worktree, edits.finds, own, visited, [pod.base, trunkMirror(pod.trunk)]);

  const seen = new Set<string>();
  for (const path of edits.inner) await findInside(pod, path, finds, seen);
  const orphan = submoduleFolders(adminFolder(clone, worktree)).find((folder) => !seen.has(realpathSync(folder)));
  if (orphan) throw new Error(`The submodule kept in ${orphan} is no longer checked out, and may hold commits.`);
  return { finds, stashes: own };
}

/** Commits a repository's files and index as they stand, and lists the repositories inside it. */
function snapshot(folder: string, gitFolder: string, notWork: NotWork): Promise<{ finds: Finds; inner: string[] }> {
  return withSpareIndex(gitFolder, async (options) => {
    const [head, stagedTree] = await Promise.all([
      resolve(folder, "HEAD"),
      git(folder, ["write-tree"], { ...options, allow: [128] }), // An index in conflict has no tree; its files show both sides.
    ]);
    const start = head ?? (await git(folder, ["mktree"], { input: "" }));
    const { changes, nested } = await stageWork(folder, notWork, start, options);
    const [tree, headTree, index] = await Promise.all([
      changes.length > 0 ? git(folder, ["write-tree"], options) : undefined,
      git(folder, ["rev-parse", `${start}^{tree}`]),
      git(folder, ["ls-files", "-z", "--stage"], options),
    ]);

    const parents = head ? [head] : [];
    const finds: Finds = new Map();
    const work = tree ? await keepsake(folder, tree, parents, "Uncommitted work") : head;
    if (work) finds.set("work", work);
    if (stagedTree && stagedTree !== tree && stagedTree !== headTree)
      finds.set("staged", await keepsake(folder, stagedTree, parents, "Staged work"));

    const links = fields(index)
      .filter((entry) => entry.startsWith("160000 "))
      .map((entry) => entry.slice(entry.indexOf("\t") + 1));
    return {
      finds,
      inner: [...nested, ...links.filter((path) => ifPresent(() => readdirSync(join(folder, path)).length))],
    };
  });
}

/** Adds the work in a submodule or nested repository to `finds`, and brings its objects into the clone. */
async function findInside(pod: PodTree, path: string, finds: Finds, seen: Set<string>): Promise<void> {
  const folder = join(pod.worktree, path);
  const gitFolder = await git(folder, ["rev-parse", "--absolute-git-dir"]);
  seen.add(realpathSync(gitFolder));
  const edits = await snapshot(folder, gitFolder, ALL_IS_WORK);
  const stashes = (await stashesIn(folder)).map(({ commit }) => commit);
  // A submodule came with a history that others have. A nested repository may be the only copy of its own.
  const known = (await resolve(folder, SUBMODULE_START)) ? ["--remotes"] : [];
  const commits = rows(await git(folder, ["rev-list", "--all", "--reflog", "--not", ...known]));
  const inside = await lacking(folder, edits.finds, stashes, commits, known);

  if (inside.size > 0) await fetchFrom(pod.clone, folder, [...inside.values()]);
  // A fetch from a shallow repository can succeed and still leave history behind.
  if (inside.size > 0) await git(pod.clone, ["rev-list", "--quiet", "--objects", ...inside.values()]);
  const prefix = freeName(`in-${slug(path, "repository")}`, (name) =>
    [...finds.keys()].some((key) => key.startsWith(`${name}/`)),
  );
  for (const [name, commit] of inside) finds.set(`${prefix}/${name}`, commit);
  for (const inner of edits.inner) await findInside(pod, join(path, inner), finds, seen);
}

/** Of the named commits, the stashes and the other commits, the fewest that hold all that `known` lacks. */
async function lacking(
  folder: string,
  named: Finds,
  stashes: string[],
  others: string[],
  known: string[],
): Promise<Finds> {
  const candidates: Finds = new Map([
    ...named,
    ...stashes.map((commit, index) => [`stash-${index + 1}`, commit] as const),
  ]);
  const input = `${[...candidates.values(), ...others].join("\n")}\n`;
  const history = rows(await git(folder, ["rev-list", "--parents", "--stdin", "--not", ...known], { input })).map(
    (row) => row.split(" "),
  );
  const lacked = new Set(history.map(([commit = ""]) => commit));
  const finds: Finds = new Map([...candidates].filter(([, commit]) => lacked.has(commit)));
  const held = new Set([...finds.values(), ...history.flatMap(([, ...parents]) => parents)]);
  for (const commit of lacked) if (!held.has(commit)) finds.set(`commit-${commit.slice(0, 10)}`, commit);
  return finds;
}

interface Stash {
  commit: string;
  parent: string;
  branch: string;
}

async function stashesIn(folder: string): Promise<Stash[]> {
  const listed = await git(folder, [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%H %P %s",
    "--ignore-missing",
    "refs/stash",
    "--",
  ]);
  return rows(listed).map((row) => {
    const [commit = "", parent = ""] = row.split(" ");
    return { commit, parent, branch: /(?:WIP on|On) ([^:]+):/.exec(row)?.[1] ?? "" };
  });
}

/** Takes a saved stash off the shared list, where a later pod's `stash pop` would find it. */
async function dropStash(folder: string, commit: string): Promise<void> {
  const position = (await stashesIn(folder)).findIndex((stash) => stash.commit === commit);
  if (position < 0) return;
  const dropped = /\b[0-9a-f]{40,}\b/.exec(await git(folder, ["stash", "drop", `stash@{${position}}`]))?.[0];
  // Another pod stashed in between, and the positions moved.
  if (dropped && dropped !== commit) await git(folder, ["stash", "store", dropped]);
}

/** The git folders of a worktree's submodules, which would go with it. */
function submoduleFolders(gitFolder: string, folder = join(gitFolder, "modules")): string[] {
  const children = (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []).filter((child) =>
    child.isDirectory(),
  );
  return children
    .map(({ name }) => join(folder, name))
    .flatMap((child) =>
      existsSync(join(child, "HEAD")) ? [child, ...submoduleFolders(child)] : submoduleFolders(gitFolder, child),
    );
}
