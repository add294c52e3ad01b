import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { FLEET_IDENTITY, git, withSettings } from "../../../shared/git/git.ts";
import { childEnvironment } from "../../../shared/system/environment.ts";
import { Problem } from "../../../shared/system/problem.ts";
import { inPackage, programPath } from "../../../shared/system/programs.ts";
import { indent, paint, say } from "../output.ts";

/** Takes the example mission to a landed trunk through the real command line, in a fleet and a repository of its own. */
export async function demo(): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fleet-demo-")));
  const repository = join(folder, "textkit");
  const env = childEnvironment({
    FLEET_HOME: join(folder, "fleet"),
    FLEET_MUX: process.env.FLEET_MUX,
    FLEET_NATS_SERVER: process.env.FLEET_NATS_SERVER,
    // Neither the user's agent nor their signing key is wanted here.
    FLEET_CLAUDE: join(folder, "no-agent"),
    GIT_CONFIG_GLOBAL: "/dev/null",
    EXAMPLE: inPackage("examples/textkit/pieces"),
  });
  const run = (args: string[]): Promise<{ exitCode?: number }> =>
    execa(process.execPath, [programPath("fleet"), ...args], {
      cwd: repository,
      env,
      extendEnv: false,
      stdin: "ignore",
      stdout: "inherit",
      stderr: "inherit",
      reject: false,
    });
  const step = async (expected: number, ...args: string[]): Promise<void> => {
    say(`\n${paint.bold(`$ fleet ${args.join(" ")}`)}`);
    if ((await run(args)).exitCode !== expected) throw new Problem("The example did not finish.");
  };

  say("This runs an example mission in a throwaway fleet, on a small throwaway repository.");
  say("No model is used: its pods are shell commands that stand where agents would.");
  cpSync(inPackage("examples/textkit/repository"), repository, { recursive: true });
  cpSync(inPackage("examples/textkit/plan.yaml"), join(folder, "plan.yaml"));
  const identity = withSettings(FLEET_IDENTITY);
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "."],
    [...identity, "commit", "-m", "Start textkit"],
  ])
    await git(repository, args, { env });

  // Ctrl-C ends the step that is running, and the fleet is still stopped below.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  try {
    await step(0, "ship", "board");
    await step(3, "run", "../plan.yaml", "--wait");
    await step(0, "grant", "text-helpers");
    await step(0, "wait", "text-helpers");
    say(
      `\n${paint.bold("$ git log --oneline --first-parent")}\n${indent(await git(repository, ["log", "--oneline", "--first-parent"], { env }))}`,
    );
  } finally {
    await execa(process.execPath, [programPath("fleet"), "down"], { env, extendEnv: false });
    rmSync(folder, { recursive: true, force: true });
  }
  say("\nThe throwaway fleet is stopped and gone. With Claude Code logged in, try this in your own repository:\n");
  say(indent(paint.bold('fleet ask "Add a test for the trickiest untested function" --wait')));
}
