import { sendCue } from "../../shared/bus/cues.ts";
import { answer } from "../../shared/bus/requests.ts";
import { requests } from "../../shared/model/calls.ts";
import { frontier } from "../../shared/model/frontier.ts";
import { freeName } from "../../shared/model/names.ts";
import { hasMission } from "../../shared/model/state.ts";
import { shipView } from "../../shared/model/views/missions.ts";
import type { Service } from "../../shared/system/service.ts";
import { relay } from "./relay.ts";
import { keepRoster } from "./roster.ts";
import { keepSnapshots } from "./snapshots.ts";
import { composeProgress, composeStatus, shipsNamed } from "./status.ts";

const PROGRESS_MS = 20;

/** Answers the console. Every answer is composed from the folded stream at the moment of asking. */
export function runOperator(service: Service): () => Promise<void> {
  const { bus, journal } = service;
  const { fleet } = journal;
  const roster = keepRoster(service);

  answer(bus, "status", requests, (request) => composeStatus(service, roster(), request));
  answer(bus, "mission", requests, (request) => composeProgress(service, request));
  answer(bus, "submit", requests, async ({ entry }) => ({ refusal: await relay(service, entry) }));
  answer(bus, "services", requests, roster);
  answer(bus, "ships", requests, ({ ship }) => shipsNamed(fleet, ship).map(shipView));
  answer(bus, "frontier", requests, ({ ship }) =>
    shipsNamed(fleet, ship).flatMap((each) =>
      frontier(fleet, each).map(({ mission, id, chain }) => ({ ship: each.name, mission, line: id, chain })),
    ),
  );
  answer(bus, "names", requests, ({ ship: name, mission = "mission" }) => {
    const ship = fleet.ships.get(name);
    const isTaken = (id: string): boolean => ship !== undefined && hasMission(ship, id);
    return { revision: (ship?.revision ?? 0) + 1, mission: freeName(mission, isTaken) };
  });

  let isCueDue = false;
  const cueProgress = (): void => {
    if (isCueDue) return;
    isCueDue = true;
    setTimeout(() => {
      isCueDue = false;
      sendCue(bus, "progress");
    }, PROGRESS_MS);
  };
  journal.events.on("folded", cueProgress);
  bus.events.on("reconnect", cueProgress);
  cueProgress();
  return keepSnapshots(service);
}
