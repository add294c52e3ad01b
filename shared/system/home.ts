import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import { slug } from "../model/names.ts";
import type { Trust } from "../model/signature.ts";
import { ifPresent, readText, writeOnce } from "./files.ts";
import { Problem } from "./problem.ts";

export type Identity = "council" | "machine" | "observer";

/** One machine's whole share of a fleet. Its `fleet.json` is written once, at first start. */
export interface Home {
  path: string;
  v: number;
  fleet: string;
  machine: string;
  /** The Council's public key. */
  councilKey: string;
  passwords: Record<Identity, string>;
}

const FOLDERS = ["bus", "cache", "checks", "clones", "logs", "run", "units", "worktrees"] as const;

export function homePath(): string {
  const data = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  const path = resolve(process.env.FLEET_HOME || join(data, "fleetmesh"));
  return ifPresent(() => realpathSync(path)) ?? path;
}

/** The home, if a fleet was ever started in it. */
export function findHome(): Home | undefined {
  const path = homePath();
  const text = readText(join(path, "fleet.json"));
  if (text === undefined) return undefined;
  const home: Home = { ...JSON.parse(text), path };
  if (home.v !== 1) throw new Problem(`${path} was written by a newer fleetmesh. Upgrade fleetmesh to use it.`);
  return home;
}

export function openHome(): Home {
  return findHome() ?? createHome();
}

function createHome(): Home {
  const isNew = mkdirSync(homePath(), { recursive: true, mode: 0o700 }) !== undefined;
  // It may lie inside a repository, such as one of dotfiles, and its keys must not be committed there.
  if (isNew) writeOnce(join(homePath(), ".gitignore"), () => "*\n");
  for (const folder of FOLDERS) mkdirSync(join(homePath(), folder), { recursive: true, mode: 0o700 });
  const pem = { format: "pem", type: "pkcs8" } as const;
  const key = writeOnce(
    join(homePath(), "council.key"),
    () => `${generateKeyPairSync("ed25519").privateKey.export(pem)}`,
  );
  const record: Omit<Home, "path"> = {
    v: 1,
    fleet: randomUUID(),
    machine: slug(hostname().split(".")[0] ?? "", "local"),
    councilKey: `${createPublicKey(key).export({ format: "pem", type: "spki" })}`,
    passwords: { council: randomUUID(), machine: randomUUID(), observer: randomUUID() },
  };
  writeOnce(join(homePath(), "fleet.json"), () => JSON.stringify(record, null, 2));
  return openHome();
}

export function inHome(home: Home, folder: (typeof FOLDERS)[number], ...names: string[]): string {
  return join(home.path, folder, ...names);
}

export function cloneOf(home: Home, ship: string): string {
  return inHome(home, "clones", `${ship}.git`);
}

export function trustOf({ fleet, councilKey }: Home): Trust {
  return { fleet, councilKey: createPublicKey(councilKey) };
}

export function councilSigningKey(home: Home): KeyObject {
  const path = join(home.path, "council.key");
  const key = readText(path);
  if (!key) throw new Problem(`Only the Council can do that, and its key is not at ${path}.`);
  return createPrivateKey(key);
}
