import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, type Server } from "node:net";
import type { Home } from "./home.ts";
import { Problem } from "./problem.ts";

/** Relative to `FLEET_HOME`, because a socket's whole path may be only about 100 bytes. */
export function socketOf(service: "pod-supervisor" | "spawner"): string {
  return `run/${service}.sock`;
}

/** These two hold no lease, and a second would work on the same worktrees. Whoever has the socket is the one. */
export async function listenAsSole(home: Home, service: "pod-supervisor" | "spawner", server: Server): Promise<void> {
  process.chdir(home.path);
  const probe = connect(socketOf(service));
  const isTaken = await once(probe, "connect").then(
    () => true,
    () => false,
  );
  probe.destroy();
  if (isTaken) throw new Problem(`A ${service} is already running in ${home.path}.`);
  rmSync(socketOf(service), { force: true });
  await once(server.listen(socketOf(service)), "listening");
}
