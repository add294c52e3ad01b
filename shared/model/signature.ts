import { type KeyObject, sign, verify } from "node:crypto";
import type { CouncilEntry, Without } from "./entries.ts";

/** What an entry is checked against: the fleet's id, and the Council's pinned public key. */
export interface Trust {
  fleet: string;
  councilKey: KeyObject;
}

export function signEntry(entry: Without<CouncilEntry, "signature">, privateKey: KeyObject): CouncilEntry {
  return { ...entry, signature: sign(null, canonical(entry), privateKey).toString("base64") };
}

export function isSignedByCouncil({ signature, ...entry }: CouncilEntry, { fleet, councilKey }: Trust): boolean {
  return entry.fleet === fleet && verify(null, canonical(entry), councilKey, Buffer.from(signature, "base64"));
}

/** JSON with its keys in order, so that an entry has the same bytes however it travelled. */
function canonical(entry: object): Buffer {
  const sorted = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)))
      : value;
  return Buffer.from(JSON.stringify(entry, sorted));
}
