import { randomUUID } from "node:crypto";
import { join } from "node:path";

/** One attempt to move trunk in the user's repository. */
export interface Move {
  home: string;
  trunk: string;
  old: string;
  new: string;
  /** The value that the fence must still have. */
  fence: string;
  /** For the reflog. */
  reason: string;
}

export type MoveResult =
  | { moved: true }
  /** Trunk or the fence was not as expected, and nothing was touched. */
  | { stale: string }
  /** Something of the user's is in the way, and nothing was touched. */
  | { obstacle: string };

/** What a successor needs to clean up after an attempt that was killed. It lies in the attempt's folder. */
export interface Intent extends Move {
  /** The checkout that has trunk, and its git folder. */
  checkout?: { path: string; gitFolder: string };
}

export const ATTEMPT_PREFIX = "fleet-landing-";

/** A new path for one attempt's folder, named for the generation that answers for it. */
export function attemptFolder(commonFolder: string, generation: number): string {
  return join(commonFolder, `${ATTEMPT_PREFIX}${generation}-${randomUUID()}`);
}

export function attemptFiles(folder: string): { intent: string; index: string; touched: string } {
  return {
    intent: join(folder, "intent"),
    index: join(folder, "index"),
    /** Present from the moment that the checkout's files may have changed. */
    touched: join(folder, "touched"),
  };
}
