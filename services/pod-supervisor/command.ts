import { existsSync, watch } from "node:fs";
import { LIMITS } from "../../shared/model/limits.ts";
import type { Line } from "../../shared/model/state.ts";
import { clip, firstLine, withLog } from "../../shared/model/text.ts";
import { readEnd, readNumber } from "../../shared/system/files.ts";
import { messageOf } from "../../shared/system/problem.ts";
import { carries, unitMark } from "../../shared/system/processes.ts";
import type { UnitFiles } from "../../shared/system/unit-files.ts";
import type { Pod } from "./pod.ts";

/** A command that is killed along with its wrapper leaves no sign, so its process is looked at now and then. */
const LIVENESS_MS = 2000;

const MESSAGE_HINT = " (If its message is the trouble, give the line a brief to use as one.)";

type End = { status: number } | { interrupted: "stopped" | "crashed" };

/** Waits for a command pod to end, whoever started it and whenever, and reports how it did. */
export async function watchCommand(pod: Pod): Promise<void> {
  const { service, files, line } = pod;
  const end = await service.journal.unless(
    () => !pod.isAtWork,
    service.stop,
    (abort) => waitForEnd(files, abort),
  );
  if (!end) return;
  await pod.stopProcesses();

  const output = (): string => readEnd(files.output).toString();
  if ("interrupted" in end) {
    const crashed = end.interrupted === "crashed";
    await pod.record({
      kind: "interrupted",
      crashed,
      text: crashed ? "Its process vanished." : "The fleet was stopped while it ran.",
    });
  } else if (end.status !== 0) {
    await pod.record({ kind: "failed", text: withLog(`Its command exited with status ${end.status}.`, output()) });
  } else {
    const summary = line.kind === "scout" ? output().trimEnd().slice(-LIMITS.textBytes) : commitMessage(line);
    await pod.report(summary).catch((error: unknown) =>
      pod.record({
        kind: "failed",
        text: `Its work could not be committed.${!line.brief && messageOf(error).startsWith("git commit") ? MESSAGE_HINT : ""} ${messageOf(error)}`,
      }),
    );
  }
}

/** A brief beside a command is its commit message. */
function commitMessage({ id, brief, run = "" }: Line): string {
  return clip(brief?.trim() ?? `${id}: ${firstLine(run, 60)}`, LIMITS.textBytes);
}

function waitForEnd(files: UnitFiles, abort: AbortSignal): Promise<End | undefined> {
  return new Promise((resolve, reject) => {
    const finish = (end?: End): void => {
      clearInterval(timer);
      watcher.close();
      resolve(end);
    };
    const look = (): void => {
      const end = endOf(files);
      if (end) finish(end);
    };
    const watcher = watch(files.folder, (_event, name) => name !== "output.log" && look()).on("error", reject);
    const timer = setInterval(look, LIVENESS_MS);
    abort.addEventListener("abort", () => finish());
    look();
  });
}

function endOf(files: UnitFiles): End | undefined {
  const pid = readNumber(files.pid);
  if (!pid) return undefined;
  // Liveness is read first: a process writes its status before it ends.
  const isAlive = carries(pid, unitMark(files.folder));
  if (existsSync(files.stopped)) return { interrupted: "stopped" };
  const status = readNumber(files.exit);
  return status === undefined ? (isAlive ? undefined : { interrupted: "crashed" }) : { status };
}
