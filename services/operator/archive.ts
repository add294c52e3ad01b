import { recallMission } from "../../shared/bus/mission-history.ts";
import type { Mission, Ship } from "../../shared/model/state.ts";
import { trustOf } from "../../shared/system/home.ts";
import type { Service } from "../../shared/system/service.ts";

const MISSIONS_KEPT = 8;

/** The last few missions looked at. One that closes stays whole here, so whoever was following it costs no replay. */
const lately = new Map<string, Promise<Mission | undefined>>();

/** A mission of the ship, open or closed. */
export async function missionOf({ bus, home }: Service, ship: Ship, id: string): Promise<Mission> {
  const key = `${ship.name}:${id}`;
  const open = ship.missions.get(id);
  const found = open ? Promise.resolve(open) : (lately.get(key) ?? recallMission(bus, trustOf(home), ship.name, id));
  lately.delete(key);
  lately.set(key, found);
  for (const oldest of lately.keys()) if (lately.size > MISSIONS_KEPT) lately.delete(oldest);

  const mission = await found;
  if (!mission) throw new Error(`The stream has lost the record of mission ${id}.`);
  return mission;
}
