import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../model/settings.ts";
import { readText, writeWhole } from "../system/files.ts";
import { fetchFrom, git, resolve, rows } from "./git.ts";
import { followSettings, type Habits, includeHabits, readHabits } from "./habits.ts";
import { copyFromPartial } from "./partial.ts";
import { readTrunk, requireRepository } from "./repository.ts";

// The fleet's own bare clone of a ship. It holds the objects that worktrees borrow, the changes that were
// delivered, and preserved work. Only the fleet runs git in it, and never collects its garbage.

/** Where the user's trunk was when the fleet last looked. */
const TRUNK_MIRROR = "refs/fleet/trunk";

/** The user's repository as it is now. The clone has every object that this names. */
export interface Source {
  clone: string;
  trunk: string;
  commit: string;
  habits: Habits;
}

/** Brings the clone up to date with the user's trunk, tags and settings, making it first if need be. */
export async function syncClone(clone: string, { home, trunk }: Settings): Promise<Source> {
  requireRepository(home);
  const [commit, habits] = await Promise.all([readTrunk(home, trunk), readHabits(home)]);
  if (!existsSync(clone)) await createClone(clone, home, trunk);
  const mirrored = mirroredTrunk(clone);
  followSettings(clone, habits);

  // The mirror and this list are written only after a fetch. That an object exists says nothing: a fetch may have broken off.
  const tagList = join(clone, "home.tags");
  const known = new Set(rows(readText(tagList) ?? ""));
  const tags = habits.tags.filter((tag) => !known.has(tag)).map((tag) => tag.slice(0, tag.indexOf(" ")));
  if (commit !== mirrored || tags.length > 0) {
    if (habits.promisor) {
      const shared = (await holds(home, mirrored)) ? [`^${mirrored}`] : [];
      await copyFromPartial(clone, home, habits.promisor, commit, [commit, ...tags, ...shared]);
    } else await fetchFrom(clone, home, [commit, ...tags], { flags: ["--update-shallow"] });
    await mirrorTrunk(clone, commit);
    writeWhole(tagList, habits.tags.join("\n"));
  }
  return { clone, trunk, commit, habits };
}

/** Whether a repository has the commit where the clone last saw trunk. */
export function hasTrunkOf(repository: string, clone: string): Promise<boolean> {
  return holds(repository, mirroredTrunk(clone));
}

async function holds(repository: string, commit: string | undefined): Promise<boolean> {
  return commit !== undefined && (await resolve(repository, `${commit}^{commit}`)) !== undefined;
}

/** Read without starting git: nothing packs the clone's refs, and not finding it only costs a fetch. */
export function mirroredTrunk(clone: string): string | undefined {
  return readText(join(clone, TRUNK_MIRROR))?.trim();
}

export async function mirrorTrunk(clone: string, commit: string): Promise<void> {
  await git(clone, ["update-ref", TRUNK_MIRROR, commit]);
}

async function createClone(clone: string, home: string, trunk: string): Promise<void> {
  const draft = mkdtempSync(`${clone}.`);
  try {
    const flags = ["--quiet", "--bare", "--single-branch", "--dissociate", "--template=", "--origin=origin"];
    await git(draft, ["-c", "protocol.file.allow=always", "clone", ...flags, `--branch=${trunk}`, "--", home, "."]);
    await git(draft, ["config", "--remove-section", "remote.origin"]);
    includeHabits(draft);
    renameSync(draft, clone);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(clone)) throw error; // Otherwise another service made it first.
  }
}
