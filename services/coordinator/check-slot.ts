import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Term } from "../../shared/bus/term.ts";
import type { Source } from "../../shared/git/clone.ts";
import { addWorktree, removeWorktree, resetWorktree } from "../../shared/git/worktree.ts";
import { worktreeVariables } from "../../shared/system/environment.ts";
import { readEnd } from "../../shared/system/files.ts";
import { type Home, inHome } from "../../shared/system/home.ts";
import { freePort } from "../../shared/system/ports.ts";
import { stopMarked, unitMark } from "../../shared/system/processes.ts";
import { runCheck } from "../../shared/system/runnable.ts";
import type { Service } from "../../shared/system/service.ts";
import type { Job } from "./job.ts";

/** The worktree where a ship's checks run. Each term has its own, so a stale holder cannot disturb its successor's. */
export class CheckSlot {
  readonly #home: Home;
  readonly #ship: string;
  readonly #generation: number;

  constructor({ home }: Service, { ship, lease }: Term<"coordinator">) {
    this.#home = home;
    this.#ship = ship;
    this.#generation = lease.generation;
  }

  /** Ends the checks that earlier holders left running, and removes their slots. */
  async clearEarlier(): Promise<void> {
    const folder = inHome(this.#home, "checks", this.#ship);
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) {
      if (!(Number(/^check-(\d+)$/.exec(name)?.[1]) < this.#generation)) continue;
      await stopMarked(unitMark(join(folder, name)), 0);
      await removeWorktree(join(folder, name));
      rmSync(join(folder, `${name}.log`), { force: true });
    }
  }

  /** Runs setup and the check in a clean checkout of `commit`. */
  async check(
    { settings }: Job,
    source: Source,
    command: string,
    commit: string,
    abort: AbortSignal,
  ): Promise<{ failure?: string; output: Buffer }> {
    const cwd = inHome(this.#home, "checks", this.#ship, `check-${this.#generation}`);
    const variables = worktreeVariables(this.#home, this.#ship, cwd, await freePort("check"));
    const options = { env: variables, abort };
    const rebuild = (): Promise<void> =>
      removeWorktree(cwd).then(() => addWorktree(source, cwd, commit, undefined, options));
    // The last check may have left it in any state.
    await (existsSync(cwd) ? resetWorktree(source, cwd, commit, options).catch(rebuild) : rebuild());

    const log = `${cwd}.log`;
    writeFileSync(log, "");
    const failure = await runCheck(settings, command, { cwd, variables, log, abort });
    return { failure, output: readEnd(log) };
  }
}
