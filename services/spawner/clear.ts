import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { putBlob } from "../../shared/bus/blobs.ts";
import { preserve } from "../../shared/git/preserve.ts";
import { removeWorktree } from "../../shared/git/worktree.ts";
import { formatTarget, nameOf } from "../../shared/model/names.ts";
import { findUnit, type Posting } from "../../shared/model/state.ts";
import { count } from "../../shared/model/text.ts";
import { readEnd, readText, writeOnce } from "../../shared/system/files.ts";
import { inHome } from "../../shared/system/home.ts";
import { podTree } from "../../shared/system/pod-tree.ts";
import { stopMarked, unitMark } from "../../shared/system/processes.ts";
import type { Service } from "../../shared/system/service.ts";
import { unitFiles } from "../../shared/system/unit-files.ts";

/** Puts a retired unit away, in the one order that loses nothing: stop its processes, save its work, then remove. */
export async function clear({ home, bus, journal }: Service, posting: Posting): Promise<void> {
  const { unit } = posting;
  const files = unitFiles(home, unit.id);
  const pod = podTree(home, posting);
  await stopMarked(unitMark(files.folder));

  // The record keeps a second pass from saving a half-removed worktree over the whole one.
  mkdirSync(files.folder, { recursive: true });
  const saved = readText(files.saved) ?? String(unit.workspace ? await preserve(pod) : 0);
  const preserved = Number(writeOnce(files.saved, () => saved));
  await removeWorktree(pod.worktree);

  const log = readEnd(files.output);
  const output = log.length > 0 ? await putBlob(bus, log) : undefined;
  const restore = ` Work that trunk lacks is on ${count(preserved, "ref")}: fleet restore ${formatTarget(unit)}`;
  const text = `Its worktree is gone.${preserved > 0 ? restore : ""}`;
  const refusal = await journal.append({ ...nameOf(unit), from: "spawner", kind: "cleared", preserved, output, text });
  if (!refusal) rmSync(files.folder, { recursive: true, force: true });
}

/** Removes the folders of units that were cleared just before a spawner died. */
export function sweepUnitFolders({ home, journal }: Service): void {
  for (const id of readdirSync(inHome(home, "units"))) {
    const { folder, saved } = unitFiles(home, id);
    if (existsSync(saved) && !findUnit(journal.fleet, id)) rmSync(folder, { recursive: true, force: true });
  }
}
