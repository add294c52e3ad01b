import { execa } from "execa";
import { git, gitCommand } from "./git.ts";

// No setting of the user's may hide a part of what would land.
const DIFF = [
  "diff",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=none",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

export function showChange(clone: string, base: string, head: string, flags: string[]): Promise<string> {
  return git(clone, [...DIFF, ...flags, base, head]);
}

/** Writes a change to standard output byte for byte, as a patch that `git apply` takes. */
export async function printPatch(clone: string, base: string, head: string): Promise<void> {
  const [args, options] = gitCommand(clone, [...DIFF, "--binary", base, head]);
  const { exitCode, stderr } = await execa("git", args, { ...options, stdout: "inherit", reject: false });
  if (exitCode) throw new Error(`git diff failed: ${stderr}`);
}
