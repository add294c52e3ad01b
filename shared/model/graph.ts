import { some } from "./text.ts";

interface Node {
  id: string;
  after: string[];
}

export interface GraphFault {
  /** The position of the line at fault among those given. */
  index: number;
  cause: string;
}

/**
 * Orders new lines so that each follows those it comes after. They may also come after lines that
 * the mission already has, which cannot in turn depend on them, so any cycle lies among the new ones.
 */
export function inDependencyOrder<T extends Node>(lines: T[], exists: (id: string) => boolean): T[] | GraphFault {
  const dependents = new Map<string, T[]>();
  const spellings = new Set<string>();
  for (const [index, { id }] of lines.entries()) {
    if (exists(id)) return { index, cause: "the mission already has a line with this id" };
    // Ids become folders and refs, and some file systems ignore case.
    if (spellings.has(id.toLowerCase())) return { index, cause: "duplicate id: an earlier line has it too" };
    spellings.add(id.toLowerCase());
    dependents.set(id, []);
  }

  const blockers = new Map<T, number>();
  for (const [index, line] of lines.entries()) {
    for (const id of line.after) {
      if (exists(id)) continue;
      if (!dependents.has(id)) return { index, cause: `it comes after "${id}", which is an unknown id` };
      dependents.get(id)?.push(line);
      blockers.set(line, (blockers.get(line) ?? 0) + 1);
    }
  }

  const ordered = lines.filter((line) => !blockers.has(line));
  for (const line of ordered) {
    for (const dependent of dependents.get(line.id) ?? []) {
      const left = (blockers.get(dependent) ?? 0) - 1;
      blockers.set(dependent, left);
      if (left === 0) ordered.push(dependent);
    }
  }
  return ordered.length === lines.length ? ordered : cycleAmong(lines, (line) => Boolean(blockers.get(line)));
}

/** Every stuck line comes after another stuck line, so following them must come round. */
function cycleAmong<T extends Node>(lines: T[], isStuck: (line: T) => boolean): GraphFault {
  const stuck = new Map(lines.filter(isStuck).map((line) => [line.id, line]));
  const path = new Set<string>();
  let [id = ""] = stuck.keys();
  while (!path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.after.find((blocker) => stuck.has(blocker)) ?? id;
  }
  const cycle = [...path].slice([...path].indexOf(id));
  const shown = cycle.length <= 8 ? [...cycle, id].join(" after ") : some(cycle);
  return { index: lines.findIndex((line) => line.id === id), cause: `it is in a cycle: ${shown}` };
}
