import { readBinding } from "../../shared/bus/bindings.ts";
import { RETRIES } from "../../shared/model/limits.ts";
import { nameOf, unitId } from "../../shared/model/names.ts";
import { findUnit, isAtWork, type Posting, unitsOn } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import { podVariables } from "../../shared/system/environment.ts";
import { readNumber } from "../../shared/system/files.ts";
import { messageOf } from "../../shared/system/problem.ts";
import { unitMark } from "../../shared/system/processes.ts";
import { Reconciler } from "../../shared/system/reconciler.ts";
import type { Service } from "../../shared/system/service.ts";
import { unitFiles } from "../../shared/system/unit-files.ts";
import { clear, sweepUnitFolders } from "./clear.ts";
import commandPod from "./command-pod.sh";
import type { Multiplexer } from "./multiplexers/multiplexer.ts";
import { prepare } from "./prepare.ts";

const CONFIRM_START_MS = 2000;

/** Makes this machine's worktrees, panes and processes match the bindings placed here. */
export function runSpawner(service: Service, multiplexer: Multiplexer): undefined {
  const { home, bus, journal, log } = service;
  log.info({ multiplexer: multiplexer.name }, "command pods start here");

  const loop = new Reconciler<string>(
    async (id, failures) => {
      const posting = findUnit(journal.fleet, id);
      if (!posting) return undefined;
      const binding = await readBinding(bus, id);
      try {
        if (binding.state === "retired") await clear(service, posting);
        if (binding.state === "bound" && binding.machine === home.machine && isAtWork(posting)) {
          return await start(posting);
        }
      } catch (error) {
        if (failures >= RETRIES) await giveUp(posting, binding.state === "retired", clip(messageOf(error), 4000));
        throw error;
      }
      return undefined;
    },
    log,
    service.stop,
  );

  async function start(posting: Posting): Promise<number | undefined> {
    const { line, unit } = posting;
    if (!unit.workspace) await prepare(service, posting);
    const files = unitFiles(home, unit.id);
    // An agent's process is the supervisor's to start, since it speaks to it.
    if (!line.run || !unit.workspace || !isAtWork(posting) || readNumber(files.pid)) return undefined;
    // The mark is an argument as well, for systems that hide the environment of their own shell.
    await multiplexer.start(
      unit.id,
      ["sh", "-c", commandPod, unitMark(files.folder), files.folder, files.worktree],
      podVariables(home, unit),
    );
    return CONFIRM_START_MS;
  }

  async function giveUp({ unit }: Posting, isRetired: boolean, cause: string): Promise<void> {
    const from = { ...nameOf(unit), from: "spawner" } as const;
    if (!isRetired) await journal.append({ ...from, kind: "failed", text: `Its pod could not be started. ${cause}` });
    else if (!unit.kept) {
      const text = `Its work could not be saved, so its worktree stays. Take what you need and delete ${unitFiles(home, unit.id).worktree}. ${cause}`;
      await journal.append({ ...from, kind: "kept", text });
    }
  }

  journal.events.on(
    "entry",
    (entry) => (entry.kind === "started" || entry.kind === "retired") && loop.poke(unitId(entry)),
  );
  sweepUnitFolders(service);
  for (const { id } of unitsOn(journal.fleet, home.machine)) loop.poke(id);
}
