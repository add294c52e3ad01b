import { CommanderError } from "commander";
import { messageOf, Problem } from "../../shared/system/problem.ts";
import { output, printError } from "./output.ts";
import { buildProgram } from "./program.ts";

function fail(error: unknown): void {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    printError(messageOf(error));
    if (output.json) process.stdout.write(`${JSON.stringify({ error: messageOf(error) })}\n`);
    process.exitCode = error instanceof Problem ? error.status : 1;
  }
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
