import { appendFileSync } from "node:fs";
import { furnish } from "../git/furnish.ts";
import type { Settings } from "../model/settings.ts";
import { firstLine } from "../model/text.ts";
import { messageOf } from "./problem.ts";
import { runShell, type ShellRun } from "./shell.ts";

// Pods and checks get the same worktree. Each function here returns what went wrong, if anything did.

type Site = Omit<ShellRun, "timeoutSeconds">;

/** Adds submodules and the ship's `copy` files to a fresh checkout, and runs its setup. */
export async function makeRunnable(
  settings: Settings,
  site: Site,
  { holdsWork = false } = {},
): Promise<string | undefined> {
  try {
    await furnish(site.cwd, settings, { env: site.variables, abort: site.abort, holdsWork });
  } catch (error) {
    site.abort.throwIfAborted();
    appendFileSync(site.log, `${messageOf(error)}\n`);
    return "Its submodules or copied files could not be put in place";
  }
  return settings.setup ? runStep("Setup", settings.setup, settings, site) : undefined;
}

export async function runCheck(settings: Settings, check: string, site: Site): Promise<string | undefined> {
  return (await makeRunnable(settings, site)) ?? runStep("The check", check, settings, site);
}

async function runStep(step: string, command: string, { timeout }: Settings, site: Site): Promise<string | undefined> {
  const failure = await runShell(command, { ...site, timeoutSeconds: timeout });
  return failure && `${step} (${firstLine(command)}) ${failure}`;
}
