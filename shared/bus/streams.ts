import { setTimeout as sleep } from "node:timers/promises";
import { JetStreamApiError, type JetStreamClient, jetstream, type StoredMsg } from "@nats-io/jetstream";
import { InvalidArgumentError, PermissionViolationError } from "@nats-io/transport-node";
import type { Bus } from "./connection.ts";

export const STREAM = "FLEET";
export const BUCKET = "FLEET";
export const OBJECTS = "FLEET";

const WRONG_LAST_SEQUENCE = 10071;
const WRITE_IN_FLIGHT = 10164;

/** A condition that the server checks: `sequence` must still be the last one on `subject`. */
export interface Fence {
  subject: string;
  sequence: number;
}

/** The writer's fence has moved, so another holds its role. */
export class Fenced extends Error {}

const clients = new WeakMap<Bus, JetStreamClient>();

export function streams(bus: Bus): JetStreamClient {
  const client = clients.get(bus) ?? jetstream(bus.nats, { timeout: 3000 });
  clients.set(bus, client);
  return client;
}

/** Repeats an operation until the server gives a definite answer. It must be harmless to repeat. */
export async function settle<T>(bus: Bus, operation: () => Promise<T>): Promise<T> {
  for (let delayMs = 10; ; delayMs = Math.min(2 * delayMs, 500)) {
    try {
      if (bus.connected) return await operation();
    } catch (error) {
      if (isDefinite(error) || bus.nats.isClosed()) throw error;
    }
    await sleep(delayMs);
  }
}

/** Stores a message and returns its sequence. An unknown outcome is settled by sending the same `id` again. */
export async function store(
  bus: Bus,
  subject: string,
  body: string | Uint8Array,
  { id, fence }: { id?: string; fence?: Fence },
): Promise<number> {
  const expect = fence && { lastSubjectSequence: fence.sequence, lastSubjectSequenceSubject: fence.subject };
  try {
    return (await settle(bus, () => streams(bus).publish(subject, body, { msgID: id, expect }))).seq;
  } catch (error) {
    const isFenced = error instanceof JetStreamApiError && error.code === WRONG_LAST_SEQUENCE;
    throw isFenced ? new Fenced(`Refused by the fence on ${fence?.subject}.`) : error;
  }
}

/** A compare-and-swap that a rival may win. The caller reads back to learn who did. */
export async function contend(bus: Bus, fence: Fence, body: string | Uint8Array, id?: string): Promise<void> {
  await store(bus, fence.subject, body, { id, fence }).catch((error: unknown) => {
    if (!(error instanceof Fenced)) throw error;
  });
}

/** Asks the stream's leader, never a replica. */
export function readStored(
  bus: Bus,
  stream: string,
  query: { last_by_subj: string } | { seq: number },
): Promise<StoredMsg | null> {
  return settle(bus, async () => (await streams(bus).jetstreamManager(false)).streams.getMessage(stream, query));
}

function isDefinite(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status !== 503 && error.code !== WRITE_IN_FLIGHT;
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  return cause instanceof InvalidArgumentError || cause instanceof PermissionViolationError;
}
