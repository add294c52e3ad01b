import { emptyClaims } from "../claims.ts";
import type { EntryOf } from "../entries.ts";
import { addLines, fitLines } from "../lines.ts";
import type { LineSpec } from "../plan.ts";
import { checksAlike } from "../settings.ts";
import { type Fleet, hasMission, type Mission, type Ship } from "../state.ts";
import type { Ruling } from "./rule.ts";

// Rules for a ship as a whole: its settings, who holds its roles, and new missions.

export function configure(fleet: Fleet, entry: EntryOf<"configured">): Ruling {
  const { ship: name, settings, revision, id } = entry;
  const known = fleet.ships.get(name);
  return revise(known, entry, () => {
    const ship: Ship = known ?? {
      name,
      settings,
      revision,
      revisedBy: id,
      checksSince: revision,
      removed: false,
      holders: {},
      missions: new Map(),
      closed: new Map(),
      running: new Set(),
      queue: new Set(),
      claims: emptyClaims(),
      units: new Map(),
      finished: new Set(),
    };
    if (!checksAlike(ship.settings, settings)) ship.checksSince = revision;
    fleet.ships.set(name, Object.assign(ship, { settings, removed: false }));
  });
}

export function remove(ship: Ship, entry: EntryOf<"removed">): Ruling {
  return revise(ship, entry, () => {
    ship.removed = true;
  });
}

function revise(
  ship: Ship | undefined,
  { id, revision }: EntryOf<"configured" | "removed">,
  apply: () => void,
): Ruling {
  if (ship?.revisedBy === id) return () => {};
  if (revision !== (ship?.revision ?? 0) + 1) return "The ship's settings changed meanwhile. Run the command again.";
  return () => {
    apply();
    if (ship) Object.assign(ship, { revision, revisedBy: id });
  };
}

export function takeOver(ship: Ship, { from, generation, machine, holder }: EntryOf<"takeover">): Ruling {
  if (generation <= (ship.holders[from]?.generation ?? 0)) return "That generation has passed.";
  return () => {
    ship.holders[from] = { generation, machine, holder };
  };
}

export function open(ship: Ship, entry: EntryOf<"opened">, specs: LineSpec[]): Ruling {
  const { mission: id, title, after } = entry;
  if (ship.removed) return `Ship ${ship.name} was removed.`;
  if (hasMission(ship, id)) return `There is already a mission named ${id}.`;
  const ordered = fitLines(new Map(), specs);
  if (typeof ordered === "string") return ordered;
  return () => {
    const mission: Mission = {
      ship: ship.name,
      id,
      title,
      state: "open",
      after,
      lines: new Map(),
      unblocked: [],
      stopped: new Set(),
      unfinished: 0,
      uncleared: 0,
      seen: new Map(),
    };
    ship.missions.set(id, mission);
    addLines(mission, ordered, entry.land ? entry.id : undefined);
  };
}
