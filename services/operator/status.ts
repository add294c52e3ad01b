import type { Progress, Request } from "../../shared/model/calls.ts";
import { shipAt } from "../../shared/model/names.ts";
import { boardedShips, type Fleet, hasMission, type Ship } from "../../shared/model/state.ts";
import { some } from "../../shared/model/text.ts";
import { missionView, shipView } from "../../shared/model/views/missions.ts";
import { needsYou } from "../../shared/model/views/needs-you.ts";
import { outlookOf } from "../../shared/model/views/outlook.ts";
import type { MissionView, ServiceView, Status } from "../../shared/model/views/types.ts";
import { invalid } from "../../shared/system/problem.ts";
import type { Service } from "../../shared/system/service.ts";
import { missionOf } from "./archive.ts";

const RECENT_MISSIONS = 5;

export async function composeStatus(
  service: Service,
  services: ServiceView[],
  request: Request<"status">,
): Promise<Status> {
  const { fleet } = service.journal;
  const base = { services, unreadable: fleet.unreadable };
  if (request.mission) {
    const { ship, mission, needsYou } = await composeProgress(service, request.mission);
    return { ...base, ships: [ship], missions: [mission], needsYou, recent: [] };
  }

  const ships = shipsNamed(fleet, request.ship);
  const { since, most } = request;
  const closed = ships.flatMap((ship) => [...ship.closed].map(([id, end]) => ({ ship, id, ...end })));
  const recalled: MissionView[] = [];
  for (const { ship, id } of closed.filter(({ at }) => since && at >= since)) {
    recalled.push(missionView(fleet, ship, await missionOf(service, ship, id), most));
  }
  return {
    ...base,
    ships: ships.map(shipView),
    missions: [
      ...ships.flatMap((ship) => [...ship.missions.values()].map((mission) => missionView(fleet, ship, mission, most))),
      ...recalled,
    ],
    needsYou: ships.flatMap((ship) => needsYou(fleet, ship)),
    recent: closed
      .sort((one, other) => (one.at < other.at ? 1 : -1))
      .slice(0, RECENT_MISSIONS)
      .map(({ ship, ...end }) => ({ ship: ship.name, ...end })),
  };
}

export async function composeProgress(service: Service, request: Request<"mission">): Promise<Progress> {
  const { fleet } = service.journal;
  const ship = shipWith(fleet, request);
  const mission = await missionOf(service, ship, request.mission);
  const outlook = outlookOf(fleet, ship, mission);
  const all = needsYou(fleet, ship);
  const own = ship.missions.has(mission.id) ? all.filter((item) => item.mission === mission.id || !item.mission) : [];
  // With nothing of its own to decide, it is held up by another mission's decision.
  const isHeldUp = outlook === "council" && own.length === 0;
  const needs = isHeldUp ? boardedShips(fleet).flatMap((each) => needsYou(fleet, each)) : own;
  return { ship: shipView(ship), mission: missionView(fleet, ship, mission), outlook, needsYou: needs };
}

/** The ship of that name, or all of them. */
export function shipsNamed(fleet: Fleet, name: string | undefined): Ship[] {
  const ships = boardedShips(fleet).filter((ship) => name === undefined || ship.name === name);
  if (name !== undefined && ships.length === 0) {
    throw invalid(`There is no ship named ${name}. \`fleet ship list\` shows them.`);
  }
  return ships;
}

function shipWith(fleet: Fleet, { ship: name, mission, folder }: Request<"mission">): Ship {
  const ships = shipsNamed(fleet, name).filter((ship) => hasMission(ship, mission));
  const ship = ships.length === 1 ? ships[0] : shipAt(ships, ({ settings }) => settings.home, folder);
  if (ship) return ship;
  if (ships.length === 0) throw invalid(`There is no mission named ${mission}. \`fleet status\` shows the open ones.`);
  throw invalid(
    `Several ships have a mission named ${mission}. Say which: ${some(ships.map((each) => `${each.name}:${mission}`))}.`,
  );
}
