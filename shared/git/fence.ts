import { git, resolve } from "./git.ts";

export const FENCE = "refs/fleet/fence";

/** Who may move trunk. Generations of different fleets or ships cannot be compared. */
export interface FenceHolder {
  fleet: string;
  ship: string;
  generation: number;
}

/**
 * Advances the fence to `holder` by compare-and-swap, unless a later generation has it. Returns the fence's value,
 * which every landing then verifies in the transaction that moves trunk. It is a blob, so `git log --all` stays clean.
 */
export async function advanceFence(repository: string, holder: FenceHolder): Promise<string | undefined> {
  const present = await resolve(repository, FENCE);
  if (present) {
    const { v, fleet, ship, generation } = JSON.parse(await git(repository, ["cat-file", "blob", present]));
    if (v !== 1) throw new Error(`${FENCE} in ${repository} was written by a newer fleetmesh.`);
    if (fleet === holder.fleet && ship === holder.ship && generation >= holder.generation) {
      return generation === holder.generation ? present : undefined;
    }
  }
  const next = await git(repository, ["hash-object", "-w", "--stdin"], {
    input: `${JSON.stringify({ v: 1, ...holder })}\n`,
  });
  await git(repository, ["update-ref", FENCE, next, present ?? ""]);
  return next;
}
