import { stripVTControlCharacters } from "node:util";

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function firstLine(text: string, length = 72): string {
  return clip(text.trim().split("\n", 1)[0]?.trim() ?? "", length);
}

/** A log without its colours and progress bars' carriage returns. */
export function plainLog(log: string): string {
  return stripVTControlCharacters(log)
    .replace(/\r+\n?/g, "\n")
    .trimEnd();
}

/** Adds the end of a log, which is where a failure usually explains itself. */
export function withLog(sentence: string, log: string): string {
  const tail = plainLog(log.slice(-32_000)).slice(-8000).split("\n").slice(-60);
  return [sentence, ...tail].join("\n").trimEnd();
}

/** The first few of a list that may be long. */
export function some(items: string[], most = 8): string {
  const rest = items.length - most;
  return `${items
    .slice(0, most)
    .map((item) => clip(item, 300))
    .join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

/** Not `toLocaleString`, whose first call costs a command a third of its time. */
export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function short(commit: string): string {
  return commit.slice(0, 10);
}
