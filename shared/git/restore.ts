import { existsSync } from "node:fs";
import { preservedRefs } from "../model/names.ts";
import { fetchFrom, git, rows } from "./git.ts";
import { hasBranch } from "./repository.ts";

/** Makes a branch in the user's repository of each ref under `prefix` in the clone, moving none that exists. */
export async function restoreBranches(repository: string, clone: string, prefix: string): Promise<string[]> {
  const refs = existsSync(clone) ? rows(await git(clone, ["for-each-ref", "--format=%(refname)", prefix])) : [];
  const branches: string[] = [];
  for (const ref of refs) {
    const branch = ref.replace(preservedRefs(), "fleet");
    if (!(await hasBranch(repository, branch))) await fetchFrom(repository, clone, [`${ref}:refs/heads/${branch}`]);
    branches.push(branch);
  }
  return branches;
}
