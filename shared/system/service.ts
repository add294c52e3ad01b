import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { type Bus, connectBus } from "../bus/connection.ts";
import { Journal } from "../bus/journal.ts";
import { announce, type Presence } from "../bus/presence.ts";
import { provision } from "../bus/provision.ts";
import { loadSnapshot } from "../bus/snapshot.ts";
import { type Home, openHome, trustOf } from "./home.ts";
import { createLog } from "./log.ts";
import { Problem } from "./problem.ts";
import type { ServiceName } from "./programs.ts";

/** The collaborators that every service is handed. */
export interface Service {
  home: Home;
  bus: Bus;
  journal: Journal;
  log: Logger;
  self: Presence;
  /** Aborts when the service is asked to end. */
  stop: AbortSignal;
}

/** Sets the service going. What it returns is awaited before the process ends. */
export type Start = (service: Service) => Promise<(() => unknown) | undefined>;

/** Connects, folds the stream up to now, starts the service, and runs until a signal or an uncaught error. */
export async function runService(name: ServiceName, start: Start): Promise<void> {
  const log = createLog(name);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let finish: (() => unknown) | undefined;

  process.on("uncaughtException", (error) => {
    log.fatal(error instanceof Problem ? {} : { err: error }, error.message);
    process.exit(1);
  });
  const end = async (): Promise<void> => {
    if (stopping.signal.aborted) return;
    stopping.abort();
    setTimeout(() => process.exit(0), 3000);
    await finish?.();
    log.info("stopped");
    process.exit(0);
  };
  process.on("SIGTERM", end).on("SIGINT", end);

  const home = openHome();
  const bus = await connectBus(home, name === "operator" ? "council" : "machine", { persist: true });
  await provision(bus, home);
  const journal = new Journal(bus, trustOf(home), { log, from: await loadSnapshot(bus, home) });
  await journal.follow();
  const self: Presence = { v: 1, name, machine: home.machine, pid: process.pid, holder: randomUUID() };
  finish = await start({ home, bus, journal, log, self, stop: stopping.signal });
  announce(bus, self);
  log.info({ sequence: journal.fleet.sequence }, "ready");
}
