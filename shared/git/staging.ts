import { rmSync } from "node:fs";
import { join } from "node:path";
import {
  type Difference,
  differences,
  FLEET_IDENTITY,
  fields,
  type GitOptions,
  git,
  setIndex,
  withSettings,
} from "./git.ts";
import { copyIndex } from "./index-file.ts";

/** What lies in a worktree without being the pod's work. */
export interface NotWork {
  /** The files that were copied in from the user's checkout. */
  copied: string[];
  /** What setup changed. A file stops being a leftover once the pod changes it further. */
  leftovers: Difference[];
  /** The submodules that setup itself edits. */
  submodules?: string[];
}

export const ALL_IS_WORK: NotWork = { copied: [], leftovers: [] };

export interface Staged {
  /** What now differs from HEAD. */
  changes: Difference[];
  /** Repositories made inside the worktree. They are not staged: git would record only a pointer to them. */
  nested: string[];
}

/** Stages everything that git does not ignore, but for what is not the pod's work. */
export async function stageWork(
  worktree: string,
  { copied, leftovers }: NotWork,
  head: string,
  options?: GitOptions,
): Promise<Staged> {
  const untracked = fields(await git(worktree, ["ls-files", "-z", "--others", "--exclude-standard"], options));
  const nested = untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  const copies = new Set(copied);
  const isCopied = (path: string): boolean => copies.has(path);
  const input = [".", ...[...nested, ...untracked.filter(isCopied)].map((path) => `:(exclude,literal)${path}`)].join(
    "\0",
  );
  await git(worktree, ["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], { ...options, input });

  const asSetupLeft = new Map(leftovers.map(({ path, after }) => [path, after]));
  const isWork = ({ path, status, after }: Difference): boolean =>
    asSetupLeft.get(path) !== after && !(status === "A" && isCopied(path));
  const staged = await differences(worktree, ["diff-index", "--cached", head], options);
  await setIndex(
    worktree,
    staged.filter((difference) => !isWork(difference)),
    "before",
    options,
  );
  return { changes: staged.filter(isWork), nested };
}

/** Runs `use` on a copy of the worktree's index, so that the real one and its lock do not matter. */
export async function withSpareIndex<T>(gitFolder: string, use: (options: GitOptions) => Promise<T>): Promise<T> {
  const copy = join(gitFolder, `fleet-index-${process.pid}`);
  try {
    return await use(copyIndex(join(gitFolder, "index"), copy));
  } finally {
    rmSync(copy, { force: true });
  }
}

/** Records a tree as a commit of the fleet's own, for safe keeping. It needs no identity and is never signed. */
export function keepsake(repository: string, tree: string, parents: string[], message: string): Promise<string> {
  const identity = withSettings(FLEET_IDENTITY);
  return git(repository, [
    ...identity,
    "commit-tree",
    "--no-gpg-sign",
    ...parents.flatMap((parent) => ["-p", parent]),
    "-m",
    message,
    tree,
  ]);
}
