import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Term } from "../../shared/bus/term.ts";
import type { Source } from "../../shared/git/clone.ts";
import type { GitOptions } from "../../shared/git/git.ts";
import { copyIndex } from "../../shared/git/index-file.ts";
import { addWorktree, checkOutAlike, gitFolderOf, removeWorktree, reuseWorktree } from "../../shared/git/worktree.ts";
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
  #last?: { commit: string; settings: string };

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
      for (const ending of ["log", "index"]) rmSync(join(folder, `${name}.${ending}`), { force: true });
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
    await this.#checkOut(source, cwd, commit, { env: variables, abort });

    const log = `${cwd}.log`;
    writeFileSync(log, "");
    const failure = await runCheck(settings, command, { cwd, variables, log, abort });
    return { failure, output: readEnd(log) };
  }

  /** The last check's files are kept where that gives just what a fresh checkout would. */
  async #checkOut(source: Source, cwd: string, commit: string, options: GitOptions): Promise<void> {
    const [last, index] = [this.#last, `${cwd}.index`];
    const settings = JSON.stringify([source.habits.config, source.habits.info]);
    this.#last = undefined;
    const afresh = (): Promise<void> =>
      removeWorktree(cwd).then(() => addWorktree(source, cwd, commit, undefined, options));
    const isAlike = last?.settings === settings && (await checkOutAlike(source.clone, cwd, last.commit, commit));
    await (isAlike ? reuseWorktree(source, cwd, index, commit, options).catch(afresh) : afresh());
    copyIndex(join(gitFolderOf(cwd), "index"), index);
    this.#last = { commit, settings };
  }
}
