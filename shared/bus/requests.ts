import { setTimeout as sleep } from "node:timers/promises";
import { createInbox, type Msg } from "@nats-io/transport-node";
import type { ZodType } from "zod";
import type { CallName, Replies, Request } from "../model/calls.ts";
import { messageOf, Problem, statusOf } from "../system/problem.ts";
import { decode, encode } from "./codec.ts";
import type { Bus } from "./connection.ts";

type Outcome<T> = { reply: T } | { problem: string; status: number };

/** A reply may be larger than one message. A piece shorter than this is the last. */
const PIECE_BYTES = 256 * 1024;
const SILENCE_MS = 5000;
const PATIENCE_MS = 30_000;

export class Unanswered extends Problem {}

/**
 * Makes a request, and makes it again while its service restarts, so every handler must be safe to run twice.
 * `to` picks one of several services that answer it, such as a ship's captain.
 */
export async function call<Name extends CallName>(
  bus: Bus,
  name: Name,
  request: Request<Name>,
  { to = "any", patienceMs = PATIENCE_MS, silenceMs = SILENCE_MS } = {},
): Promise<Replies[Name]> {
  const deadline = performance.now() + patienceMs;
  do {
    const bytes = await exchange(bus, `call.${name}.${to}`, encode(request), silenceMs);
    const outcome = bytes && (decode(bytes) as Outcome<Replies[Name]> | undefined);
    if (outcome && "problem" in outcome) throw new Problem(outcome.problem, outcome.status);
    if (outcome) return outcome.reply;
    await sleep(20);
  } while (performance.now() < deadline);
  throw new Unanswered("The fleet does not answer. Run `fleet doctor` to see which part is down.");
}

/** Answers a request until the returned function is called. */
export function answer<Name extends CallName>(
  bus: Bus,
  name: Name,
  schemas: { [N in CallName]: ZodType<Request<N>> },
  handle: (request: Request<Name>) => Replies[Name] | Promise<Replies[Name]>,
  to = "any",
): () => void {
  const respond = async (message: Msg): Promise<void> => {
    let outcome: Outcome<Replies[Name]>;
    try {
      outcome = { reply: await handle(schemas[name].parse(decode(message.data))) };
    } catch (error) {
      outcome = { problem: messageOf(error), status: statusOf(error) };
    }
    const bytes = encode(outcome);
    for (let at = 0; at <= bytes.length; at += PIECE_BYTES) message.respond(bytes.subarray(at, at + PIECE_BYTES));
  };
  const callback = (error: Error | null, message: Msg): void => void (error ?? respond(message));
  const subscription = bus.nats.subscribe(`call.${name}.${to}`, { queue: name, callback });
  return () => subscription.unsubscribe();
}

/** The whole reply, or undefined if nobody answers or the answer breaks off. */
function exchange(bus: Bus, subject: string, body: Uint8Array, silenceMs: number): Promise<Buffer | undefined> {
  if (!bus.connected) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const pieces: Uint8Array[] = [];
    const settle = (bytes?: Buffer): void => {
      clearTimeout(timer);
      bus.events.off("disconnect", settle);
      subscription.unsubscribe();
      resolve(bytes);
    };
    const timer = setTimeout(settle, silenceMs);
    bus.events.on("disconnect", settle);
    const reply = createInbox(bus.inboxPrefix);
    const subscription = bus.nats.subscribe(reply, {
      callback: (error, message) => {
        if (error || message.headers?.code === 503) return settle();
        pieces.push(message.data);
        if (message.data.length < PIECE_BYTES) settle(Buffer.concat(pieces));
      },
    });
    bus.nats.publish(subject, body, { reply });
  });
}
