import { dropClaim, fileClaim } from "./claims.ts";
import { inDependencyOrder } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import type { LineSpec } from "./plan.ts";
import { hasEnded, isSatisfied, type Line, type Mission, type Phase, type Ship } from "./state.ts";

// The only code that adds lines or changes their phase, so that the indexes over them stay true.

/** Planning goes first, then the longest remaining chain, then the plan's own order. */
export function byPriority(one: Line, other: Line): number {
  return Number(other.kind === "plan") - Number(one.kind === "plan") || other.chain - one.chain;
}

/** The specs in an order that `addLines` accepts, or why they do not fit the mission. */
export function fitLines(existing: ReadonlyMap<string, Line>, specs: LineSpec[]): LineSpec[] | string {
  if (existing.size + specs.length > LIMITS.linesPerMission + 1) return "The mission would have too many lines.";
  const ordered = inDependencyOrder(specs, (id) => existing.has(id));
  return Array.isArray(ordered) ? ordered : `Line "${specs[ordered.index]?.id}": ${ordered.cause}.`;
}

export function addLines(mission: Mission, ordered: LineSpec[], grant: string | undefined): void {
  const added = ordered.map((spec): Line => {
    const blockers = blockersOf(mission, spec);
    const line: Line = {
      ...spec,
      ship: mission.ship,
      mission: mission.id,
      phase: "waiting",
      order: mission.lines.size,
      chain: 0,
      dependents: [],
      blockers: blockers.filter((blocker) => !isSatisfied(blocker)).length,
      attempts: 0,
      setbacks: 0,
      preserved: 0,
      grant,
    };
    for (const blocker of blockers) blocker.dependents.push(line.id);
    mission.lines.set(line.id, line);
    return line;
  });
  mission.unfinished += added.length;
  measureChains(mission, added);
  for (const line of added.toSorted(inOrder)) index(mission, line);
}

export function setPhase(ship: Ship, mission: Mission, line: Line, phase: Phase, reason?: string): void {
  const before = { satisfied: isSatisfied(line), ended: hasEnded(line) };
  unindex(mission, line);
  if (ship.running.delete(line) || ship.queue.delete(line)) dropClaim(ship.claims, line);
  mission.stopped.delete(line);

  line.phase = phase;
  line.reason = reason;
  if (phase === "running") ship.running.add(line);
  else if (phase === "queued") ship.queue.add(line);
  else if (line.unit) {
    ship.finished.add(line.unit);
    line.unit = undefined;
  }
  if (phase === "running" || phase === "queued") fileClaim(ship.claims, line);
  if (phase === "waiting" || phase === "running") line.change = undefined;
  if (phase === "failed" || phase === "cancelled") mission.stopped.add(line);
  index(mission, line);

  if (hasEnded(line) !== before.ended) {
    mission.unfinished += before.ended ? 1 : -1;
    if (mission.state === "open") measureChains(mission, [line]);
  }
  if (isSatisfied(line) && !before.satisfied) {
    for (const dependent of dependentsOf(mission, line)) {
      dependent.blockers--;
      index(mission, dependent);
    }
  }
}

export function blockersOf(mission: Mission, { after }: LineSpec): Line[] {
  return after.flatMap((id) => mission.lines.get(id) ?? []);
}

export function dependentsOf(mission: Mission, { dependents }: Line): Line[] {
  return dependents.flatMap((id) => mission.lines.get(id) ?? []);
}

/** Measures the chains of `changed`, and of the unfinished lines that lead to them. */
function measureChains(mission: Mission, changed: Line[]): void {
  const affected = new Set(changed);
  for (const line of affected) {
    for (const blocker of blockersOf(mission, line)) if (!hasEnded(blocker)) affected.add(blocker);
  }
  for (const line of [...affected].sort((one, other) => other.order - one.order)) {
    const wasIndexed = unindex(mission, line);
    const longest = dependentsOf(mission, line).reduce((most, { chain }) => Math.max(most, chain), 0);
    line.chain = hasEnded(line) ? 0 : longest + 1;
    if (wasIndexed) index(mission, line);
  }
}

function inOrder(one: Line, other: Line): number {
  return byPriority(one, other) || one.order - other.order;
}

function index({ unblocked }: Mission, line: Line): void {
  if (line.phase === "waiting" && line.blockers === 0) unblocked.splice(placeOf(unblocked, line), 0, line);
}

function unindex({ unblocked }: Mission, line: Line): boolean {
  const place = placeOf(unblocked, line);
  return unblocked[place] === line && unblocked.splice(place, 1).length > 0;
}

function placeOf(sorted: Line[], line: Line): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (inOrder(sorted[middle] as Line, line) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
