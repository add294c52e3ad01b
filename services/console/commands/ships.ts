import { call } from "../../../shared/bus/requests.ts";
import { hasBranch } from "../../../shared/git/repository.ts";
import { validate } from "../../../shared/model/fields.ts";
import { type Settings, settings as settingsSchema } from "../../../shared/model/settings.ts";
import type { ShipView } from "../../../shared/model/views/types.ts";
import { invalid } from "../../../shared/system/problem.ts";
import { Council, type ShipOption } from "../council.ts";
import { paint, present, table } from "../output.ts";
import { renderShip } from "../render.ts";

/** How each setting that the user may change is read from the command line. */
const READERS = {
  trunk: one,
  setup: (words: string[]): string | null => (one(words) === "none" ? null : one(words)),
  check: one,
  timeout: (words: string[]): number => Number(one(words)),
  copy: paths,
  common: paths,
  pods: (words: string[]): number => Number(one(words)),
  harness: one,
};

export type Typed = Partial<Record<keyof typeof READERS, string | string[]>>;

export async function list(): Promise<void> {
  const ships = await call((await Council.convene()).bus, "ships", {});
  present(
    ships,
    () =>
      table(ships.map(({ name, trunk, home }) => [[name, paint.bold], trunk, home])) ||
      "No ships yet. In your repository, run: fleet ship board",
  );
}

export async function show(name: string | undefined, options: ShipOption): Promise<void> {
  const ship = await requireShip(await Council.convene(), name ?? options.ship);
  present(ship, () => `${paint.bold(ship.name)}\n${renderShip(ship)}`);
}

export async function set(key: string, words: string[], options: ShipOption): Promise<void> {
  if (!Object.hasOwn(READERS, key)) {
    throw invalid(`There is no setting "${key}". The settings are ${Object.keys(READERS).join(", ")}.`);
  }
  const council = await Council.convene();
  const current = await requireShip(council, options.ship);
  const ship = await configure(
    council,
    current.name,
    current.revision + 1,
    await amend(settingsOf(current), { [key]: words }),
    `Set ${key}.`,
  );
  present(ship, () => `${paint.bold(ship.name)}\n${renderShip(ship)}`);
}

export async function remove(name: string | undefined, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const { name: ship, revision } = await requireShip(council, name ?? options.ship);
  await council.decide({ kind: "removed", ship, revision: revision + 1, text: "The ship is removed." });
  present({ ship }, `Removed ${ship}. Its history and preserved work come back if you board it again under that name.`);
}

/** The settings with what the user typed laid over them, checked. */
export async function amend(base: Settings, typed: Typed): Promise<Settings> {
  const changes = Object.entries(READERS).flatMap(([key, read]) => {
    const words = typed[key as keyof Typed];
    return words === undefined ? [] : [[key, read([words].flat())]];
  });
  const settings = validate(settingsSchema, { ...base, ...Object.fromEntries(changes) });
  if (typeof settings === "string") throw invalid(`The setting ${settings}.`);
  if (!(await hasBranch(settings.home, settings.trunk))) {
    throw invalid(`${settings.home} has no local branch named ${settings.trunk}.`);
  }
  return settings;
}

export async function configure(
  council: Council,
  name: string,
  revision: number,
  settings: Settings,
  text: string,
): Promise<ShipView> {
  await council.decide({ kind: "configured", ship: name, revision, settings, text });
  return requireShip(council, name);
}

export function settingsOf({ name: _name, revision: _revision, leases: _leases, ...settings }: ShipView): Settings {
  return settings;
}

async function requireShip(council: Council, name: string | undefined): Promise<ShipView> {
  const ship = await council.ship(name);
  if (!ship) {
    throw invalid("This folder is in no ship. Name one with --ship, or board this one with `fleet ship board`.");
  }
  return ship;
}

function one(words: string[]): string {
  return words.join(" ");
}

function paths(words: string[]): string[] {
  return one(words) === "none" ? [] : words.flatMap((word) => (word.includes("{") ? word : word.split(",")));
}
