import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { childEnvironment } from "./environment.ts";
import { signal, stopMarked, unitMark } from "./processes.ts";

export interface ShellRun {
  cwd: string;
  /** `FLEET_UNIT` among them marks its processes. */
  variables: Record<string, string>;
  /** The file that its output is added to. */
  log: string;
  timeoutSeconds: number;
  abort: AbortSignal;
}

/** Runs a ship's setup or check to its end, leaving no process behind. Returns how it failed, if it did. */
export async function runShell(command: string, run: ShellRun): Promise<string | undefined> {
  run.abort.throwIfAborted();
  // The log is handed over as a file: a pipe would stay open for as long as a background child lives.
  const log = openSync(run.log, "a", 0o600);
  const env = childEnvironment(run.variables);
  const child = spawn("sh", ["-c", command], { cwd: run.cwd, env, stdio: ["ignore", log, log], detached: true });
  closeSync(log);

  const end = (): unknown => child.pid && signal(-child.pid, "SIGKILL");
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    end();
  }, run.timeoutSeconds * 1000);
  try {
    const [status, killedBy] = await once(child, "exit", { signal: run.abort });
    if (timedOut) return `ran past the ship's timeout of ${run.timeoutSeconds} s`;
    return status === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with status ${status}`;
  } finally {
    clearTimeout(timer);
    end();
    await stopMarked(unitMark(run.variables.FLEET_UNIT ?? run.cwd));
  }
}
