import type { Change, Line, Ship } from "./state.ts";

export type QueuedLine = Line & { change: Change };

/** The id of the signed entry that lets this line's present head land. */
export function grantOf(line: Line): string | undefined {
  return line.change?.approval ?? line.grant;
}

/** The tree that the change last passed the check in, if the ship's check is still the same. */
export function greenTree(ship: Ship, { change }: Line): string | undefined {
  return change?.checked && change.checked.revision >= ship.checksSince ? change.checked.tree : undefined;
}

/** Clean, and waiting for a grant. */
export function isHeld(ship: Ship, line: Line): boolean {
  return line.phase === "queued" && !line.change?.landing && greenTree(ship, line) !== undefined && !grantOf(line);
}

/** Whether the ship's queue can move at all. No check is not a green check. */
export function queueIsOpen(ship: Ship): boolean {
  return !ship.halted && ship.settings.check !== null;
}

/** The change to work on next: an open landing first, then the oldest that is not held or put aside. */
export function nextInQueue(ship: Ship, isPutAside: (line: Line) => boolean): QueuedLine | undefined {
  const queue = [...ship.queue] as QueuedLine[];
  const landing = queue.find((line) => line.change.landing);
  if (landing) return isPutAside(landing) ? undefined : landing;
  return queueIsOpen(ship) ? queue.find((line) => !isHeld(ship, line) && !isPutAside(line)) : undefined;
}
