import * as z from "zod";
import type { Role } from "../model/entries.ts";
import { decode, encode } from "./codec.ts";
import type { Bus } from "./connection.ts";
import { type Presence, presence } from "./presence.ts";
import { BUCKET, contend, type Fence, readStored } from "./streams.ts";

const leaseValue = presence.extend({ generation: z.int(), released: z.boolean() });

/** `fence` is the lease key at the revision that was read. */
export type Lease = z.infer<typeof leaseValue> & { fence: Fence };

export function keySubject(key: string): string {
  return `$KV.${BUCKET}.${key}`;
}

export async function readLease(bus: Bus, ship: string, role: Role): Promise<Lease | undefined> {
  const subject = keySubject(`lease.${ship}.${role}`);
  const stored = await readStored(bus, `KV_${BUCKET}`, { last_by_subj: subject });
  return stored ? { ...leaseValue.parse(decode(stored.data)), fence: { subject, sequence: stored.seq } } : undefined;
}

/** Takes the lease from `previous`, at the next generation. Undefined if a rival got there first. */
export async function acquireLease(
  bus: Bus,
  ship: string,
  role: Role,
  self: Presence,
  previous: Lease | undefined,
): Promise<Lease | undefined> {
  const fence = previous?.fence ?? { subject: keySubject(`lease.${ship}.${role}`), sequence: 0 };
  const generation = (previous?.generation ?? 0) + 1;
  await swap(bus, fence, { ...self, generation, released: false });
  // A write that was stored but not acknowledged is refused when sent again, so only reading back tells.
  const lease = await readLease(bus, ship, role);
  return lease?.holder === self.holder && lease.generation === generation ? lease : undefined;
}

export function releaseLease(bus: Bus, { fence, ...lease }: Lease): Promise<void> {
  return swap(bus, fence, { ...lease, released: true });
}

function swap(bus: Bus, fence: Fence, value: z.infer<typeof leaseValue>): Promise<void> {
  return contend(bus, fence, encode(value));
}
