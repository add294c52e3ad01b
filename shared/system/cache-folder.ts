import { homedir } from "node:os";
import { join } from "node:path";

/** What is here can be deleted at any time, and is shared by all of a user's fleets. */
export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fleetmesh");
}
