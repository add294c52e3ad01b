import type { PodTree } from "../git/work.ts";
import { preservedRefs } from "../model/names.ts";
import type { Posting } from "../model/state.ts";
import { podVariables } from "./environment.ts";
import { readText } from "./files.ts";
import { cloneOf, type Home } from "./home.ts";
import { unitFiles } from "./unit-files.ts";

export function podTree(home: Home, { ship, unit }: Posting): PodTree {
  const { worktree, leftovers } = unitFiles(home, unit.id);
  const path = [unit.mission, unit.line, unit.attempt];
  return {
    clone: cloneOf(home, ship.name),
    worktree,
    branch: ["fleet", ...path].join("/"),
    preserved: preservedRefs(...path),
    trunk: ship.settings.trunk,
    base: unit.workspace?.base ?? "",
    notWork: { copied: ship.settings.copy, leftovers: JSON.parse(readText(leftovers) ?? "[]") },
    options: { env: podVariables(home, unit) },
  };
}
