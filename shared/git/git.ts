import { dirname } from "node:path";
import { execa } from "execa";
import { type Environment, inChildEnvironment } from "../system/environment.ts";

export interface GitOptions {
  input?: string;
  env?: Environment;
  /** Exit statuses that are answers rather than failures. */
  allow?: number[];
  /** Whether the user's hooks run. They do only for commits. */
  hooks?: boolean;
  abort?: AbortSignal;
}

export interface GitResult {
  output: string;
  status: number;
}

/** Users' settings reach every call. These keep them from starting daemons, prompting or refusing local paths. */
const SETTINGS = {
  "core.fsmonitor": "false",
  "core.filesRefLockTimeout": "2000",
  "core.safecrlf": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "protocol.version": "2",
  "safe.bareRepository": "all",
  "submodule.recurse": "false",
};

/** Who commits when nobody else is known. */
export const FLEET_IDENTITY = { "user.name": "fleetmesh", "user.email": "fleetmesh@localhost" };

/** The arguments that apply settings to one call. */
export function withSettings(settings: Record<string, string>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
}

/** The arguments and options that start git in `folder`. */
export function gitCommand(
  folder: string,
  args: string[],
  options: GitOptions = {},
): [string[], { env: Environment; extendEnv: false }] {
  const settings = options.hooks ? SETTINGS : { ...SETTINGS, "core.hooksPath": "/dev/null" };
  const environment = inChildEnvironment({
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: ":",
    GIT_DEFAULT_REF_FORMAT: "files",
    // A folder that is no longer a repository must fail, not stand for some repository above it.
    GIT_CEILING_DIRECTORIES: dirname(folder),
    ...options.env,
  });
  return [["-C", folder, ...withSettings(settings), ...args], environment];
}

export async function runGit(folder: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const [argv, start] = gitCommand(folder, args, options);
  const input = options.input === undefined ? { stdin: "ignore" as const } : { input: options.input };
  const result = await execa("git", argv, {
    ...start,
    ...input,
    cancelSignal: options.abort,
    reject: false,
    maxBuffer: 2 ** 29,
  });
  const { exitCode: status = -1, stdout, stderr } = result;
  if (status === 0 || options.allow?.includes(status)) return { output: stdout, status };
  const cause =
    [stdout, stderr].filter(Boolean).join("\n").slice(-8000) ||
    result.originalMessage ||
    result.signal ||
    `status ${status}`;
  throw new Error(`git ${args.find((word) => /^[a-z-]+$/.test(word) && word !== "-c")} failed: ${cause}`);
}

export async function git(folder: string, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(folder, args, options)).output;
}

/** Why the installed git will not do, if it will not. */
export async function gitFault(): Promise<string | undefined> {
  const version = await git("/", ["version"]).catch(() => undefined);
  const [major = 0, minor = 0] = version?.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 38)) return undefined;
  return `The fleet needs git 2.38 or later, to merge without a worktree, and found ${version ?? "none"}.`;
}

/** Splits the output of a command that was given `-z`. */
export function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

export function rows(output: string): string[] {
  return output.split("\n").filter(Boolean);
}

export async function resolve(folder: string, revision: string): Promise<string | undefined> {
  return (
    (await git(folder, ["rev-parse", "--quiet", "--verify", "--end-of-options", revision], { allow: [1] })) || undefined
  );
}

export async function isAncestor(folder: string, ancestor: string, descendant: string): Promise<boolean> {
  return (
    ancestor === descendant ||
    (await runGit(folder, ["merge-base", "--is-ancestor", ancestor, descendant], { allow: [1] })).status === 0
  );
}

/** Brings commits over from another repository on this machine, touching no ref but those that `refspecs` name. */
export async function fetchFrom(
  folder: string,
  source: string,
  refspecs: string[],
  { flags = [], settings = {} }: { flags?: string[]; settings?: Record<string, string> } = {},
): Promise<void> {
  const quietly = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
  const fetch = [...withSettings({ "protocol.file.allow": "always", ...settings }), "fetch", ...quietly, ...flags];
  await git(folder, [...fetch, "--stdin", "--", source], { input: `${refspecs.join("\n")}\n` });
}

/** One path's difference between two trees, or between a tree and an index. */
export interface Difference {
  path: string;
  status: string;
  /** Mode and object id, as `update-index --index-info` reads them. A mode of zeros means absent. */
  before: string;
  after: string;
}

/** Runs `diff-tree`, `diff-index` or `diff-files`. */
export async function differences(
  folder: string,
  [command = "", ...args]: string[],
  options?: GitOptions,
): Promise<Difference[]> {
  const output = await git(
    folder,
    [command, "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", ...args],
    options,
  );
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w+)\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, status = "", path = ""]) => ({
      path,
      status,
      before: `${oldMode} ${oldId}`,
      after: `${newMode} ${newId}`,
    }),
  );
}

/** Sets the index entries of these paths to one side of their differences. */
export async function setIndex(
  folder: string,
  paths: Difference[],
  side: "before" | "after",
  options?: GitOptions,
): Promise<void> {
  const input = paths.map((difference) => `${difference[side]}\t${difference.path}\0`).join("");
  if (input) await git(folder, ["update-index", "-z", "--index-info"], { ...options, input });
}
