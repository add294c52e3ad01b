import { answer } from "../../shared/bus/requests.ts";
import { requests } from "../../shared/model/calls.ts";
import { RETRIES } from "../../shared/model/limits.ts";
import { findUnit, isAtWork, lineOf, unitsOn } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import { messageOf } from "../../shared/system/problem.ts";
import { Reconciler } from "../../shared/system/reconciler.ts";
import type { Service } from "../../shared/system/service.ts";
import { driveAgent } from "./agent.ts";
import { watchCommand } from "./command.ts";
import type { Harness } from "./harnesses/harness.ts";
import { Pod } from "./pod.ts";
import { serveTools } from "./tool-server.ts";

/** Drives every unit on this machine from the moment that its worktree is ready until it reports. */
export async function runSupervisor(service: Service, harness: Harness): Promise<undefined> {
  const { home, bus, journal, log } = service;

  const loop = new Reconciler<string>(
    async (id, failures) => {
      const posting = findUnit(journal.fleet, id);
      if (posting?.unit.machine !== home.machine || !posting.unit.workspace || !isAtWork(posting)) return undefined;
      const pod = new Pod(service, posting);
      try {
        await (posting.line.run ? watchCommand(pod) : driveAgent(pod, harness));
      } catch (error) {
        if (failures >= RETRIES) await pod.record({ kind: "failed", text: clip(messageOf(error), 8000) });
        throw error;
      }
      return undefined;
    },
    log,
    service.stop,
  );

  await serveTools(service);
  answer(bus, "harness", requests, () => harness.probe());
  journal.events.on("entry", (entry) => {
    const ship = journal.fleet.ships.get(entry.ship);
    const unit =
      ship && "line" in entry && entry.line && lineOf(ship, { mission: entry.mission, line: entry.line })?.unit;
    if (unit) loop.poke(unit.id);
  });
  for (const { id } of unitsOn(journal.fleet, home.machine)) loop.poke(id);
}
