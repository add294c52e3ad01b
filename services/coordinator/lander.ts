import type { Term } from "../../shared/bus/term.ts";
import type { Candidate } from "../../shared/git/candidate.ts";
import { mirrorTrunk, syncClone } from "../../shared/git/clone.ts";
import { advanceFence, FENCE } from "../../shared/git/fence.ts";
import { fetchFrom, isAncestor } from "../../shared/git/git.ts";
import { type Mover, rehearseMove, startMover } from "../../shared/git/landing/attempt.ts";
import type { Move } from "../../shared/git/landing/intent.ts";
import { recoverAll } from "../../shared/git/landing/recover.ts";
import { commonFolderOf, readTrunk } from "../../shared/git/repository.ts";
import { label } from "../../shared/model/rules/rule.ts";
import type { Ship } from "../../shared/model/state.ts";
import { short } from "../../shared/model/text.ts";
import type { Service } from "../../shared/system/service.ts";
import { about, type Job } from "./job.ts";

/** The user's repository, once the fence there is this term's. */
interface Ground {
  home: string;
  commonFolder: string;
  fence: string;
}

/** Moves one ship's trunk. A fenced entry decides each landing, and git's fence guards the move itself. */
export class Lander {
  readonly #service: Service;
  readonly #term: Term<"coordinator">;
  #ground?: Ground;
  #mover?: Mover;

  constructor(service: Service, term: Term<"coordinator">) {
    this.#service = service;
    this.#term = term;
  }

  /** Clears what a killed landing left, and advances the fence. After this no earlier holder can move trunk. */
  async secure({ name, settings: { home } }: Ship): Promise<Ground> {
    const { generation } = this.#term.lease;
    this.#ground = undefined;
    const commonFolder = await commonFolderOf(home);
    await recoverAll(commonFolder, generation);
    const fence = await advanceFence(home, { fleet: this.#service.home.fleet, ship: name, generation });
    if (!fence) {
      const reason = `Refused by the fence ${FENCE} in ${home}: a later coordinator holds it.`;
      this.#term.end(reason);
      throw new Error(reason);
    }
    this.#ground = { home, commonFolder, fence };
    return this.#ground;
  }

  /** Gets ready for a landing that is likely to come. `standDown` must follow. */
  standBy(): void {
    if (this.#ground) this.#mover ??= startMover(this.#ground.commonFolder, this.#term.lease.generation);
  }

  standDown(): void {
    this.#mover?.dismiss();
    this.#mover = undefined;
  }

  /** Returns what is in the way, if anything is. A change that has waited before looks first, and writes nothing. */
  async land(
    job: Job,
    old: string,
    { commit, tree }: Candidate,
    grant: string,
    lookFirst: boolean,
  ): Promise<string | undefined> {
    const { ship, line, settings, clone } = job;
    const { home, commonFolder, fence } = this.#ground?.home === settings.home ? this.#ground : await this.secure(ship);
    const { generation } = this.#term.lease;
    const move: Move = { home, trunk: settings.trunk, old, new: commit, fence, reason: `fleet: land ${label(line)}` };
    await fetchFrom(home, clone, [commit]);
    const rehearsal = lookFirst ? await rehearseMove(move, commonFolder, generation) : undefined;
    if (rehearsal && "obstacle" in rehearsal) return rehearsal.obstacle;

    const text = `Landing it: ${settings.trunk} moves from ${short(old)} to ${short(commit)}.`;
    const refusal = await this.#term.append({ kind: "landing", ...about(job), old, new: commit, tree, grant, text });
    if (refusal) return undefined;
    const mover = this.#mover?.commonFolder === commonFolder ? this.#mover : startMover(commonFolder, generation);
    const result = await mover.move(move);
    if ("moved" in result) return mirrorTrunk(clone, commit).then(() => this.#landed(job, commit));

    this.#service.log.warn({ ship: ship.name, ...about(job), ...result }, "trunk did not move");
    await this.settle(job, move);
    if ("obstacle" in result) return result.obstacle;
    const hasMoved = this.#ground?.fence !== fence || (await readTrunk(home, settings.trunk)) !== old;
    if (hasMoved) return undefined;
    throw new Error(`${settings.trunk} cannot be moved in ${home}: ${result.stale}`);
  }

  /** Closes an open intent, whoever made it, by reading trunk's ancestry. */
  async settle(job: Job, intent: { new: string }): Promise<undefined> {
    await this.secure(job.ship);
    const { commit: trunk } = await syncClone(job.clone, job.settings);
    if (await isAncestor(job.clone, intent.new, trunk)) return this.#landed(job, intent.new);
    await this.#term.append({
      kind: "aborted",
      ...about(job),
      text: `That landing did not happen. ${job.settings.trunk} is at ${short(trunk)}.`,
    });
  }

  async #landed(job: Job, commit: string): Promise<undefined> {
    this.#service.log.info({ ship: job.ship.name, ...about(job), commit }, "landed");
    await this.#term.append({
      kind: "landed",
      ...about(job),
      commit,
      text: `Landed on ${job.settings.trunk} as ${short(commit)}.`,
    });
  }
}
