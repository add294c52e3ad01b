import { readFileSync } from "node:fs";
import { Packr } from "msgpackr";
import type { Fleet } from "../model/state.ts";
import { writeWhole } from "../system/files.ts";
import { type Home, inHome } from "../system/home.ts";
import type { Bus } from "./connection.ts";
import { readStored, STREAM } from "./streams.ts";

// A snapshot is only a cache of the fold. It stays on this machine's disk: folded state carries no
// signatures, so one that others could write over the bus would be a way round every grant.

const packr = new Packr({ structuredClone: true });

/** Returns the snapshot's size in bytes. */
export async function saveSnapshot(bus: Bus, home: Home, fleet: Fleet): Promise<number> {
  const state = Buffer.from(packr.pack(fleet));
  const origin = await originOf(bus, fleet.sequence);
  writeWhole(inHome(home, "cache", "fold"), packr.pack([origin, state]));
  return state.length;
}

export async function loadSnapshot(bus: Bus, home: Home): Promise<Fleet | undefined> {
  try {
    const [origin, state]: [string, Buffer] = packr.unpack(readFileSync(inHome(home, "cache", "fold")));
    const fleet: Fleet = packr.unpack(state);
    return origin === (await originOf(bus, fleet.sequence)) ? fleet : undefined;
  } catch {
    return undefined; // Missing or damaged: the stream is folded from its start.
  }
}

/** Names the rules that folded (the build hashes the model's source) and the very message they stopped at. */
async function originOf(bus: Bus, sequence: number): Promise<string> {
  const last = await readStored(bus, STREAM, { seq: sequence });
  return `${process.env.FLEET_MODEL_HASH} ${last?.timestamp}`;
}
