import { EventEmitter } from "node:events";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import type { Home, Identity } from "../system/home.ts";
import { messageOf, Problem } from "../system/problem.ts";
import { addressOf, urlFor } from "./address.ts";

export interface Bus {
  nats: NatsConnection;
  /** Each identity hears only its own replies. */
  inboxPrefix: string;
  /** False while the server cannot be reached. The connection keeps trying for ever. */
  connected: boolean;
  events: EventEmitter<{ reconnect: []; disconnect: [] }>;
}

/** With `persist`, waits for a server that is not there yet. */
export async function connectBus(home: Home, identity: Identity, { persist = false } = {}): Promise<Bus> {
  const address = addressOf(home);
  if (!address) throw new Problem("This fleet has no bus yet. Run `fleet up`, or set FLEET_NATS_URL.");
  const { host, protocol, username, password } = urlFor(home, address, identity);
  const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)];
  const inboxPrefix = `_${identity}`;
  const nats = await connect({
    servers: host,
    ...(pass ? { user, pass } : { token: user || undefined }),
    tls: protocol === "tls:" ? {} : undefined,
    inboxPrefix,
    waitOnFirstConnect: persist,
    timeout: 5000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 100,
    reconnectJitter: 50,
    pingInterval: 15_000,
    noAsyncTraces: true,
  }).catch((error: unknown) => {
    throw new Problem(`Cannot reach the bus at ${host}: ${messageOf(error) || "connection refused"}.`);
  });

  const bus: Bus = { nats, inboxPrefix, connected: true, events: new EventEmitter() };
  bus.events.setMaxListeners(0);
  void watchStatus(bus);
  return bus;
}

export function serverVersion({ nats }: Bus): string {
  return nats.info?.version ?? "0";
}

export function flushBus({ nats }: Bus): Promise<void> {
  return nats.flush();
}

export function closeBus({ nats }: Bus): Promise<void> {
  return nats.close();
}

async function watchStatus(bus: Bus): Promise<void> {
  for await (const { type } of bus.nats.status()) {
    if (type !== "disconnect" && type !== "reconnect") continue;
    bus.connected = type === "reconnect";
    bus.events.emit(type);
  }
}
