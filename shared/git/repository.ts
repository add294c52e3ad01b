import { existsSync, realpathSync, statSync } from "node:fs";
import { covers } from "../model/scope.ts";
import type { Settings } from "../model/settings.ts";
import { ifPresent } from "../system/files.ts";
import { invalid, Problem } from "../system/problem.ts";
import { fields, git, resolve, runGit } from "./git.ts";

// Reading the user's own repository.

export interface Checkout {
  path: string;
  /** The full name of its branch, unless it is detached. */
  branch?: string;
  bare: boolean;
}

/** The main checkout of the repository that `folder` is in. */
export async function findRepository(folder: string): Promise<string> {
  if (!ifPresent(() => statSync(folder))?.isDirectory()) throw invalid(`${folder} is not a folder.`);
  const upwards = { env: { GIT_CEILING_DIRECTORIES: "", LC_ALL: "C" } };
  const [top = "", own, common] = await git(
    folder,
    ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"],
    upwards,
  ).then(
    (output) => output.split("\n"),
    (error: Error) => {
      const isNone = error.message.includes("not a git repository");
      if (isNone) throw invalid(`${folder} is not a git repository. Run \`git init\` there and make a first commit.`);
      const isBare = error.message.includes("must be run in a work tree");
      throw invalid(
        isBare
          ? `${folder} has no checkout. Board a folder with the repository's files in it.`
          : `${folder}: ${error.message}`,
      );
    },
  );
  const main = own === common ? undefined : (await checkoutsOf(top))[0];
  return realpathSync(main && !main.bare ? main.path : top);
}

export async function checkoutsOf(repository: string): Promise<Checkout[]> {
  const records = (await git(repository, ["worktree", "list", "--porcelain", "-z"])).split("\0\0").filter(Boolean);
  const checkouts = records.map(fields).map((record): Checkout => {
    const value = (key: string): string | undefined =>
      record.find((field) => field.startsWith(`${key} `))?.slice(key.length + 1);
    return { path: value("worktree") ?? "", branch: value("branch"), bare: record.includes("bare") };
  });
  return checkouts.filter(({ path }) => existsSync(path));
}

/** The remote's default branch, else a conventional one, else the branch that is checked out. */
export async function guessTrunk(repository: string): Promise<string | undefined> {
  const symbolic = (ref: string): Promise<string> =>
    git(repository, ["symbolic-ref", "--quiet", ref], { allow: [1, 128] });
  const remote = (await symbolic("refs/remotes/origin/HEAD")).replace("refs/remotes/origin/", "");
  const current = (await symbolic("HEAD")).replace("refs/heads/", "");
  const conventional = ["main", "master", "trunk", "develop"];
  for (const name of [remote, ...conventional.filter((name) => name === current), ...conventional, current]) {
    if (name && (await hasBranch(repository, name))) return name;
  }
  return undefined;
}

export async function hasBranch(repository: string, name: string): Promise<boolean> {
  return (
    (await runGit(repository, ["show-ref", "--quiet", "--verify", `refs/heads/${name}`], { allow: [1, 128] }))
      .status === 0
  );
}

export async function hasCommit(repository: string): Promise<boolean> {
  return (await git(repository, ["rev-list", "--all", "--max-count=1"])) !== "";
}

export function requireRepository(repository: string): void {
  if (!existsSync(repository)) {
    throw new Problem(`The repository ${repository} is gone. If it moved, run \`fleet ship board\` in its new place.`);
  }
}

export async function readTrunk(repository: string, trunk: string): Promise<string> {
  requireRepository(repository);
  const commit = await resolve(repository, `refs/heads/${trunk}`);
  if (!commit) {
    throw new Problem(`${repository} has no branch ${trunk}. Name another with \`fleet ship set trunk BRANCH\`.`);
  }
  return commit;
}

/** The names at the root of trunk, and a way to read those files. Worktrees get what is committed, not what is on disk. */
export async function rootOfTrunk(
  repository: string,
  trunk: string,
): Promise<{ names: Set<string>; read: (name: string) => Promise<string> }> {
  const names = new Set(fields(await git(repository, ["ls-tree", "-z", "--name-only", `refs/heads/${trunk}`])));
  return {
    names,
    read: async (name) => (names.has(name) ? git(repository, ["cat-file", "-p", `refs/heads/${trunk}:${name}`]) : ""),
  };
}

/** Ignored files, leaving out whole ignored folders such as `node_modules`. */
export async function ignoredFiles(repository: string): Promise<string[]> {
  const listed = await git(repository, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
  ]);
  return fields(listed).filter((path) => !path.endsWith("/"));
}

/** The untracked files, ignored or not, that the ship's `copy` patterns name. */
export async function filesToCopy({ home, copy }: Settings): Promise<string[]> {
  if (copy.length === 0) return [];
  // Git only narrows the search, by what precedes each pattern's first wildcard.
  const pathspecs = copy.map((pattern) => `./${pattern.replace(/[*?{[].*/s, "*")}`);
  return fields(await git(home, ["ls-files", "-z", "--others", "--", ...pathspecs])).filter(covers(copy));
}

/** The git folder that all of a repository's worktrees share. */
export async function commonFolderOf(repository: string): Promise<string> {
  return realpathSync(await git(repository, ["rev-parse", "--path-format=absolute", "--git-common-dir"]));
}
