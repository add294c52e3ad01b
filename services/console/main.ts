import { CommanderError } from "commander";
import { messageOf, statusOf } from "../../shared/system/problem.ts";
import { output, printError } from "./output.ts";
import { buildProgram } from "./program.ts";

function fail(error: unknown): void {
  // The parser has printed its own words, and stops this way after --help too.
  const isParser = error instanceof CommanderError;
  if (isParser && error.exitCode === 0) return;
  if (!isParser) printError(messageOf(error));
  if (output.json || (isParser && process.argv.includes("--json"))) {
    process.stdout.write(`${JSON.stringify({ error: messageOf(error) })}\n`);
  }
  process.exitCode = isParser ? 2 : statusOf(error);
}

function leave(): void {
  process.stdout.write("", () => process.exit());
}

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on("error", () => process.exit());
process.on("uncaughtException", (error) => {
  fail(error);
  leave();
});
void buildProgram().parseAsync().catch(fail).then(leave);
