import { claimOf, overlaps, rootOf, type Scope } from "./scope.ts";
import { type Claims, type Line, type Ship, scopeOf } from "./state.ts";

// A claim lasts from binding until the line ends. Two patterns can overlap only if the folder that one
// starts from holds the other's, so claims are filed by those folders and few are ever compared.

export function emptyClaims(): Claims {
  return { at: new Map(), within: new Map() };
}

export function fileClaim(claims: Claims, line: Line): void {
  for (const [shelf, folder] of placesOf(claims, line)) shelf.set(folder, (shelf.get(folder) ?? new Set()).add(line));
}

export function dropClaim(claims: Claims, line: Line): void {
  for (const [shelf, folder] of placesOf(claims, line)) {
    if (shelf.get(folder)?.delete(line) && shelf.get(folder)?.size === 0) shelf.delete(folder);
  }
}

/** Another line of the ship whose claim overlaps `scope`. */
export function rivalOf(ship: Ship, line: Line, scope: Scope): Line | undefined {
  const { at, within } = ship.claims;
  const { patterns, paths } = claim(ship, scope);
  for (const folders of paths) {
    for (const folder of folders) {
      for (const other of (folder === folders.at(-1) ? within : at).get(folder) ?? []) {
        if (other !== line && overlaps(patterns, claim(ship, other.scope).patterns)) return other;
      }
    }
  }
  return undefined;
}

function* placesOf({ at, within }: Claims, line: Line): Generator<[Map<string, Set<Line>>, string]> {
  for (const folders of scopeOf(line).map(rootOf)) {
    yield [at, folders.at(-1) ?? ""];
    for (const folder of folders) yield [within, folder];
  }
}

interface Claim {
  common: Scope;
  patterns: Scope;
  /** For each pattern, the folders down to where it starts. */
  paths: string[][];
}

const known = new WeakMap<Scope, Claim>();

function claim({ settings: { common } }: Ship, scope: Scope): Claim {
  const cached = known.get(scope);
  if (cached?.common === common) return cached;
  const patterns = claimOf(scope, common);
  const fresh = { common, patterns, paths: patterns.map(rootOf) };
  known.set(scope, fresh);
  return fresh;
}
