import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { childEnvironment } from "./environment.ts";
import { signal, stopMarked, unitMark } from "./processes.ts";

export interface Job {
  cwd: string;
  /** `FLEET_UNIT` among them marks its processes. */
  variables: Record<string, string>;
  /** The file that its output is added to. */
  log: string;
  timeoutSeconds: number;
  abort: AbortSignal;
}

/** Runs a ship's setup or check to its end, leaving no process behind. Returns how it failed, if it did. */
export async function runShell(command: string, job: Job): Promise<string | undefined> {
  job.abort.throwIfAborted();
  // The log is handed over as a file: a pipe would stay open for as long as a background child lives.
  const log = openSync(job.log, "a", 0o600);
  const env = childEnvironment(job.variables);
  const child = spawn("sh", ["-c", command], { cwd: job.cwd, env, stdio: ["ignore", log, log], detached: true });
  closeSync(log);

  const end = (): unknown => child.pid && signal(-child.pid, "SIGKILL");
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    end();
  }, job.timeoutSeconds * 1000);
  try {
    const [status, killedBy] = await once(child, "exit", { signal: job.abort });
    if (timedOut) return `ran past the ship's timeout of ${job.timeoutSeconds} s`;
    return status === 0 ? undefined : killedBy ? `was killed by ${killedBy}` : `exited with status ${status}`;
  } finally {
    clearTimeout(timer);
    end();
    await stopMarked(unitMark(job.variables.FLEET_UNIT ?? job.cwd));
  }
}
