import { BEAT_MS, LEASE_MS, onBeat, type Presence } from "../../shared/bus/presence.ts";
import type { ServiceView } from "../../shared/model/views/types.ts";
import { isWanted, lastLauncher, managedMark, spawnLauncher } from "../../shared/system/launch.ts";
import { carries, findMarked, signal } from "../../shared/system/processes.ts";
import type { Service } from "../../shared/system/service.ts";

/** Keeps track of which processes are up, and returns the way to list them. */
export function keepRoster({ home, bus, log, stop }: Service): () => ServiceView[] {
  const heard = new Map<string, { sender: Presence; at: number }>();
  onBeat(bus, "*", (sender) => heard.set(sender.holder, { sender, at: performance.now() }));

  // The launcher restarts everything else, so the operator that it started restarts the launcher.
  if (carries(process.pid, managedMark(home, "operator"))) {
    setInterval(() => {
      if (stop.aborted || !isWanted(home) || lastLauncher(home).pid) return;
      log.warn("the launcher is gone; starting another");
      spawnLauncher(home, false);
    }, BEAT_MS);
  }

  const serverMark = managedMark(home, "nats-server");
  let server: number | undefined;
  return () => {
    for (const [holder, { sender, at }] of heard) {
      const hasDied = sender.machine === home.machine && !signal(sender.pid, 0);
      if (hasDied || performance.now() - at > LEASE_MS) heard.delete(holder);
    }
    if (!server || !carries(server, serverMark)) [server] = findMarked(serverMark);
    const local = Object.entries({ launcher: lastLauncher(home).pid, "nats-server": server });
    return [
      ...local.flatMap(([name, pid]) => (pid ? { name, machine: home.machine, pid } : [])),
      ...[...heard.values()]
        .map(({ sender: { name, machine, pid } }) => ({ name, machine, pid }))
        .sort((one, other) => one.name.localeCompare(other.name)),
    ];
  };
}
