import { cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, readText, writeWhole } from "../system/files.ts";
import { FLEET_IDENTITY, fields, git, rows } from "./git.ts";
import { commonFolderOf } from "./repository.ts";

/** The settings that decide how a commit is made, and how files are checked out and merged. */
const FOLLOWED =
  "^((user|author|committer|gpg|commit|filter|merge|trailer|i18n)\\.|core\\.(autocrlf|eol|safecrlf|excludesfile|attributesfile|hookspath)$)";

/** How the user's repository behaves, beyond its commits. The fleet's repositories get copies, never links. */
export interface Habits {
  home: string;
  commonFolder: string;
  /** In the form of a config file. */
  config: string;
  /** Each as `ID refs/tags/NAME`. Builds take their version from these. */
  tags: string[];
}

export async function readHabits(home: string): Promise<Habits> {
  const [listed, commonFolder, tags] = await Promise.all([
    git(home, ["config", "-z", "--get-regexp", FOLLOWED], { allow: [1], hooks: true }),
    commonFolderOf(home),
    git(home, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]).then(rows),
  ]);
  const settings = fields(listed).map((setting) => setting.split(/\n(.*)/s, 2));
  const isUnnamed = !process.env.EMAIL && !settings.some(([key]) => key === "user.email");
  // Large files are shared, so that those which land are there for the user's checkout.
  const all = [
    ...(isUnnamed ? Object.entries(FLEET_IDENTITY) : []),
    ["lfs.storage", join(commonFolder, "lfs")],
    ...settings,
  ];
  return { home, commonFolder, config: all.map(formatSetting).join(""), tags };
}

/** The text that makes a repository's config take in what `followSettings` writes. */
export const INCLUDE_HABITS = "[include]\n\tpath = home.config\n";

export function followSettings(gitFolder: string, { commonFolder, config }: Habits): void {
  const update = (path: string, content: string): unknown => readText(path) === content || writeWhole(path, content);
  mkdirSync(join(gitFolder, "info"), { recursive: true });
  update(join(gitFolder, "home.config"), config);
  for (const name of ["exclude", "attributes"]) {
    update(join(gitFolder, "info", name), readText(join(commonFolder, "info", name)) ?? "");
  }
}

export function followHooks(gitFolder: string, { commonFolder }: Habits): void {
  const hooks = join(commonFolder, "hooks");
  mkdirSync(join(gitFolder, "hooks"), { recursive: true });
  for (const name of ifPresent(() => readdirSync(hooks)) ?? []) {
    if (name.endsWith(".sample") || !existsSync(join(hooks, name))) continue;
    cpSync(join(hooks, name), join(gitFolder, "hooks", name), { recursive: true, dereference: true });
  }
}

function formatSetting([key = "", value = "true"]: string[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
}
