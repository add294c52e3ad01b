import { readText, writeWhole } from "../system/files.ts";
import { type Home, type Identity, inHome } from "../system/home.ts";
import { invalid } from "../system/problem.ts";

/** Where a home's bus is: on the port of its managed server, or at the URL of an existing one. */
export type Address = { port: number } | { url: string };

export function storedAddress(home: Home): Address | undefined {
  const text = readText(inHome(home, "bus", "address.json"));
  return text === undefined ? undefined : JSON.parse(text);
}

export function storeAddress(home: Home, address: Address): void {
  writeWhole(inHome(home, "bus", "address.json"), JSON.stringify(address));
}

/**
 * A home keeps to the kind of bus that it started with, since its history is there: a shell without
 * `FLEET_NATS_URL` must not find an empty fleet. The variable may still move an existing server's address.
 */
export function addressOf(home: Home): Address | undefined {
  const stored = storedAddress(home);
  const url = process.env.FLEET_NATS_URL;
  if (url && stored && "port" in stored) {
    throw invalid(`The fleet in ${home.path} has its own bus. Unset FLEET_NATS_URL, or choose another FLEET_HOME.`);
  }
  return url ? { url } : stored;
}

/** The address with credentials in it. An existing server has only those that its URL came with. */
export function urlFor(home: Home, address: Address, identity: Identity): URL {
  if ("port" in address) return new URL(`nats://${identity}:${home.passwords[identity]}@127.0.0.1:${address.port}`);
  const url = address.url.includes("://") ? address.url : `nats://${address.url}`;
  if (!URL.canParse(url)) throw invalid("FLEET_NATS_URL is not a URL. Write it as nats://USER:PASSWORD@HOST:PORT.");
  return new URL(url);
}
