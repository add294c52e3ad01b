/** Ships, missions and lines have names that are safe as a subject token, a KV key, a ref and a folder. */
export const NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/;
export const NAME_RULE = "use up to 64 letters, digits, - and _, starting with a letter or digit";

/** The Captain plans an ask on a line of its own. No plan can use this id. */
export const PLANNING_LINE = "_plan";

export interface Target {
  ship?: string;
  mission?: string;
  line?: string;
}

export interface UnitName {
  ship: string;
  mission: string;
  line: string;
  attempt: number;
}

export function unitId({ ship, mission, line, attempt }: UnitName): string {
  return `${ship}.${mission}.${line}.${attempt}`;
}

/** Just the fields that name a unit in an entry. */
export function nameOf({ ship, mission, line, attempt }: UnitName): UnitName {
  return { ship, mission, line, attempt };
}

/** The folder of refs that holds the preserved work of a mission, a line or one attempt. */
export function preservedRefs(...path: (string | number)[]): string {
  return ["refs/fleet/preserved", ...path].join("/");
}

/** Reads `[SHIP:][MISSION[/LINE]]`. */
export function parseTarget(text: string): Target | undefined {
  const match = /^(?:([\w-]+):)?(?:([\w-]+)(?:\/([\w-]+))?)?$/.exec(text);
  return match && text ? { ship: match[1], mission: match[2], line: match[3] } : undefined;
}

export function formatTarget({ ship, mission = "", line }: Target): string {
  return `${ship ? `${ship}:` : ""}${mission}${line && line !== PLANNING_LINE ? `/${line}` : ""}`;
}

/** A name made of the first few words of `text`, or `fallback` when it has no Latin letter or digit. */
export function slug(text: string, fallback: string): string {
  const [clause = ""] = text.slice(0, 200).split(/(?<=\S\s+\S+)[,.:;!?]\s/);
  const plain = clause
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [fallback];
  const name = words.slice(0, 5).join("-");
  return name.length <= 32 ? name : name.slice(0, 33).replace(/-[^-]*$|.$/, "");
}

/** The first of `wanted`, `wanted-2`, `wanted-3`… that is free. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let suffix = 2; isTaken(name); suffix++) name = `${wanted.slice(0, 56)}-${suffix}`;
  return name;
}

/** The ship whose home holds `folder`. Of nested repositories it is the innermost. */
export function shipAt<S>(ships: S[], homeOf: (ship: S) => string, folder: string): S | undefined {
  const around = ships.filter((ship) => `${folder}/`.startsWith(`${homeOf(ship)}/`));
  return around.sort((one, other) => homeOf(other).length - homeOf(one).length)[0];
}
