import { existsSync, linkSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { ifAbsent } from "../../system/files.ts";
import { FENCE } from "../fence.ts";
import { git, gitCommand } from "../git.ts";
import { copyIndex } from "../index-file.ts";
import { checkoutsOf } from "../repository.ts";
import { attemptFiles, type Intent, type Move, type MoveResult } from "./intent.ts";
import { checkoutObstacle, rebaseObstacle } from "./obstacles.ts";

const LOCK_PATIENCE_MS = 3000;

/**
 * Moves trunk, and brings forward the checkout that has it. The order matters: with the ref moved first and the
 * files after, the user's next commit can undo the landing. Here their index and trunk are both locked until
 * files, index and ref all agree. `folder` is this attempt's own, in the repository's common git folder.
 * If this throws or is killed, `recover` puts things right.
 */
export async function moveTrunk(move: Move, folder: string, { rehearse }: { rehearse: boolean }): Promise<MoveResult> {
  const files = attemptFiles(folder);
  const checkout = await checkoutWithTrunk(move);
  writeFileSync(files.intent, JSON.stringify({ ...move, checkout } satisfies Intent));
  const rebasing = (): MoveResult | undefined => {
    const obstacle = rebaseObstacle(dirname(folder), move.trunk);
    return obstacle ? { obstacle } : undefined;
  };
  if (!checkout) return rehearse ? (rebasing() ?? { moved: true }) : inTransaction(move, async () => rebasing());

  const index = join(checkout.gitFolder, "index");
  const inspect = async (): Promise<MoveResult | undefined> => {
    const obstacle = await checkoutObstacle(move, checkout, copyIndex(index, files.index));
    return obstacle ? { obstacle } : rebasing();
  };
  const locked = { obstacle: `Another git command is holding ${index}.lock. The change lands once that is gone.` };
  if (rehearse) return existsSync(`${index}.lock`) ? locked : ((await inspect()) ?? { moved: true });

  if (!(await lockIndex(files.intent, `${index}.lock`))) return locked;
  const result = await inTransaction(move, async () => {
    const head = await git(checkout.path, ["symbolic-ref", "--quiet", "HEAD"], { allow: [1] });
    if (head !== `refs/heads/${move.trunk}`) return { stale: "The checkout has left trunk." };
    const refusal = await inspect();
    if (refusal) return refusal;
    writeFileSync(files.touched, "");
    await git(checkout.path, ["read-tree", "-m", "-u", move.old, move.new], { env: { GIT_INDEX_FILE: files.index } });
    renameSync(files.index, index);
    return undefined;
  });
  rmSync(`${index}.lock`);
  return result;
}

async function checkoutWithTrunk({ home, trunk }: Move): Promise<Intent["checkout"]> {
  const found = (await checkoutsOf(home)).find(({ branch }) => branch === `refs/heads/${trunk}`);
  if (!found) return undefined;
  // Where the git folder lies elsewhere, git lists that folder in place of the main checkout.
  const path = existsSync(join(found.path, ".git")) ? found.path : home;
  return { path, gitFolder: await git(path, ["rev-parse", "--absolute-git-dir"]) };
}

/** The lock is a hard link to the intent, which proves later whose it is. */
async function lockIndex(intent: string, lock: string): Promise<boolean> {
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; Date.now() < deadline; await sleep(2)) {
    if (ifAbsent(() => linkSync(intent, lock))) return true;
  }
  return false;
}

/** Locks trunk and the fence at their expected values, runs `whileLocked`, and commits unless that objects. */
async function inTransaction(move: Move, whileLocked: () => Promise<MoveResult | undefined>): Promise<MoveResult> {
  const [args, options] = gitCommand(move.home, ["update-ref", "-m", move.reason, "--stdin"]);
  const transaction = execa("git", args, { ...options, reject: false });
  transaction.stdin.write(
    `start\nupdate refs/heads/${move.trunk} ${move.new} ${move.old}\nverify ${FENCE} ${move.fence}\nprepare\n`,
  );
  const isPrepared = await new Promise<boolean>((resolve) => {
    let heard = "";
    transaction.stdout.on("data", (piece) => {
      heard += piece;
      if (heard.includes("prepare: ok")) resolve(true);
    });
    void transaction.then(() => resolve(false));
  });
  if (!isPrepared) return { stale: (await transaction).stderr };

  let objection: MoveResult | undefined;
  try {
    objection = await whileLocked();
    if (!objection) transaction.stdin.write("commit\n");
  } finally {
    transaction.stdin.end();
    await transaction;
  }
  const { failed, stderr } = await transaction;
  if (failed && !objection) throw new Error(`Trunk could not be moved: ${stderr}`);
  return objection ?? { moved: true };
}
