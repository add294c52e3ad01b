import { randomUUID } from "node:crypto";

/** Gives a draft its version, id and time. */
export function stamp<D extends object>(draft: D): D & { v: 1; id: string; at: string } {
  return { v: 1, id: randomUUID(), at: new Date().toISOString(), ...draft };
}
