import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * A mark is one entry of a process's environment, `NAME=value`; ending in `/`, it stands for every value
 * under that folder. Children inherit it, even daemons, and a stranger who is given a dead process's id
 * does not. So the fleet finds and ends processes by mark, never by name or by a remembered id.
 */
export type Mark = `${string}=${string}`;

export function unitMark(folder: string): Mark {
  return `FLEET_UNIT=${folder}`;
}

export function carries(pid: number, mark: Mark): boolean {
  return findMarked(mark, pid).length > 0;
}

export function findMarked(mark: Mark, only?: number): number[] {
  const whole = (separator: string): string => (mark.endsWith("/") ? mark : `${mark}${separator}`);
  if (process.platform === "linux") {
    const pids = only ? [only] : readdirSync("/proc").map(Number).filter(Boolean);
    return pids.filter((pid) => environmentOf(pid)?.includes(whole("\0")));
  }
  const selection = only ? ["-p", String(only)] : ["-ax"];
  const { stdout } = spawnSync("ps", [...selection, "-Eww", "-o", "pid=,command="], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const rows = stdout.split("\n").filter((row) => `${row} `.includes(whole(" ")));
  return rows.map((row) => Number.parseInt(row, 10));
}

/** Asks the marked processes to end, and after `graceMs` makes them. Resolves when none is left. */
export async function stopMarked(mark: Mark, graceMs = 2000): Promise<void> {
  const deadline = performance.now() + graceMs;
  const asked = new Set<number>();
  const leaders = new Set<number>();
  for (;;) {
    const pids = findMarked(mark).filter((pid) => pid !== process.pid);
    // A child that emptied its environment is still in its leader's group, whose id is not reused while it lives.
    for (const leader of leaders) if (!signal(-leader, pids.length > 0 ? 0 : "SIGKILL")) leaders.delete(leader);
    if (pids.length === 0) return;
    if (performance.now() > deadline + 10_000) throw new Error(`Process ${pids.join(", ")} does not end.`);
    for (const pid of pids) {
      const isOverdue = performance.now() > deadline;
      if (asked.has(pid) && !isOverdue) continue;
      asked.add(pid);
      const name = isOverdue ? "SIGKILL" : "SIGTERM";
      if (signal(-pid, name)) leaders.add(pid);
      else signal(pid, name);
    }
    await sleep(10);
  }
}

/** Sends a signal, and says whether there was anyone to get it. A negative id names a process group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

function environmentOf(pid: number): Buffer | undefined {
  try {
    return readFileSync(`/proc/${pid}/environ`);
  } catch {
    return undefined; // It has ended, or is another user's.
  }
}
