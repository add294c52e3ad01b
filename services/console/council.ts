import type { Bus } from "../../shared/bus/connection.ts";
import { call } from "../../shared/bus/requests.ts";
import { stamp } from "../../shared/bus/stamp.ts";
import type { Progress, Request } from "../../shared/model/calls.ts";
import type { CouncilEntry, Draft, Without } from "../../shared/model/entries.ts";
import { LIMITS } from "../../shared/model/limits.ts";
import { formatTarget, parseTarget, shipAt } from "../../shared/model/names.ts";
import { signEntry } from "../../shared/model/signature.ts";
import { some } from "../../shared/model/text.ts";
import type { LineView, ShipView } from "../../shared/model/views/types.ts";
import { councilSigningKey, type Home, openHome } from "../../shared/system/home.ts";
import { invalid, Problem } from "../../shared/system/problem.ts";
import { reachFleet } from "./startup.ts";

export interface ShipOption {
  ship?: string;
}

export type Decision = Without<Draft<CouncilEntry>, "from" | "fleet" | "signature">;

/** A target, looked up. `line` is set when the user named one. */
export interface Found extends Progress {
  line?: LineView;
}

/** The fleet turned a decision down, and nothing came of it. */
export class Refused extends Problem {}

/** The console's connection to the fleet, as the Council. */
export class Council {
  readonly home: Home;
  readonly bus: Bus;

  private constructor(home: Home, bus: Bus) {
    this.home = home;
    this.bus = bus;
  }

  static async convene(): Promise<Council> {
    const home = openHome();
    return new Council(home, await reachFleet(home));
  }

  /** Signs a decision, and returns once it is stored and folded. */
  async decide(decision: Decision): Promise<void> {
    if (Buffer.byteLength(decision.text) > LIMITS.textBytes) {
      throw invalid(`That text is over the limit of ${LIMITS.textBytes / 1024} KB.`);
    }
    const unsigned = stamp({ ...decision, from: "council", fleet: this.home.fleet } as const);
    const entry = signEntry(unsigned, councilSigningKey(this.home));
    const { refusal } = await call(this.bus, "submit", { entry: JSON.stringify(entry) });
    if (refusal) throw new Refused(refusal);
  }

  /** The named ship, or else that of the current folder, if there is one. */
  async ship(name: string | undefined): Promise<ShipView | undefined> {
    const ships = await call(this.bus, "ships", { ship: name });
    return name === undefined ? shipAt(ships, ({ home }) => home, process.cwd()) : ships[0];
  }

  async find(target: string, options: ShipOption): Promise<Found> {
    const { line: id, ...which } = readTarget(target, options);
    const progress = await call(this.bus, "mission", which);
    const line = progress.mission.lines.find((each) => each.id === id);
    if (id && !line) {
      throw invalid(
        `Mission ${which.mission} has no line ${id}. It has ${some(idsOf(progress.mission.lines)) || "none yet"}.`,
      );
    }
    return { ...progress, line };
  }

  /** A mission alone will do where only one line can be meant: its only line, or the Captain's while it has none. */
  async findLine(target: string, options: ShipOption): Promise<Required<Found>> {
    const found = await this.find(target, options);
    const { lines, planning, id } = found.mission;
    const line = found.line ?? (lines.length <= 1 ? (lines[0] ?? planning) : undefined);
    if (!line) throw invalid(`Say which line: ${some(lines.map((each) => `${id}/${each.id}`))}.`);
    return { ...found, line };
  }
}

export function readTarget(text: string, options: ShipOption): Request<"mission"> & { line?: string } {
  const { ship = options.ship, mission, line } = parseTarget(text) ?? {};
  if (!mission) {
    throw invalid(`"${text}" names no mission. Write MISSION or MISSION/LINE, with SHIP: in front if need be.`);
  }
  return { ship, mission, line, folder: process.cwd() };
}

/** The fields by which an entry names a line. */
export function lineFields(
  { ship, mission }: Progress,
  line: LineView,
): { ship: string; mission: string; line: string } {
  return { ship: ship.name, mission: mission.id, line: line.id };
}

export function targetName({ mission }: Progress, line?: LineView): string {
  return formatTarget({ mission: mission.id, line: line?.id });
}

export function idsOf(lines: LineView[]): string[] {
  return lines.map(({ id }) => id);
}

export function requireText(text: string, what: string): string {
  if (!text.trim()) throw invalid(`${what} is empty.`);
  return text;
}
