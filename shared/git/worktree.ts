import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { readText } from "../system/files.ts";
import type { Source } from "./clone.ts";
import { differences, type GitOptions, git } from "./git.ts";
import { followHooks, followSettings, includeHabits } from "./habits.ts";

// A worktree here is a small repository of its own that borrows the clone's objects. Git's linked worktrees share
// one stash, one config and one set of refs, through which parallel pods would swap edits and identities.

export function gitFolderOf(worktree: string): string {
  return join(worktree, ".git");
}

/** Makes a fresh checkout of `commit`, on `branch` or else detached. */
export async function addWorktree(
  source: Source,
  worktree: string,
  commit: string,
  branch: string | undefined,
  options: GitOptions,
): Promise<void> {
  await createRepository(source, worktree, options);
  await checkOut(source, worktree, commit, branch, options);
}

/**
 * Makes the files of an earlier checkout an exact checkout of `commit`, rewriting only those that differ. Of its repository
 * nothing is trusted but `index`, a copy that was taken before anything ran there.
 */
export async function reuseWorktree(
  source: Source,
  worktree: string,
  index: string,
  commit: string,
  options: GitOptions,
): Promise<void> {
  await removeWorktree(gitFolderOf(worktree));
  await createRepository(source, worktree, options);
  renameSync(index, join(gitFolderOf(worktree), "index"));
  await git(worktree, ["clean", "-ffdxq"], options);
  await checkOut(source, worktree, commit, undefined, options);
}

/** Whether a worktree at `one` can be reused for `other`: it has no submodules, and files are converted alike in both. */
export async function checkOutAlike(clone: string, worktree: string, one: string, other: string): Promise<boolean> {
  if (existsSync(join(worktree, ".gitmodules"))) return false;
  return (await differences(clone, ["diff-tree", one, other, "--", "*.gitattributes"])).length === 0;
}

/** Destroys a worktree, whatever state it is in. Preserve first. */
export async function removeWorktree(worktree: string): Promise<void> {
  const remove = (): Promise<void> => rm(worktree, { recursive: true, force: true });
  // Some tools, Go's for one, leave read-only folders behind.
  await remove().catch(() => execa("chmod", ["-R", "u+rwX", worktree]).then(remove));
}

/** The names by which scripts expect to find trunk. There is no remote behind the second. */
export function trunkRefs(trunk: string): string[] {
  return [`refs/heads/${trunk}`, `refs/remotes/origin/${trunk}`];
}

async function createRepository(
  { clone, trunk, commit, habits }: Source,
  worktree: string,
  options: GitOptions,
): Promise<void> {
  const gitFolder = gitFolderOf(worktree);
  mkdirSync(worktree, { recursive: true });
  await git(
    worktree,
    ["init", "--quiet", "--template=", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`],
    options,
  );
  writeFileSync(join(gitFolder, "objects", "info", "alternates"), `${join(clone, "objects")}\n`);
  includeHabits(gitFolder);
  followSettings(gitFolder, habits);
  const refs = [...trunkRefs(trunk).map((ref) => `${commit} ${ref}`), ...habits.tags];
  writeFileSync(join(gitFolder, "packed-refs"), `${refs.join("\n")}\n`);
  const shallow = readText(join(clone, "shallow"));
  if (shallow) writeFileSync(join(gitFolder, "shallow"), shallow);
}

async function checkOut(
  { habits }: Source,
  worktree: string,
  commit: string,
  branch: string | undefined,
  options: GitOptions,
): Promise<void> {
  await git(
    worktree,
    ["checkout", "--quiet", "--force", ...(branch ? ["--no-track", "-B", branch] : ["--detach"]), commit],
    options,
  );
  followHooks(worktree, habits);
}
