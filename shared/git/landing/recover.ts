import { existsSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ancestorsOf, ifPresent, readText } from "../../system/files.ts";
import { findMarked, type Mark, stopMarked } from "../../system/processes.ts";
import { FENCE } from "../fence.ts";
import { differences, git, setIndex } from "../git.ts";
import { copyIndex } from "../index-file.ts";
import { readTrunk } from "../repository.ts";
import { ATTEMPT_PREFIX, attemptFiles, attemptFolder, type Intent } from "./intent.ts";

function attemptMark(folder: string): Mark {
  return `FLEET_LANDING=${folder}`;
}

/** Cleans up after the attempts of this and earlier generations. A stale holder never touches its successor's. */
export async function recoverAll(commonFolder: string, generation: number): Promise<void> {
  for (const name of readdirSync(commonFolder)) {
    const isEarlier =
      name.startsWith(ATTEMPT_PREFIX) && Number.parseInt(name.slice(ATTEMPT_PREFIX.length), 10) <= generation;
    if (isEarlier) await recover(join(commonFolder, name), generation);
  }
}

/** Makes sure that an attempt's process is gone, clears its locks, and makes the checkout agree with trunk. */
export async function recover(attempt: string, generation: number): Promise<void> {
  // One that lost only its parent is about to finish by itself.
  for (let waits = 0; waits < 50 && findMarked(attemptMark(attempt)).length > 0; waits++) await sleep(20);
  await stopMarked(attemptMark(attempt), 0);

  // Its own coordinator and that one's successor may both be here. Whoever renames the folder does the work.
  const folder = attemptFolder(dirname(attempt), generation);
  ifPresent(() => renameSync(attempt, folder));
  const files = attemptFiles(folder);
  const text = readText(files.intent);
  if (text) {
    const intent: Intent = JSON.parse(text);
    await clearRefLocks(dirname(folder), intent, statSync(files.intent).mtimeMs);
    const lock = intent.checkout && join(intent.checkout.gitFolder, "index.lock");
    if (lock && intent.checkout && ifPresent(() => statSync(lock).ino) === statSync(files.intent).ino) {
      if (existsSync(files.touched)) await repairCheckout(intent, intent.checkout, files.index);
      rmSync(lock);
    }
  }
  rmSync(folder, { recursive: true, force: true });
}

/** A lock is the attempt's if it came after the intent, names no other commit, and is not let go within a moment. */
async function clearRefLocks(commonFolder: string, intent: Intent, since: number): Promise<void> {
  const refs = [`refs/heads/${intent.trunk}`, FENCE, "HEAD"].map((ref) => join(commonFolder, ref));
  const locks = [...refs, join(intent.checkout?.gitFolder ?? commonFolder, "HEAD")].map((ref) => `${ref}.lock`);
  const madeAt = (lock: string): number => ifPresent(() => statSync(lock).mtimeMs) ?? 0;
  const suspects = locks
    .filter((lock) => madeAt(lock) >= since && ["", intent.new].includes(readText(lock)?.trim() ?? "gone"))
    .map((lock) => ({ lock, at: madeAt(lock) }));
  if (suspects.length > 0) await sleep(250);
  for (const { lock, at } of suspects) if (madeAt(lock) === at) rmSync(lock);
}

/**
 * Sets each path of the landing to trunk's version, whichever side trunk is on, but only where the file is
 * missing or still the other side's. Anything else is an edit that the user has made since.
 */
async function repairCheckout(
  intent: Intent,
  { path, gitFolder }: Required<Intent>["checkout"],
  spare: string,
): Promise<void> {
  const trunk = await readTrunk(intent.home, intent.trunk);
  const changes = await differences(path, [
    "diff-tree",
    trunk === intent.new ? intent.old : intent.new,
    trunk === intent.new ? intent.new : intent.old,
  ]);
  rmSync(`${spare}.lock`, { force: true });
  const index = copyIndex(join(gitFolder, "index"), spare);
  const refresh = (): Promise<string> =>
    git(path, ["update-index", "-q", "--ignore-submodules", "--refresh"], { ...index, allow: [1] });

  await setIndex(path, changes, "before", index);
  await refresh();
  const differing = new Set((await differences(path, ["diff-files"], index)).map((file) => file.path));
  const stale = changes.filter(
    (change) => change.status !== "A" && !differing.has(change.path) && !change.before.startsWith("160000"),
  );
  for (const change of stale) removeFile(path, change.path);

  await setIndex(path, changes, "after", index);
  const input = changes
    .filter(({ status }) => status !== "D")
    .map((change) => `${change.path}\0`)
    .join("");
  await git(path, ["checkout-index", "--quiet", "-z", "--stdin"], { ...index, input, allow: [1] });
  await refresh();
  renameSync(spare, join(gitFolder, "index"));
}

/** Removes a file, and the folders that this leaves empty. */
function removeFile(checkout: string, path: string): void {
  rmSync(join(checkout, path), { force: true });
  for (const folder of ancestorsOf(path).reverse()) {
    if (ifPresent(() => readdirSync(join(checkout, folder)).length) === 0) rmdirSync(join(checkout, folder));
  }
}
