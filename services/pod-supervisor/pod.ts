import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Refusal } from "../../shared/bus/journal.ts";
import type { PodTree } from "../../shared/git/pod-tree.ts";
import { commitWork } from "../../shared/git/work.ts";
import { gitFolderOf } from "../../shared/git/worktree.ts";
import type { Draft, EntryOf, Without } from "../../shared/model/entries.ts";
import { nameOf, type UnitName } from "../../shared/model/names.ts";
import { isAtWork, type Line, type Posting, type Ship, type Unit } from "../../shared/model/state.ts";
import { podTree } from "../../shared/system/pod-tree.ts";
import { stopMarked, unitMark } from "../../shared/system/processes.ts";
import type { Service } from "../../shared/system/service.ts";
import { type UnitFiles, unitFiles } from "../../shared/system/unit-files.ts";

type About<K extends Draft["kind"]> = Without<Draft<EntryOf<K>>, keyof UnitName | "from">;

/** One unit as its supervisor handles it. The ship, line and unit are the journal's own, and so always current. */
export class Pod implements Posting {
  readonly service: Service;
  readonly ship: Ship;
  readonly line: Line;
  readonly unit: Unit;
  readonly files: UnitFiles;

  constructor(service: Service, { ship, line, unit }: Posting) {
    this.service = service;
    this.ship = ship;
    this.line = line;
    this.unit = unit;
    this.files = unitFiles(service.home, unit.id);
  }

  get isAtWork(): boolean {
    return isAtWork(this);
  }

  get tree(): PodTree {
    return podTree(this.service.home, this);
  }

  /** Appends what the supervisor has seen of it. */
  record(draft: About<"delivered" | "rebased" | "idled" | "interrupted" | "asked" | "failed">): Promise<Refusal> {
    return this.service.journal.append({ ...draft, ...nameOf(this.unit), from: "supervisor" });
  }

  /** Appends what it says itself. */
  say(draft: About<"posted" | "planned" | "reported" | "asked">): Promise<Refusal> {
    return this.service.journal.append({ ...draft, ...nameOf(this.unit), from: "pod" });
  }

  /** Commits its work, if it is a change line, and reports it done. */
  async report(summary: string): Promise<Refusal> {
    const change =
      this.line.kind === "change"
        ? await commitWork(this.tree, summary, this.line.id, { squash: !this.line.run })
        : undefined;
    return this.say({ kind: "reported", text: summary, change });
  }

  /** Ends all its processes. A lock that one of them held is then nobody's. */
  async stopProcesses(): Promise<void> {
    await stopMarked(unitMark(this.files.folder));
    rmSync(join(gitFolderOf(this.files.worktree), "index.lock"), { force: true });
  }
}
