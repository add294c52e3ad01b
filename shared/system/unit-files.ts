import { join } from "node:path";
import { type Home, inHome } from "./home.ts";

/** What the spawner, the supervisor and a unit's own processes share on disk. It outlives any of them. */
export interface UnitFiles {
  /** Its processes find this path in `FLEET_UNIT`, which is also how they are told from strangers. */
  folder: string;
  worktree: string;
  token: string;
  output: string;
  /** What was copied into the worktree or left there by setup, and so is not the pod's work. */
  notWork: string;
  /** A command pod's script, the id of the process that runs it, and its exit status. */
  command: string;
  pid: string;
  exit: string;
  /** Present when `fleet down` stopped the command, so that its end is no failure. */
  stopped: string;
  /** Present once its work is preserved and the worktree may go. */
  saved: string;
}

export function unitFiles(home: Home, id: string): UnitFiles {
  const folder = inHome(home, "units", id);
  const file = (name: string): string => join(folder, name);
  return {
    folder,
    worktree: inHome(home, "worktrees", id),
    token: file("token"),
    output: file("output.log"),
    notWork: file("not-work.json"),
    command: file("command.sh"),
    pid: file("pid"),
    exit: file("exit"),
    stopped: file("stopped"),
    saved: file("saved"),
  };
}
