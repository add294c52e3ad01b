import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { freeName, slug } from "../model/names.ts";
import { ifPresent } from "../system/files.ts";
import { mirroredTrunk } from "./clone.ts";
import { SUBMODULE_START } from "./furnish.ts";
import { fetchFrom, git, resolve, rows, withSettings } from "./git.ts";
import type { PodTree } from "./pod-tree.ts";
import { type Finds, snapshot } from "./snapshot.ts";
import { ALL_IS_WORK, type NotWork } from "./staging.ts";
import { gitFolderOf } from "./worktree.ts";

/** The worktree is deleted next, so what is saved must not wait in a cache. */
const ON_DISK = { "core.fsync": "objects,reference" };

/**
 * Saves under the pod's preserved refs whatever trunk lacks: commits, detached commits, stashes, staged and
 * unstaged edits, files that git does not ignore, and the same inside submodules and nested repositories.
 * Returns how many refs hold it. It throws if anything could not be saved, and the worktree must then stay.
 */
export async function preserve(pod: PodTree): Promise<number> {
  const { clone, worktree } = pod;
  if (!existsSync(clone) && !existsSync(worktree)) return 0;
  const known = [pod.base, mirroredTrunk(clone) ?? pod.base];
  const finds = existsSync(worktree) ? await findInWorktree(pod, known) : await findDelivered(pod, known);
  const updates = [...finds].map(([name, commit]) => `update ${pod.preserved}/${name} ${commit}\n`);
  await git(clone, [...withSettings(ON_DISK), "update-ref", "--stdin"], {
    input: `${updates.join("")}delete ${pod.delivered}\n`,
  });
  return finds.size;
}

/** Someone has deleted the worktree, but the clone has what it delivered. */
async function findDelivered({ clone, delivered }: PodTree, known: string[]): Promise<Finds> {
  const head = await resolve(clone, delivered);
  return head ? lacking(clone, new Map([["work", head]]), [], known) : new Map();
}

async function findInWorktree({ clone, worktree, notWork }: PodTree, known: string[]): Promise<Finds> {
  const finds: Finds = new Map();
  const seen = new Set<string>();
  const visit = async (path: string): Promise<void> => {
    const folder = join(worktree, path);
    const gitFolder = await git(folder, ["rev-parse", "--absolute-git-dir"]);
    seen.add(realpathSync(gitFolder));
    // A submodule came with a history that others have. A nested repository may be the only copy of its own.
    const given = path === "" ? known : (await resolve(folder, SUBMODULE_START)) ? ["--remotes"] : [];
    const { inner, found } = await findIn(folder, gitFolder, path === "" ? notWork : ALL_IS_WORK, given);
    await bringOver(clone, folder, [...found.values()]);

    const isTaken = (name: string): boolean => [...finds.keys()].some((key) => key.startsWith(`${name}/`));
    const prefix = path === "" ? "" : `${freeName(`in-${slug(path, "repository")}`, isTaken)}/`;
    for (const [name, commit] of found) finds.set(`${prefix}${name}`, commit);
    for (const next of inner) await visit(join(path, next));
  };
  await visit("");
  const orphan = submoduleFolders(gitFolderOf(worktree)).find((folder) => !seen.has(realpathSync(folder)));
  if (orphan) throw new Error(`The submodule kept in ${orphan} is no longer checked out, and may hold commits.`);
  return finds;
}

/** What one repository holds beyond the `given` commits, and the repositories inside it. */
async function findIn(
  folder: string,
  gitFolder: string,
  notWork: NotWork,
  given: string[],
): Promise<{ found: Finds; inner: string[] }> {
  // Tags that came with it are no work. A commit that the pod tagged is in its reflog.
  const tags = given.length > 0 ? ["--exclude=refs/tags/*"] : [];
  const [{ finds, inner }, commits] = await Promise.all([
    snapshot(folder, gitFolder, notWork),
    git(folder, ["rev-list", ...tags, "--all", "--reflog", "--not", ...given]).then(rows),
  ]);
  if (finds.size === 0 && commits.length === 0) return { found: finds, inner };

  const [head, stashes] = await Promise.all([
    resolve(folder, "HEAD"),
    git(folder, ["rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--"]).then(rows),
  ]);
  if (head && !finds.has("work")) finds.set("work", head);
  for (const [index, commit] of stashes.entries()) finds.set(`stash-${index + 1}`, commit);
  return { found: await lacking(folder, finds, commits, given), inner };
}

async function bringOver(clone: string, folder: string, commits: string[]): Promise<void> {
  if (commits.length === 0) return;
  await fetchFrom(clone, folder, commits, { settings: ON_DISK });
  // A fetch from a shallow repository can succeed and still leave history behind.
  await git(clone, ["rev-list", "--quiet", "--objects", "--stdin", "--not", "--all"], {
    input: `${commits.join("\n")}\n`,
  });
}

/** Of the named commits and the others, the fewest that hold all that the `given` ones lack. */
async function lacking(folder: string, named: Finds, others: string[], given: string[]): Promise<Finds> {
  const input = `${[...named.values(), ...others].join("\n")}\n`;
  const listed = await git(folder, ["rev-list", "--parents", "--stdin", "--not", ...given], { input });
  const history = rows(listed).map((row) => row.split(" "));
  const lacked = new Set(history.map(([commit = ""]) => commit));
  const finds: Finds = new Map([...named].filter(([, commit]) => lacked.has(commit)));
  const held = new Set([...finds.values(), ...history.flatMap(([, ...parents]) => parents)]);
  for (const commit of lacked) if (!held.has(commit)) finds.set(`commit-${commit.slice(0, 10)}`, commit);
  return finds;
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
