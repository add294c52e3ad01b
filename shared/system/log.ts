import { destination, type Logger, pino, stdTimeFunctions } from "pino";

/** JSON lines on standard output, written at once so that a kill loses none. */
export function createLog(name: string): Logger {
  const level = process.env.FLEET_LOG || "info";
  return pino(
    { name, level, base: { pid: process.pid }, timestamp: stdTimeFunctions.isoTime },
    destination({ sync: true }),
  );
}
