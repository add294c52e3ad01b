import { createHash, randomUUID } from "node:crypto";
import { grantOf } from "../../shared/model/queue.ts";
import { fold } from "../../shared/model/reducer.ts";
import { emptyFleet } from "../../shared/model/state.ts";

export const SEEDED = { seed: 20_270_102, numRuns: 200 };

export const SETTINGS = {
  home: "/app",
  machine: "here",
  trunk: "main",
  setup: null,
  check: "true",
  timeout: 60,
  copy: [],
  common: ["lock"],
  pods: 3,
  harness: "claude",
};

export const commitOf = (text) => createHash("sha1").update(text).digest("hex");

export function spec(id, more = {}) {
  return { id, run: "true", kind: "change", after: [], scope: [], tier: "mid", ...more };
}

const AUTHORS = {
  captain: ["started", "claimed", "retired", "closed"],
  coordinator: ["checking", "checked", "returned", "waiting", "landing", "landed", "aborted"],
  spawner: ["prepared", "kept", "cleared"],
  supervisor: ["delivered", "rebased", "idled", "interrupted", "asked", "failed"],
  pod: ["posted", "planned", "reported"],
};

/** The reducer alone, with one ship and the mission `m`, fed entries as the services would write them. */
export class World {
  constructor(lines, { land = false, ...settings } = {}) {
    this.fleet = emptyFleet();
    this.history = [];
    this.put("configured", { revision: 1, settings: { ...SETTINGS, ...settings } });
    for (const from of ["captain", "coordinator"]) {
      this.put("takeover", { from, generation: 1, machine: "here", holder: "h" });
    }
    this.put("opened", { title: "M", after: [], land }, lines);
    this.ship = this.fleet.ships.get("app");
    this.mission = this.ship.missions.get("m");
  }

  /** Returns the refusal, if any. */
  put(kind, fields = {}, lines = undefined) {
    const from = Object.keys(AUTHORS).find((author) => AUTHORS[author].includes(kind)) ?? "council";
    const generation = from === "captain" || from === "coordinator" ? { generation: 1 } : {};
    const mission = ["configured", "removed", "takeover"].includes(kind) ? {} : { mission: "m" };
    const entry = {
      v: 1,
      id: randomUUID(),
      at: "2027-01-01T00:00:00Z",
      ship: "app",
      text: kind,
      kind,
      from,
      ...generation,
      ...mission,
      ...fields,
    };
    return this.replay({ entry, lines });
  }

  replay(record) {
    this.history.push(record);
    return fold(this.fleet, record.entry, record.lines);
  }

  line(id) {
    return this.mission.lines.get(id);
  }

  /** An entry about the line's latest unit. */
  onUnit(kind, id, fields = {}, lines = undefined) {
    return this.put(kind, { line: id, attempt: this.line(id).attempts, ...fields }, lines);
  }

  /** An entry about the line's present head. */
  onChange(kind, id, fields = {}) {
    return this.put(kind, { line: id, head: this.line(id).change?.head ?? commitOf("none"), ...fields });
  }

  start(id) {
    const refusal = this.put("started", { line: id, attempt: this.line(id).attempts + 1, machine: "here" });
    return refusal ?? this.onUnit("prepared", id, { base: commitOf("base"), port: 1 });
  }

  deliver(id) {
    return this.onUnit("delivered", id, { turn: this.line(id).unit?.turns[0]?.id, session: "s" });
  }

  report(id) {
    return this.onUnit("reported", id, {
      change: { base: commitOf("base"), head: commitOf(`${this.history.length}`) },
    });
  }

  pass(id) {
    return this.onChange("checked", id, { tree: this.treeOf(id), revision: this.ship.revision });
  }

  intend(id, fields = {}) {
    const move = {
      old: commitOf("old"),
      new: commitOf(id),
      tree: this.treeOf(id),
      grant: grantOf(this.line(id)) ?? randomUUID(),
    };
    return this.onChange("landing", id, { ...move, ...fields });
  }

  land(id) {
    return this.onChange("landed", id, { commit: commitOf(id) });
  }

  treeOf(id) {
    return commitOf(`tree ${this.line(id).change?.head}`);
  }

  hold(id) {
    return this.start(id) ?? this.report(id) ?? this.pass(id);
  }
}
