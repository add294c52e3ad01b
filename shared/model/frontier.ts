import { rivalOf } from "./claims.ts";
import { byPriority } from "./lines.ts";
import { type Fleet, type Line, type Mission, type MissionState, type Ship, scopeOf } from "./state.ts";

/** What keeps a waiting line from being ready. */
export type Hindrance =
  | { kind: "lines" }
  | { kind: "mission"; ship: string; mission: string; state: MissionState }
  | { kind: "machine"; machine: string }
  | { kind: "claim"; rival: Line };

export function hindranceOf(fleet: Fleet, ship: Ship, mission: Mission, line: Line): Hindrance | undefined {
  if (line.blockers > 0) return { kind: "lines" };
  const blocking = blockingMission(fleet, mission);
  if (blocking) return blocking;
  if (line.machine && line.machine !== ship.settings.machine) return { kind: "machine", machine: line.machine };
  const rival = line.scope.length > 0 ? rivalOf(ship, line, scopeOf(line)) : undefined;
  return rival && { kind: "claim", rival };
}

export function blockingMission(fleet: Fleet, { after }: Mission): (Hindrance & { kind: "mission" }) | undefined {
  for (const blocker of after) {
    const ship = fleet.ships.get(blocker.ship);
    const state = (ship?.missions.get(blocker.mission) ?? ship?.closed.get(blocker.mission))?.state ?? "cancelled";
    if (state !== "done") return { kind: "mission", ...blocker, state };
  }
  return undefined;
}

/** Every ready line of the ship, best first. */
export function frontier(fleet: Fleet, ship: Ship): Line[] {
  return [...ship.missions.values()].flatMap((mission) => [...readyLines(fleet, ship, mission)]).sort(byPriority);
}

/** The head of the frontier, if the ship has room for another pod. */
export function nextToStart(fleet: Fleet, ship: Ship): Line | undefined {
  if (!hasRoom(ship)) return undefined;
  const firsts = [...ship.missions.values()].flatMap((mission) => readyLines(fleet, ship, mission).next().value ?? []);
  return firsts.sort(byPriority)[0];
}

export function hasRoom(ship: Ship): boolean {
  return ship.running.size < ship.settings.pods;
}

function* readyLines(fleet: Fleet, ship: Ship, mission: Mission): Generator<Line, undefined> {
  if (blockingMission(fleet, mission)) return;
  for (const line of mission.unblocked) if (!hindranceOf(fleet, ship, mission, line)) yield line;
}
