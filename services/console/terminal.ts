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

/** Takes one of the choices, whole or by its first letter, and nothing that only resembles one. */
export async function choose<Choice extends string>(question: string, choices: Choice[]): Promise<Choice> {
  const typed = (await prompt(question)).toLowerCase();
  return choices.find((choice) => typed === choice || typed === choice[0]) ?? choose(question, choices);
}

export async function insist(question: string): Promise<string> {
  return (await prompt(question)) || insist(question);
}
