import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../system/files.ts";
import { fields, type GitOptions, git, resolve } from "./git.ts";
import { keepsake, type NotWork, stageWork, withSpareIndex } from "./staging.ts";

/** Commits to keep, by the last part of the ref that each will get. */
export type Finds = Map<string, string>;

interface Snapshot {
  finds: Finds;
  /** The submodules and nested repositories in it. */
  inner: string[];
}

/** Commits a repository's files and its index as they stand, where they differ from HEAD. Nothing of its own changes. */
export function snapshot(folder: string, gitFolder: string, notWork: NotWork): Promise<Snapshot> {
  return withSpareIndex(gitFolder, async (options) => {
    const index = fields(await git(folder, ["ls-files", "-z", "-v", "--stage"], options));
    const pathsWhere = (entry: RegExp): string[] =>
      index.filter((each) => entry.test(each)).map((each) => each.slice(each.indexOf("\t") + 1));
    const submodules = pathsWhere(/^. 160000 /).filter((path) =>
      ifPresent(() => readdirSync(join(folder, path)).length),
    );

    // Clear the flags that hide a file's edits from git, and take out any copied file that the pod staged.
    const hidden = pathsWhere(/^[a-zS]/);
    const steps = { "--no-assume-unchanged": hidden, "--no-skip-worktree": hidden, "--force-remove": notWork.copied };
    for (const [flag, paths] of Object.entries(steps)) {
      if (paths.length > 0) {
        await git(folder, ["update-index", flag, "-z", "--stdin"], { ...options, input: `${paths.join("\0")}\0` });
      }
    }

    const isClean = !(await git(
      folder,
      ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"],
      options,
    ));
    const { finds, inner } = isClean ? { finds: new Map(), inner: [] } : await commitEdits(folder, notWork, options);
    return { finds, inner: [...inner, ...submodules] };
  });
}

async function commitEdits(folder: string, notWork: NotWork, options: GitOptions): Promise<Snapshot> {
  const head = await resolve(folder, "HEAD");
  const headTree = await (head ? git(folder, ["rev-parse", "HEAD^{tree}"]) : git(folder, ["mktree"], { input: "" }));
  // An index in conflict has no tree. Its files show both sides.
  const staged = await git(folder, ["write-tree"], { ...options, allow: [128] });
  const { nested } = await stageWork(folder, notWork, headTree, options);
  const work = await git(folder, ["write-tree"], options);

  const parents = head ? [head] : [];
  const finds: Finds = new Map();
  if (work !== headTree) finds.set("work", await keepsake(folder, work, parents, "Uncommitted work"));
  if (![work, headTree, ""].includes(staged)) {
    finds.set("staged", await keepsake(folder, staged, parents, "Staged work"));
  }
  return { finds, inner: nested };
}
