import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync } from "node:fs";
import { readNumber } from "./files.ts";
import { type Home, inHome } from "./home.ts";
import { carries, type Mark } from "./processes.ts";
import { programPath, type ServiceName } from "./programs.ts";

export type Managed = ServiceName | "launcher" | "nats-server";

/** What the launcher tells whoever started it. */
export type LaunchNews = { progress: string } | { problem: string; status: number };

/** With no name, the mark of every process that this home manages. No other home's path has the `//`. */
export function managedMark(home: Home, name: Managed | "" = ""): Mark {
  return `FLEET_SERVICE=${serviceLabel(home, name)}`;
}

function serviceLabel(home: Home, name: string): string {
  return `${home.path}//${name}`;
}

/** Starts a process that outlives its parent and logs to the home. */
export function spawnManaged(home: Home, name: Managed, [program = "", ...args]: string[], ipc = false): ChildProcess {
  const log = openSync(inHome(home, "logs", `${name}.log`), "a", 0o600);
  const env = { ...process.env, FLEET_HOME: home.path, FLEET_SERVICE: serviceLabel(home, name) };
  const child = spawn(program, args, {
    cwd: home.path,
    env,
    detached: true,
    stdio: ["ignore", log, log, ipc ? "ipc" : "ignore"],
  });
  closeSync(log);
  return child;
}

export function spawnLauncher(home: Home, ipc: boolean): ChildProcess {
  return spawnManaged(home, "launcher", [process.execPath, programPath("launcher")], ipc);
}

/** This file exists from `fleet up` to `fleet down`. */
export function wantedFile(home: Home): string {
  return inHome(home, "run", "wanted");
}

export function isWanted(home: Home): boolean {
  return existsSync(wantedFile(home));
}

/** Launchers take turns by creating the link `run/launcher.N` to their pid, for the next N. */
export function lastLauncher(home: Home): { turn: number; pid?: number } {
  const turns = readdirSync(inHome(home, "run")).map((name) => Number(/^launcher\.(\d+)$/.exec(name)?.[1] ?? 0));
  const turn = Math.max(0, ...turns);
  const pid = readNumber(inHome(home, "run", `launcher.${turn}`));
  return { turn, pid: pid && carries(pid, managedMark(home, "launcher")) ? pid : undefined };
}
