import { blockingMission, hasRoom, hindranceOf } from "../frontier.ts";
import { isHeld, queueIsOpen } from "../queue.ts";
import { canClose } from "../rules/plan.ts";
import { type Fleet, type Line, type Mission, openQuestions, type Ship } from "../state.ts";
import type { Outlook } from "./types.ts";

export function outlookOf(fleet: Fleet, ship: Ship, mission: Mission): Outlook {
  if (!ship.missions.has(mission.id)) return mission.state === "done" ? "done" : "cancelled";
  if (willMove(fleet, ship, mission)) return "working";
  if (mission.state === "cancelled") return "cancelled";
  return [...mission.stopped].some((line) => line.phase === "failed") ? "failed" : "council";
}

/** Whether anything will happen to the mission without the Council. */
function willMove(fleet: Fleet, ship: Ship, mission: Mission): boolean {
  if (canClose(mission)) return true;
  if ([...ship.finished].some((unit) => unit.mission === mission.id && !unit.kept)) return true;
  const moving = new Set([...ship.running, ...ship.queue].filter((line) => isMoving(ship, line)));
  if ([...moving].some((line) => line.mission === mission.id)) return true;

  const blocking = blockingMission(fleet, mission);
  if (blocking) {
    const theirShip = fleet.ships.get(blocking.ship);
    const theirs = theirShip?.missions.get(blocking.mission);
    return theirShip !== undefined && theirs !== undefined && willMove(fleet, theirShip, theirs);
  }
  const roomWillCome = hasRoom(ship) || [...ship.running].some((line) => moving.has(line));
  return mission.unblocked.some((line) => {
    const hindrance = hindranceOf(fleet, ship, mission, line);
    return hindrance ? hindrance.kind === "claim" && moving.has(hindrance.rival) : roomWillCome;
  });
}

function isMoving(ship: Ship, line: Line): boolean {
  if (line.phase === "running") return openQuestions(line.unit).length === 0;
  if (line.change?.obstacle) return false;
  return line.change?.landing !== undefined || (queueIsOpen(ship) && !isHeld(ship, line));
}
