import { mkdirSync, rmSync } from "node:fs";
import { execa } from "execa";
import { inChildEnvironment } from "../../system/environment.ts";
import { programPath } from "../../system/programs.ts";
import { attemptFolder, type Move, type MoveResult } from "./intent.ts";
import { moveTrunk } from "./move.ts";
import { recover } from "./recover.ts";

const DEADLINE_MS = 120_000;

/** Good for one move. Until then it holds nothing, and it ends by itself if its parent does. */
export interface Mover {
  commonFolder: string;
  move(move: Move): Promise<MoveResult>;
  dismiss(): void;
}

/**
 * Starts the short-lived child that moves trunk. The move holds the user's locks, and a coordinator that was
 * paused or killed must not go on holding them. It can be started early, to load while the check runs.
 */
export function startMover(commonFolder: string, generation: number): Mover {
  const folder = attemptFolder(commonFolder, generation);
  const child = execa(process.execPath, [programPath("land"), folder], {
    ...inChildEnvironment({ FLEET_LANDING: folder }),
    detached: true,
    reject: false,
  });

  async function move(request: Move): Promise<MoveResult> {
    mkdirSync(folder);
    child.stdin.end(JSON.stringify(request));
    const deadline = setTimeout(() => child.kill("SIGKILL"), DEADLINE_MS);
    const { failed, stdout, stderr, shortMessage } = await child;
    clearTimeout(deadline);
    if (failed) {
      await recover(folder, generation);
      throw new Error(`The landing was interrupted: ${stderr || shortMessage}`);
    }
    rmSync(folder, { recursive: true, force: true });
    return JSON.parse(stdout);
  }
  return { commonFolder, move, dismiss: (): void => void child.stdin.end() };
}

/** Says what would stand in the way of a move, locking and changing nothing. */
export async function rehearseMove(move: Move, commonFolder: string, generation: number): Promise<MoveResult> {
  const folder = attemptFolder(commonFolder, generation);
  mkdirSync(folder);
  return moveTrunk(move, folder, { rehearse: true }).finally(() => rmSync(folder, { recursive: true, force: true }));
}
