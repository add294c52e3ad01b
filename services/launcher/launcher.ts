import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { addressOf, storeAddress } from "../../shared/bus/address.ts";
import { type Bus, closeBus, connectBus } from "../../shared/bus/connection.ts";
import { provision } from "../../shared/bus/provision.ts";
import { gitFault } from "../../shared/git/git.ts";
import { ifAbsent } from "../../shared/system/files.ts";
import { type Home, inHome } from "../../shared/system/home.ts";
import { isWanted, lastLauncher, type Managed, managedMark, spawnManaged } from "../../shared/system/launch.ts";
import { freePort } from "../../shared/system/ports.ts";
import { messageOf, Problem } from "../../shared/system/problem.ts";
import { carries, findMarked, stopMarked } from "../../shared/system/processes.ts";
import { programPath, SERVICES } from "../../shared/system/programs.ts";
import { wantedMultiplexer } from "../../shared/system/tmux.ts";
import { findServer } from "./server-binary.ts";
import { writeServerConfig } from "./server-config.ts";

const SERVER_PATIENCE_MS = 60_000;
/** A process inherited from an earlier launcher is no child of this one, so its death must be looked for. */
const ADOPTED_POLL_MS = 250;

/** Starts the bus and the five services, or adopts those that run already, and restarts whichever dies. */
export async function launch(home: Home, log: Logger, progress: (text: string) => void): Promise<void> {
  if (!takeTurn(home)) process.exit(0);
  const fault = await gitFault();
  if (fault) throw new Problem(fault);
  await wantedMultiplexer();

  const address = addressOf(home);
  if (address && "url" in address) {
    await checkBus(await connectBus(home, "machine"), home);
    storeAddress(home, address);
  } else {
    const server = await findServer(progress);
    const isRunning = findMarked(managedMark(home, "nats-server")).length > 0;
    const port = isRunning && address ? address.port : await freePort("bus", { preferred: address?.port });
    // Services that are still running know only the old port.
    if (address && port !== address.port) for (const name of SERVICES) await stopMarked(managedMark(home, name));
    storeAddress(home, { port });
    const running = new AbortController();
    void keepRunning(home, log, "nats-server", [server, "--config", writeServerConfig(home, port)], running.signal);
    await checkBus(await reachServer(home), home).catch(async (error: unknown) => {
      running.abort();
      await stopMarked(managedMark(home, "nats-server"));
      throw error;
    });
  }
  for (const name of SERVICES) void keepRunning(home, log, name, [process.execPath, programPath(name)]);
}

/** Makes this the home's one launcher, unless another is alive. Of two that try at once, one gets the next turn. */
function takeTurn(home: Home): boolean {
  const { turn, pid } = lastLauncher(home);
  const link = (number: number): string => inHome(home, "run", `launcher.${number}`);
  if (pid || !ifAbsent(() => symlinkSync(String(process.pid), link(turn + 1)))) return false;
  rmSync(link(turn - 1), { force: true });
  return lastLauncher(home).pid === process.pid;
}

async function reachServer(home: Home): Promise<Bus> {
  for (const deadline = performance.now() + SERVER_PATIENCE_MS; ; await sleep(10)) {
    try {
      return await connectBus(home, "machine");
    } catch (error) {
      if (performance.now() > deadline) {
        throw new Problem(`${messageOf(error)} See ${inHome(home, "logs", "nats-server.log")}.`);
      }
    }
  }
}

function checkBus(bus: Bus, home: Home): Promise<void> {
  return provision(bus, home).finally(() => closeBus(bus));
}

async function keepRunning(home: Home, log: Logger, name: Managed, argv: string[], until?: AbortSignal): Promise<void> {
  const mark = managedMark(home, name);
  let quickDeaths = 0;
  while (isWanted(home) && !until?.aborted) {
    const began = performance.now();
    const [adopted] = findMarked(mark);
    if (adopted) {
      log.info({ service: name, servicePid: adopted }, "adopted");
      while (carries(adopted, mark)) await sleep(ADOPTED_POLL_MS);
    } else {
      const child = spawnManaged(home, name, argv);
      log.info({ service: name, servicePid: child.pid }, "started");
      const [status, signal] = await once(child, "exit").catch((error: unknown) => [messageOf(error)]);
      log.warn({ service: name, status, signal }, "ended");
    }
    quickDeaths = performance.now() - began < 2000 ? quickDeaths + 1 : 0;
    if (quickDeaths > 1) await sleep(Math.min(10_000, 25 * 2 ** quickDeaths));
  }
}
