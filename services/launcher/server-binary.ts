import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { versionFault } from "../../shared/bus/version.ts";
import { cacheFolder } from "../../shared/system/cache-folder.ts";
import { messageOf, Problem } from "../../shared/system/problem.ts";
import { fromDebian, isDebian } from "./server-from-debian.ts";
import { fromRelease } from "./server-from-release.ts";

/** A nats-server that is new enough: the one named, else one on PATH, else the cached one, else one fetched now. */
export async function findServer(progress: (text: string) => void): Promise<string> {
  const named = process.env.FLEET_NATS_SERVER;
  if (named) {
    const fault = await faultOf(named);
    if (fault) {
      throw new Problem(`FLEET_NATS_SERVER (${named}) ${fault}. Name another, or unset it and the fleet gets its own.`);
    }
    return named;
  }
  const onPath = await faultOf("nats-server");
  if (!onPath) return "nats-server";
  const cache = cacheFolder();
  const cached = join(cache, "nats-server");
  if (!(await faultOf(cached))) return cached;

  if (onPath !== UNUSABLE) progress(`The one on PATH ${onPath}.`);
  const sources = [
    ...(isDebian() ? [{ name: "this machine's Debian mirror", get: fromDebian }] : []),
    { name: "its official release", get: fromRelease },
  ];
  const failures: string[] = [];
  for (const { name, get } of sources) {
    progress(`Getting nats-server from ${name}, once, into ${cache}.`);
    try {
      await install(get, cache, cached);
      return cached;
    } catch (error) {
      failures.push(`From ${name}: ${messageOf(error)}`);
    }
  }
  throw new Problem(
    `Could not get nats-server. Install 2.12 or later on PATH, or name it in FLEET_NATS_SERVER.\n${failures.join("\n")}`,
  );
}

const UNUSABLE = "does not run as a nats-server";

async function faultOf(program: string): Promise<string | undefined> {
  const { stdout } = await execa(program, ["-v"], { reject: false, stdin: "ignore", timeout: 10_000 });
  const version = /v(\d+\.\d+\.\S+)/.exec(stdout ?? "")?.[1];
  return version ? versionFault(version) : UNUSABLE;
}

/** Only a binary that runs and is new enough reaches the cache, and it arrives whole. */
async function install(get: (folder: string) => Promise<string>, cache: string, destination: string): Promise<void> {
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(cache, "download-"));
  try {
    const binary = await get(folder);
    chmodSync(binary, 0o755);
    const fault = await faultOf(binary);
    if (fault) throw new Error(`what came ${fault}.`);
    renameSync(binary, destination);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
