import { randomInt } from "node:crypto";
import getPort from "get-port";

/** Each kind of user draws from its own range, below those that the system hands to outgoing connections. */
const RANGES = { pod: [10_000, 20_000], check: [20_000, 25_000], bus: [25_000, 32_000] } as const;

export function freePort(
  user: keyof typeof RANGES,
  { taken = [], preferred }: { taken?: number[]; preferred?: number } = {},
): Promise<number> {
  const [low, high] = RANGES[user];
  const candidates = Array.from({ length: 20 }, () => randomInt(low, high));
  return getPort({ port: preferred ? [preferred, ...candidates] : candidates, exclude: taken, host: "127.0.0.1" });
}
