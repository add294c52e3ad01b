import type { GitOptions } from "./git.ts";
import type { NotWork } from "./staging.ts";

/** A pod's worktree, with what is needed to tell its work from the rest. */
export interface PodTree {
  clone: string;
  worktree: string;
  branch: string;
  /** In the clone: the ref of its delivered head, and the folder of refs for whatever is preserved of it. */
  delivered: string;
  preserved: string;
  trunk: string;
  base: string;
  /** Whether `moveWork` has been at it, and may have left conflict markers. */
  wasMoved: boolean;
  notWork: NotWork;
  /** Marks git and the user's hooks as the pod's own processes. */
  options: GitOptions;
}
