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

/** The client would wait for ever on a transfer that the server forgot by restarting, so that starts it again. */
function withStore<T>(bus: Bus, use: (objects: ObjectStore) => Promise<T>): Promise<T> {
  return settle(bus, async () => {
    let breakOff = (): void => {};
    const broken = new Promise<never>((_resolve, reject) => {
      breakOff = (): void => reject(new Error("The bus went away."));
    });
    bus.events.on("disconnect", breakOff);
    const transfer = new Objm(streams(bus)).open(OBJECTS, false).then(use);
    return Promise.race([transfer, broken]).finally(() => bus.events.off("disconnect", breakOff));
  });
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
