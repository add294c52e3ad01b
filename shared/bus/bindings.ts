import * as z from "zod";
import { decode, encode } from "./codec.ts";
import type { Bus } from "./connection.ts";
import { keySubject, type Lease } from "./leases.ts";
import { BUCKET, readStored, store } from "./streams.ts";

// A pod has two keys, bound and retired, and retired wins. So a late repeat of a binding revives nothing.

const binding = z.object({ v: z.literal(1), machine: z.string(), generation: z.int() });

export type Binding = { state: "bound"; machine: string } | { state: "retired" | "absent" };

/** Throws `Fenced` unless `lease` is still the ship's Captain lease. The server checks that. */
export async function writeBinding(
  bus: Bus,
  lease: Lease,
  state: "bound" | "retired",
  unit: string,
  machine: string,
): Promise<void> {
  const value: z.infer<typeof binding> = { v: 1, machine, generation: lease.generation };
  await store(bus, keySubject(`${state}.${unit}`), encode(value), { fence: lease.fence });
}

export async function readBinding(bus: Bus, unit: string): Promise<Binding> {
  const [bound, retired] = await Promise.all(
    ["bound", "retired"].map((state) =>
      readStored(bus, `KV_${BUCKET}`, { last_by_subj: keySubject(`${state}.${unit}`) }),
    ),
  );
  if (retired) return { state: "retired" };
  return bound ? { state: "bound", machine: binding.parse(decode(bound.data)).machine } : { state: "absent" };
}
