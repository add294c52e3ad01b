import type { Unit } from "../model/state.ts";
import type { Home } from "./home.ts";
import { unitFiles } from "./unit-files.ts";

export type Environment = Record<string, string | undefined>;

/**
 * The fleet's own settings, which hold its bus address, and git's pointers to some other repository.
 * A landing's mark is passed on, so that recovery can end every git that the landing started.
 */
const WITHHELD =
  /^(FLEET_(?!LANDING$)|TMUX(_PANE)?$|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$)/;

const inherited: Environment = Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name)));

/** The environment of everything that the fleet runs but is not the fleet: git, pods, checks. */
export function childEnvironment(added: Environment = {}): Environment {
  return { ...inherited, ...added };
}

/** The options that make execa run a program in that environment and no other. */
export function inChildEnvironment(added?: Environment): { env: Environment; extendEnv: false } {
  return { env: childEnvironment(added), extendEnv: false };
}

/** Setup gets these, and no line's variables. `folder` marks the processes as the fleet's. */
export function worktreeVariables(home: Home, ship: string, folder: string, port: number): Record<string, string> {
  return { FLEET_UNIT: folder, FLEET_SHIP: ship, FLEET_MACHINE: home.machine, FLEET_PORT: String(port) };
}

export function podVariables(home: Home, { id, ship, mission, line, workspace }: Unit): Record<string, string> {
  const variables = worktreeVariables(home, ship, unitFiles(home, id).folder, workspace?.port ?? 0);
  return { ...variables, FLEET_MISSION: mission, FLEET_LINE: line };
}
