import { createHash } from "node:crypto";
import { type ObjectStore, Objm } from "@nats-io/obj";
import type { LineSpec } from "../model/plan.ts";
import { encode } from "./codec.ts";
import type { Bus } from "./connection.ts";
import { OBJECTS, settle, streams } from "./streams.ts";

/** Stores bytes under their SHA-256, which is how an entry names them. */
export async function putBlob(bus: Bus, bytes: Uint8Array): Promise<string> {
  const name = hashOf(bytes);
  await withStore(bus, async (objects) => {
    // Putting it again would replace the pieces from under a reader.
    if (!(await objects.info(name))) await objects.putBlob({ name }, bytes);
  });
  return name;
}

/** Undefined if it is missing or is not what its name says, so a signature on a name covers the content. */
export async function getBlob(bus: Bus, name: string): Promise<Uint8Array | undefined> {
  const bytes = await withStore(bus, (objects) => objects.getBlob(name));
  return bytes && hashOf(bytes) === name ? bytes : undefined;
}

export function putPlan(bus: Bus, lines: LineSpec[]): Promise<string> {
  return putBlob(bus, encode({ v: 1, lines }));
}

/**
 * The client would wait for ever on a transfer whose server restarted, or whose pieces were replaced by a racing
 * put of the same bytes. Either starts it again.
 */
function withStore<T>(bus: Bus, use: (objects: ObjectStore) => Promise<T>): Promise<T> {
  let patienceMs = 2000;
  return settle(bus, () => {
    patienceMs = Math.min(2 * patienceMs, 600_000);
    return new Promise<T>((resolve, reject) => {
      const end = (): void => {
        clearTimeout(timer);
        bus.events.off("disconnect", end);
        reject(new Error("The transfer broke off."));
      };
      const timer = setTimeout(end, patienceMs);
      bus.events.on("disconnect", end);
      new Objm(streams(bus)).open(OBJECTS, false).then(use).then(resolve, reject).finally(end);
    });
  });
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
