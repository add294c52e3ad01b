import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { call } from "../../../shared/bus/requests.ts";
import { hasTrunkOf } from "../../../shared/git/clone.ts";
import {
  findRepository,
  guessTrunk,
  hasBranch,
  hasCommit,
  ignoredFiles,
  rootOfTrunk,
} from "../../../shared/git/repository.ts";
import { freeName, NAME, NAME_RULE, slug } from "../../../shared/model/names.ts";
import type { Settings } from "../../../shared/model/settings.ts";
import { some } from "../../../shared/model/text.ts";
import type { ShipView } from "../../../shared/model/views/types.ts";
import { cloneOf } from "../../../shared/system/home.ts";
import { invalid } from "../../../shared/system/problem.ts";
import { Council } from "../council.ts";
import { detectCommands, LOCKFILES } from "../detect.ts";
import { paint, present, safe, say } from "../output.ts";
import { proveCheck } from "../prove.ts";
import { renderShip } from "../render.ts";
import { canPrompt, offer, prompt } from "../terminal.ts";
import { amend, configure, settingsOf, type Typed } from "./ships.ts";

const DEFAULTS = { timeout: 1800, copy: [], common: LOCKFILES, pods: 4, harness: "claude" } satisfies Partial<Settings>;

export async function board(path: string | undefined, options: Typed & { name?: string }): Promise<void> {
  if (options.name !== undefined && !NAME.test(options.name)) {
    throw invalid(`"${options.name}" is not a ship's name: ${NAME_RULE}.`);
  }
  const home = await boardable(resolve(path ?? "."));
  const ship = await boardRepository(await Council.convene(), home, options);
  present(ship, `\nNext: ${paint.bold('fleet ask "what you want done"')}`);
}

/** For a command that needs a ship, in a folder that is in none. */
export async function offerToBoard(council: Council): Promise<ShipView> {
  const home = await boardable(process.cwd());
  const known = (await call(council.bus, "ships", {})).find((ship) => ship.home === home);
  if (known) return known;
  if (await offer(`${safe(home)} is not boarded yet. Board it now?`)) return boardRepository(council, home, {});
  throw invalid(`${home} is not boarded yet. Run \`fleet ship board\` there first, or name a ship with --ship.`);
}

async function boardable(folder: string): Promise<string> {
  const home = await findRepository(folder);
  if (!(await hasCommit(home))) throw invalid(`${home} has no commit yet. Make a first commit, then board it.`);
  return home;
}

/** Boarding a ship again keeps its settings, but for those given. */
async function boardRepository(council: Council, home: string, typed: Typed & { name?: string }): Promise<ShipView> {
  const { name, known } = await identify(council, home, typed.name);
  const base = known ? { ...settingsOf(known), home } : await detect(home, council.home.machine, typed);
  const secrets = known || typed.copy ? [] : await envFiles(home);
  const settings = await askForTheRest(await amend(base, typed), secrets);

  const { revision } = await call(council.bus, "names", { ship: name });
  const ship = await configure(council, name, revision, settings, `Boarded ${home}.`);
  const { check, copy } = ship;
  say(`${known ? "Updated" : "Boarded"} ${paint.bold(name)}.\n${renderShip(ship)}`);
  if (secrets.length > 0 && copy.length === 0) {
    say(`\nWorktrees will not have ${safe(some(secrets))}. If they need it: fleet ship set copy PATH…`);
  }
  if (check === null) {
    say('\nSet a check with `fleet ship set check "COMMAND"`, or do without by `fleet ship set check none`.');
  } else if (check !== "none" && (await offer("\nProve the check once now, in a fresh worktree?"))) {
    await proveCheck(council.home, ship, check);
  }
  return ship;
}

/** The name that a repository gets, and the ship that it already is, if any. */
async function identify(
  council: Council,
  home: string,
  wanted: string | undefined,
): Promise<{ name: string; known?: ShipView }> {
  const ships = await call(council.bus, "ships", {});
  const named = (name: string): ShipView | undefined => ships.find((ship) => ship.name === name);
  const known =
    ships.find((ship) => ship.home === home) ?? (wanted ? named(wanted) : await movedShip(council, ships, home));
  if (!known) {
    const folder = basename(home);
    return {
      name: wanted ?? freeName(NAME.test(folder) ? folder : slug(folder, "ship"), (name) => Boolean(named(name))),
    };
  }
  if (wanted && known.name !== wanted) {
    throw invalid(`${home} is already boarded as ${known.name}. To rename it, first: fleet ship remove ${known.name}`);
  }
  if (known.home !== home && existsSync(known.home)) {
    throw invalid(`The name ${known.name} belongs to ${known.home}. Choose another --name.`);
  }
  return { name: known.name, known };
}

async function askForTheRest(settings: Settings, secrets: string[]): Promise<Settings> {
  if (!canPrompt()) return settings;
  const copying = `Copy ${safe(some(secrets))} into each worktree? Agents and checks can read it; it never enters git.`;
  const checking = "No check was found. Which command must pass before a change lands (Enter to decide later)?";
  return amend(settings, {
    copy: secrets.length > 0 && (await offer(copying)) ? secrets : undefined,
    check: (settings.check === null && (await prompt(checking))) || undefined,
  });
}

/** The ship whose repository is gone from its place, and whose trunk this one has. */
async function movedShip(council: Council, ships: ShipView[], home: string): Promise<ShipView | undefined> {
  for (const ship of ships.filter((each) => !existsSync(each.home))) {
    if (await hasTrunkOf(home, cloneOf(council.home, ship.name))) return ship;
  }
  return undefined;
}

async function detect(home: string, machine: string, typed: Typed): Promise<Settings> {
  const trunk = typed.trunk?.toString() ?? (await guessTrunk(home));
  if (!trunk || !(await hasBranch(home, trunk))) {
    throw invalid(`${home} has no local branch ${trunk ? `named ${trunk}` : "to land on"}. Name one with --trunk.`);
  }
  return { home, machine, trunk, ...DEFAULTS, ...(await detectCommands(await rootOfTrunk(home, trunk))) };
}

async function envFiles(home: string): Promise<string[]> {
  return (await ignoredFiles(home)).filter((path) => /^\.env(\..+)?$/.test(basename(path)));
}
