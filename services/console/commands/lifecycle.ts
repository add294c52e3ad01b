import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { addressOf, urlFor } from "../../../shared/bus/address.ts";
import { call } from "../../../shared/bus/requests.ts";
import { readNumber } from "../../../shared/system/files.ts";
import { findHome, type Home, inHome, openHome } from "../../../shared/system/home.ts";
import { managedMark, wantedFile } from "../../../shared/system/launch.ts";
import { invalid, Problem } from "../../../shared/system/problem.ts";
import { findMarked, stopMarked, unitMark } from "../../../shared/system/processes.ts";
import { programPath, SERVICES } from "../../../shared/system/programs.ts";
import { unitFiles } from "../../../shared/system/unit-files.ts";
import { Council } from "../council.ts";
import { present } from "../output.ts";
import { startFleet } from "../startup.ts";

const GRACE_MS = 5000;

export async function up(): Promise<void> {
  const home = openHome();
  const services = await call(await startFleet(home), "services", {});
  present({ home: home.path, services }, `The fleet is up, in ${home.path}.`);
}

export async function down(): Promise<void> {
  const home = findHome();
  const wasUp = home !== undefined && findMarked(managedMark(home)).length > 0;
  if (home) await stopFleet(home);
  present(
    { stopped: wasUp },
    wasUp ? "The fleet is down. `fleet up` resumes its missions." : "The fleet is not running.",
  );
}

/** Works from what is really running, so it needs no launcher and no bus. */
async function stopFleet(home: Home): Promise<void> {
  rmSync(wantedFile(home), { force: true });
  await stopMarked(managedMark(home, "launcher"), GRACE_MS);
  await Promise.all(SERVICES.map((name) => stopMarked(managedMark(home, name), GRACE_MS)));

  for (const id of readdirSync(inHome(home, "units"))) {
    const { pid, exit, stopped } = unitFiles(home, id);
    if (readNumber(pid) && readNumber(exit) === undefined) writeFileSync(stopped, "");
  }
  const { tmux } = await import("../../../shared/system/tmux.ts");
  await Promise.all([
    stopMarked(managedMark(home), GRACE_MS),
    ...(["units", "checks"] as const).map((folder) => stopMarked(unitMark(`${inHome(home, folder)}/`))),
  ]);
  await tmux(home, ["kill-server"]);
}

export async function serve(name: string): Promise<void> {
  const service = SERVICES.find((each) => each === name);
  if (!service) throw invalid(`There is no service named ${name}. They are ${SERVICES.join(", ")}.`);
  process.removeAllListeners("uncaughtException"); // A service logs its own.
  createRequire(import.meta.filename)(programPath(service));
  await new Promise(() => {}); // It runs until a signal ends it.
}

export async function bus(): Promise<void> {
  const { home } = await Council.convene();
  const address = addressOf(home);
  if (!address) throw new Problem("The fleet has no bus.");
  const url = urlFor(home, address, "observer");
  // An existing server's credentials can write, so they are not handed out as a way to watch.
  if ("url" in address) Object.assign(url, { username: "", password: "" });
  const note =
    "url" in address
      ? "Add the credentials of a read-only user of your server."
      : "This user can read every channel and write to none.";
  present(
    { url: url.href },
    `nats --server ${url.href} sub 'fleet.>'\n\n${note} One mission is fleet.SHIP.*.MISSION.>`,
  );
}
