import { type Entry, entry as entrySchema } from "./entries.ts";
import { validate } from "./fields.ts";
import { isSignedByCouncil, type Trust } from "./signature.ts";
import { subjectOf } from "./subjects.ts";

/** A message that the reducer cannot use. One of a newer version might be a revoke, so it halts landings. */
export interface Unreadable {
  unreadable: string;
  newer?: boolean;
}

/** The one door from the stream to the reducer. No entry passes as the Council's without its signature. */
export function admit(subject: string, body: string, trust: Trust): Entry | Unreadable {
  let value: { v?: unknown } | null;
  try {
    value = JSON.parse(body);
  } catch {
    return { unreadable: "it is not JSON" };
  }
  if (typeof value?.v === "number" && value.v > 1) return { unreadable: `it has version ${value.v}`, newer: true };

  const entry = validate(entrySchema, value);
  if (typeof entry === "string") return { unreadable: entry };
  if (subjectOf(entry) !== subject) return { unreadable: "it does not belong on its subject" };
  if (entry.from === "council" && !isSignedByCouncil(entry, trust)) {
    return { unreadable: "it does not carry the Council's signature" };
  }
  return entry;
}
