import { rmSync } from "node:fs";
import { syncClone } from "../../shared/git/clone.ts";
import { addWorktree, removeWorktree } from "../../shared/git/worktree.ts";
import { withLog } from "../../shared/model/text.ts";
import type { ShipView } from "../../shared/model/views/types.ts";
import { worktreeVariables } from "../../shared/system/environment.ts";
import { readEnd } from "../../shared/system/files.ts";
import { cloneOf, type Home, inHome } from "../../shared/system/home.ts";
import { freePort } from "../../shared/system/ports.ts";
import { Problem } from "../../shared/system/problem.ts";
import { runCheck } from "../../shared/system/runnable.ts";
import { indent, paint, safe, say } from "./output.ts";

/** Runs setup and the check on trunk as a pod's change will meet them, so that a wrong guess shows before any agent is paid. */
export async function proveCheck(home: Home, ship: ShipView, check: string): Promise<void> {
  const cwd = inHome(home, "checks", ship.name, `proof-${process.pid}`);
  const log = `${cwd}.log`;
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  process.on("SIGINT", interrupt);
  const began = performance.now();
  try {
    say(paint.dim(`Running it on ${safe(ship.trunk)}…`));
    const source = await syncClone(cloneOf(home, ship.name), ship);
    await addWorktree(source, cwd, source.commit, undefined, {});
    const variables = worktreeVariables(home, ship.name, cwd, await freePort("check"));
    const failure = await runCheck(ship, check, { cwd, variables, log, abort: interrupted.signal });
    if (!failure) return say(paint.green(`Green, in ${((performance.now() - began) / 1000).toFixed(1)} s.`));
    say(indent(safe(withLog(`${failure}.`, readEnd(log).toString()))));
    say(paint.yellow("Nothing lands on a red check. Fix trunk, or change setup, check or copy with `fleet ship set`."));
  } catch (error) {
    throw interrupted.signal.aborted ? new Problem("Stopped. The ship is boarded, and its check is unproven.") : error;
  } finally {
    process.off("SIGINT", interrupt);
    await removeWorktree(cwd);
    rmSync(log, { force: true });
  }
}
