import { createInterface } from "node:readline/promises";
import { Problem } from "../../shared/system/problem.ts";
import { output } from "./output.ts";

export function canPrompt(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && !output.json;
}

export async function prompt(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return (await lines.question(`${question} `)).trim();
  } catch {
    throw new Problem("Stopped.");
  } finally {
    lines.close();
  }
}

/** Yes is the default on a terminal. Anywhere else nobody has agreed. */
export async function offer(question: string): Promise<boolean> {
  return canPrompt() && /^(y|yes|)$/i.test(await prompt(`${question} [Y/n]`));
}
