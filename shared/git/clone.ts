import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../model/settings.ts";
import { ifPresent, readText, writeWhole } from "../system/files.ts";
import { FLEET_IDENTITY, fetchFrom, fields, git, resolve } from "./git.ts";
import { commonFolderOf, readTrunk } from "./repository.ts";

/** The settings of the user's repository that decide how a commit is made and how files are checked out. */
const FOLLOWED =
  "^((user|author|committer|gpg|commit|filter|merge|trailer|i18n)\\.|core\\.(autocrlf|eol|safecrlf|excludesfile|attributesfile|hookspath)$)";

/**
 * The clone's copy of trunk. It answers to the branch's plain name, yet is no branch: a pod that could check it
 * out would have it moved from under its files, and would then commit the reverse of what had landed.
 */
export function trunkMirror(trunk: string): string {
  return `refs/remotes/${trunk}`;
}

/** Brings the clone up to date with the user's trunk, making it first if need be. Returns trunk's commit. */
export async function syncTrunk(clone: string, { home, trunk }: Settings): Promise<string> {
  const [commit, mirrored] = await Promise.all([
    readTrunk(home, trunk),
    existsSync(clone) && resolve(clone, trunkMirror(trunk)),
  ]);
  if (commit === mirrored) return commit;
  if (mirrored === false) await createClone(clone, home, trunk);
  if (!(await resolve(clone, `${commit}^{commit}`))) await fetchFrom(clone, home, [commit], "--update-shallow");
  await mirrorTrunk(clone, trunk, commit);
  return commit;
}

export async function mirrorTrunk(clone: string, trunk: string, commit: string): Promise<void> {
  await git(clone, ["update-ref", trunkMirror(trunk), commit]);
}

async function createClone(clone: string, home: string, trunk: string): Promise<void> {
  const draft = mkdtempSync(`${clone}.`);
  try {
    const flags = [
      "--quiet",
      "--bare",
      "--single-branch",
      "--dissociate",
      "--template=",
      "--origin=origin",
      `--branch=${trunk}`,
    ];
    await git(draft, ["-c", "protocol.file.allow=always", "clone", ...flags, "--", home, "."]);
    await git(draft, ["config", "--remove-section", "remote.origin"]);
    await git(draft, ["update-ref", "-d", `refs/heads/${trunk}`]);
    await git(draft, ["config", "core.logAllRefUpdates", "true"]);
    await git(draft, ["config", "include.path", "home.config"]);
    await followHome(draft, home);
    renameSync(draft, clone);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(clone)) throw error; // Otherwise another service made it first.
  }
}

/** Gives the clone the user's present identity, signing, filters, hooks and ignore rules, as copies. */
export async function followHome(clone: string, home: string): Promise<void> {
  const [listed, common] = await Promise.all([
    git(home, ["config", "-z", "--get-regexp", FOLLOWED], { allow: [1], hooks: true }),
    commonFolderOf(home),
  ]);
  const settings = fields(listed).map((setting) => setting.split(/\n(.*)/s, 2));
  const unnamed = !process.env.EMAIL && !settings.some(([key]) => key === "user.email");
  const fallback = unnamed ? Object.entries(FLEET_IDENTITY) : [];
  // Large files are shared, so that those which land are there for the user's checkout.
  const config = [...fallback, ["lfs.storage", join(common, "lfs")], ...settings].map(formatSetting).join("");
  mkdirSync(join(clone, "info"), { recursive: true });
  update(join(clone, "home.config"), config);
  for (const name of ["exclude", "attributes"])
    update(join(clone, "info", name), readText(join(common, "info", name)) ?? "");
  followHooks(join(common, "hooks"), clone);
}

/** Copies the hooks when they have changed. Those that a setup installs in the clone stay until then. */
function followHooks(source: string, clone: string): void {
  const names = (ifPresent(() => readdirSync(source)) ?? []).filter(
    (name) => !name.endsWith(".sample") && existsSync(join(source, name)),
  );
  const state = JSON.stringify(names.map((name) => [name, statSync(join(source, name)).ctimeMs]));
  if (readText(join(clone, "home.hooks")) === state) return;
  rmSync(join(clone, "hooks"), { recursive: true, force: true });
  mkdirSync(join(clone, "hooks"), { recursive: true });
  for (const name of names)
    cpSync(join(source, name), join(clone, "hooks", name), { recursive: true, dereference: true });
  writeWhole(join(clone, "home.hooks"), state);
}

function update(path: string, content: string): void {
  if (readText(path) !== content) writeWhole(path, content);
}

function formatSetting([key = "", value = "true"]: string[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
}
