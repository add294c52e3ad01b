import { rmSync } from "node:fs";
import { execa } from "execa";
import { childEnvironment } from "../../system/environment.ts";
import { programPath } from "../../system/programs.ts";
import { attemptFolder, type Move, type MoveResult } from "./intent.ts";
import { moveTrunk } from "./move.ts";
import { recover } from "./recover.ts";

const DEADLINE_MS = 120_000;

/**
 * Moves trunk in a short-lived child with a deadline. The move holds the user's locks, and a coordinator
 * that was paused or killed must not go on holding them.
 */
export async function attemptMove(move: Move, commonFolder: string, generation: number): Promise<MoveResult> {
  const folder = attemptFolder(commonFolder, generation);
  const { failed, stdout, stderr, shortMessage } = await execa(process.execPath, [programPath("land"), folder], {
    input: JSON.stringify(move),
    env: childEnvironment({ FLEET_LANDING: folder }),
    extendEnv: false,
    detached: true,
    timeout: DEADLINE_MS,
    killSignal: "SIGKILL",
    reject: false,
  });
  if (failed) {
    await recover(folder, generation);
    throw new Error(`The landing was interrupted: ${stderr || shortMessage}`);
  }
  rmSync(folder, { recursive: true, force: true });
  return JSON.parse(stdout);
}

/** Says what would stand in the way of a move, locking and changing nothing. */
export async function rehearseMove(move: Move, commonFolder: string, generation: number): Promise<MoveResult> {
  const folder = attemptFolder(commonFolder, generation);
  return moveTrunk(move, folder, { rehearse: true }).finally(() => rmSync(folder, { recursive: true, force: true }));
}
