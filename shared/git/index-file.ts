import { copyFileSync, statSync, utimesSync } from "node:fs";
import { ifPresent } from "../system/files.ts";
import type { GitOptions } from "./git.ts";

/** Copies an index, and returns the options that make git work on the copy. */
export function copyIndex(index: string, copy: string): GitOptions {
  ifPresent(() => {
    // Git distrusts files that are as new as the index. A fresh time would hide an edit made in that instant.
    const earlier = new Date(Math.floor(statSync(index).mtimeMs) - 1);
    copyFileSync(index, copy);
    utimesSync(copy, earlier, earlier);
  });
  return { env: { GIT_INDEX_FILE: copy } };
}
