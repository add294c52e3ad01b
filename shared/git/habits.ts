import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  symlinkSync,
} from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { ifPresent, readText, writeWhole } from "../system/files.ts";
import { FLEET_IDENTITY, fields, git, rows } from "./git.ts";
import { commonFolderOf } from "./repository.ts";

/** The settings that decide how a commit is made, and how files are checked out and merged. */
const FOLLOWED =
  "^((user|author|committer|gpg|commit|filter|merge|trailer|i18n)\\.|core\\.(autocrlf|eol|excludesfile|attributesfile|hookspath)$)";

const PROMISOR = /^remote\.(.*)\.promisor$/;

/** How the user's repository behaves, beyond its commits. The fleet's repositories get copies, never links. */
export interface Habits {
  home: string;
  commonFolder: string;
  /** In the form of a config file. */
  config: string;
  /** The files `info/exclude` and `info/attributes`. */
  info: { exclude: string; attributes: string };
  /** `core.hooksPath`. */
  hooksPath?: string;
  /** In a partial clone, the remote that has the missing objects. */
  promisor?: string;
  /** Each as `ID refs/tags/NAME`. Builds take their version from these. */
  tags: string[];
}

export async function readHabits(home: string): Promise<Habits> {
  const [listed, commonFolder, tags] = await Promise.all([
    git(home, ["config", "-z", "--get-regexp", `${FOLLOWED}|${PROMISOR.source}`], { allow: [1], hooks: true }),
    commonFolderOf(home),
    git(home, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]).then(rows),
  ]);
  const found = fields(listed).map((setting) => setting.split(/\n(.*)/s, 2));
  const settings = found.filter(([key = ""]) => !PROMISOR.test(key));
  const isUnnamed = !process.env.EMAIL && !settings.some(([key]) => key === "user.email");
  // Large files are shared, so that those which land are there for the user's checkout.
  const all = [
    ...(isUnnamed ? Object.entries(FLEET_IDENTITY) : []),
    ["lfs.storage", join(commonFolder, "lfs")],
    ...settings,
  ];
  const read = (name: string): string => readText(join(commonFolder, "info", name)) ?? "";
  return {
    home,
    commonFolder,
    config: all.map(formatSetting).join(""),
    info: { exclude: read("exclude"), attributes: read("attributes") },
    hooksPath: settings.findLast(([key]) => key === "core.hookspath")?.[1],
    promisor: found.flatMap(([key = "", value]) => (value === "true" && PROMISOR.exec(key)?.[1]) || [])[0],
    tags,
  };
}

/** Makes a new repository take in what `followSettings` writes. It comes first, so that a pod's own settings win. */
export function includeHabits(gitFolder: string): void {
  const config = join(gitFolder, "config");
  writeWhole(config, `[include]\n\tpath = home.config\n${readText(config)}`);
}

export function followSettings(gitFolder: string, { config, info }: Habits): void {
  const update = (path: string, content: string): unknown => readText(path) === content || writeWhole(path, content);
  mkdirSync(join(gitFolder, "info"), { recursive: true });
  update(join(gitFolder, "home.config"), config);
  for (const [name, content] of Object.entries(info)) update(join(gitFolder, "info", name), content);
}

/** Gives a fresh checkout the user's hooks. */
export function followHooks(worktree: string, { home, commonFolder, hooksPath }: Habits): void {
  const [source, target] = [join(commonFolder, "hooks"), join(worktree, ".git", "hooks")];
  mkdirSync(target, { recursive: true });
  for (const name of ifPresent(() => readdirSync(source)) ?? []) {
    const hook = join(source, name);
    if (name.endsWith(".sample") || !existsSync(hook)) continue;
    // A link to one of the repository's own scripts stays a link, since that script may look for its neighbours.
    const script = lstatSync(hook).isSymbolicLink() ? join(worktree, relative(home, realpathSync(hook))) : "";
    if (script.startsWith(`${worktree}/`) && existsSync(script)) symlinkSync(script, join(target, name));
    else cpSync(hook, join(target, name), { recursive: true, dereference: true });
  }

  // Husky and its like point git at a folder that is generated, not committed.
  const folder = hooksPath && !isAbsolute(hooksPath) ? join(worktree, hooksPath) : "";
  if (!hooksPath || !folder.startsWith(`${worktree}/`) || existsSync(folder) || !existsSync(join(home, hooksPath))) {
    return;
  }
  cpSync(join(home, hooksPath), folder, { recursive: true, dereference: true });
  appendFileSync(join(worktree, ".git", "info", "exclude"), `\n/${relative(worktree, folder)}/\n`);
}

function formatSetting([key = "", value = "true"]: string[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
}
