import { moveWork } from "../../shared/git/work.ts";
import type { Turn } from "../../shared/model/state.ts";
import { short, some } from "../../shared/model/text.ts";
import { worktreeVariables } from "../../shared/system/environment.ts";
import { recordNotWork } from "../../shared/system/pod-tree.ts";
import { makeRunnable } from "../../shared/system/runnable.ts";
import type { Pod } from "./pod.ts";

/**
 * Moves an agent's work onto the trunk that it was sent back from, and makes the worktree runnable there.
 * Git's mechanics are the fleet's job. The agent is left only the judgment: the conflicts themselves.
 */
export async function rebase(pod: Pod, turn: Turn, onto: string): Promise<void> {
  const { service, ship, unit, files } = pod;
  const { ref, paths, conflicts } = await moveWork(pod.tree, onto, turn.id.slice(0, 8));
  const variables = worktreeVariables(service.home, ship.name, files.folder, unit.workspace?.port ?? 0);
  const site = { cwd: files.worktree, variables, log: files.output, abort: service.stop };
  const failure = await makeRunnable(ship.settings, site, { holdsWork: true });
  await recordNotWork(service.home, pod, ship.settings, paths);

  const news = [
    `The work now lies, uncommitted, on top of ${ship.settings.trunk} at ${short(onto)}.`,
    ...(conflicts.length > 0
      ? [
          `These conflict: ${some(conflicts, 50)}. Text files have markers. For a binary, deleted or displaced file, your side is in \`git show ${ref}:PATH\`.`,
        ]
      : []),
    ...(failure ? [`${failure}, so it must be run again.`] : []),
  ];
  await pod.record({ kind: "rebased", base: onto, text: news.join(" ") });
}
