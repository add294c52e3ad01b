import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { syncClone } from "../../shared/git/clone.ts";
import { addWorktree, removeWorktree } from "../../shared/git/worktree.ts";
import { nameOf } from "../../shared/model/names.ts";
import { isAtWork, type Posting, unitsOn } from "../../shared/model/state.ts";
import { short, withLog } from "../../shared/model/text.ts";
import { worktreeVariables } from "../../shared/system/environment.ts";
import { readEnd } from "../../shared/system/files.ts";
import { podTree, recordNotWork } from "../../shared/system/pod-tree.ts";
import { freePort } from "../../shared/system/ports.ts";
import { stopMarked, unitMark } from "../../shared/system/processes.ts";
import { makeRunnable } from "../../shared/system/runnable.ts";
import type { Service } from "../../shared/system/service.ts";
import { unitFiles } from "../../shared/system/unit-files.ts";

/** Ports of the worktrees being made, which no entry names yet. */
const promised = new Set<number>();

/** Gives a unit a fresh, runnable worktree of trunk. Until that is recorded it holds no work, and can be made anew. */
export async function prepare(service: Service, posting: Posting): Promise<void> {
  const { home, journal } = service;
  const taken = unitsOn(journal.fleet, home.machine).flatMap(({ workspace }) => workspace?.port ?? []);
  const port = await freePort("pod", { taken: [...taken, ...promised] });
  promised.add(port);
  try {
    const made = await journal.unless(
      () => !isAtWork(posting),
      service.stop,
      (abort) => makeWorktree(service, posting, port, abort),
    );
    if (!made) return;
    const from = { ...nameOf(posting.unit), from: "spawner" } as const;
    const { base, failure } = made;
    await journal.append(
      failure
        ? { ...from, kind: "failed", text: failure }
        : { ...from, kind: "prepared", base, port, text: `Its worktree is ready, at ${short(base)}.` },
    );
  } finally {
    promised.delete(port);
  }
}

async function makeWorktree(
  { home }: Service,
  posting: Posting,
  port: number,
  abort: AbortSignal,
): Promise<{ base: string; failure?: string }> {
  const {
    ship: { name, settings },
    line,
    unit,
  } = posting;
  const files = unitFiles(home, unit.id);
  const { clone, worktree, branch } = podTree(home, posting);
  if (existsSync(files.folder)) {
    await stopMarked(unitMark(files.folder));
    await removeWorktree(worktree);
  }
  mkdirSync(files.folder, { recursive: true, mode: 0o700 });
  writeFileSync(files.token, randomUUID(), { mode: 0o600 });
  writeFileSync(files.output, "");
  if (line.run) writeFileSync(files.command, line.run);

  const variables = worktreeVariables(home, name, files.folder, port);
  const source = await syncClone(clone, settings);
  const base = source.commit;
  await addWorktree(source, worktree, base, branch, { env: variables, abort });

  // The Captain only reads, so it need not wait for setup or be given secrets.
  const needs = line.kind === "plan" ? { ...settings, setup: null, copy: [] } : settings;
  const failure = await makeRunnable(needs, { cwd: worktree, variables, log: files.output, abort });
  if (failure) return { base, failure: withLog(`${failure}.`, readEnd(files.output).toString()) };
  // Attributes can make a file that was committed before them differ as soon as it is checked out.
  if (needs.setup || needs.copy.length > 0 || existsSync(join(worktree, ".gitattributes"))) {
    await recordNotWork(home, posting, needs);
  }
  // Setup's output matters only when it fails. From here the log is the pod's own.
  writeFileSync(files.output, "");
  return { base };
}
