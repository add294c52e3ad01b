import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { addressOf, storedAddress } from "../../shared/bus/address.ts";
import { type Bus, closeBus, connectBus } from "../../shared/bus/connection.ts";
import { call, Unanswered } from "../../shared/bus/requests.ts";
import type { Replies } from "../../shared/model/calls.ts";
import { type Home, inHome } from "../../shared/system/home.ts";
import { isWanted, type LaunchNews, lastLauncher, spawnLauncher, wantedFile } from "../../shared/system/launch.ts";
import { Problem } from "../../shared/system/problem.ts";
import { missingFrom } from "../../shared/system/programs.ts";
import { printError } from "./output.ts";

const PATIENCE_MS = 60_000;

/** A connection to the running fleet, which is started if it is not. */
export async function reachFleet(home: Home): Promise<Bus> {
  const address = addressOf(home);
  if (address && lastLauncher(home).pid) {
    const bus = await connectBus(home, "council").catch(() => undefined);
    if (bus) return bus;
  } else if (address && "url" in address) {
    // The services may be running under systemd or in containers, with no launcher.
    const bus = await connectBus(home, "council");
    if (await missingServices(bus).then((missing) => !missing.includes("operator"))) return bus;
    await closeBus(bus);
  }
  return startFleet(home);
}

/** Starts the launcher unless one runs, and resolves when all five services answer. */
export async function startFleet(home: Home): Promise<Bus> {
  const wasWanted = isWanted(home);
  writeFileSync(wantedFile(home), "");
  let deadline = performance.now() + PATIENCE_MS;
  let problem: Problem | undefined;
  let isStarting = false;
  let bus: Bus | undefined;
  let missing: string[] = ["nats-server"];

  while (performance.now() < deadline) {
    if (problem && !wasWanted) rmSync(wantedFile(home), { force: true });
    if (problem) throw problem;
    const isLaunched = lastLauncher(home).pid !== undefined;
    if (!isLaunched && !isStarting) {
      isStarting = true;
      spawnLauncher(home, true)
        .on("message", (news: LaunchNews) => {
          if ("problem" in news) problem = new Problem(news.problem, news.status);
          else printError(news.progress);
          deadline += 10 * PATIENCE_MS; // A download may be slow, and has its own limit.
        })
        .on("close", () => {
          isStarting = false;
        });
    }
    if (isLaunched && storedAddress(home)) bus ??= await connectBus(home, "council").catch(() => undefined);
    if (bus) missing = await missingServices(bus);
    if (bus && missing.length === 0) return bus;
    await sleep(20);
  }
  throw new Problem(
    `The fleet did not start: no answer from ${missing.join(", ")}. Its logs are in ${inHome(home, "logs")}.`,
  );
}

export async function missingServices(bus: Bus): Promise<string[]> {
  const services = await call(bus, "services", {}, { patienceMs: 0 }).catch((error: unknown) => {
    if (error instanceof Unanswered) return [];
    throw error;
  });
  return missingFrom(services);
}

/** The supervisor has to run the harness to answer, which can be slow. */
export function probeHarness(bus: Bus): Promise<Replies["harness"]> {
  return call(bus, "harness", {}, { silenceMs: 25_000 });
}
