import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { readText } from "../system/files.ts";
import type { Source } from "./clone.ts";
import { type GitOptions, git } from "./git.ts";
import { followHooks, followSettings, INCLUDE_HABITS } from "./habits.ts";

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
  const gitFolder = gitFolderOf(worktree);
  mkdirSync(worktree, { recursive: true });
  await git(
    worktree,
    ["init", "--quiet", "--template=", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`],
    options,
  );
  writeFileSync(join(gitFolder, "objects", "info", "alternates"), `${join(source.clone, "objects")}\n`);
  appendFileSync(join(gitFolder, "config"), INCLUDE_HABITS);
  followHooks(gitFolder, source.habits);
  follow(gitFolder, source);
  await git(
    worktree,
    ["checkout", "--quiet", "--force", ...(branch ? ["--no-track", "-B", branch] : ["--detach"]), commit],
    options,
  );
}

/** Makes a worktree that holds nobody's work an exact checkout of `commit`. */
export async function resetWorktree(
  source: Source,
  worktree: string,
  commit: string,
  options: GitOptions,
): Promise<void> {
  follow(gitFolderOf(worktree), source);
  await git(worktree, ["checkout", "--quiet", "--force", "--detach", commit], options);
  await git(worktree, ["clean", "-ffdxq"], options);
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

function follow(gitFolder: string, { clone, trunk, commit, habits }: Source): void {
  followSettings(gitFolder, habits);
  const refs = [...trunkRefs(trunk).map((ref) => `${commit} ${ref}`), ...habits.tags];
  writeFileSync(join(gitFolder, "packed-refs"), `${refs.join("\n")}\n`);
  const shallow = readText(join(clone, "shallow"));
  if (shallow) writeFileSync(join(gitFolder, "shallow"), shallow);
}
