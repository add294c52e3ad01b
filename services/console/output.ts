import picocolors from "picocolors";

export const output = { json: false };

export const paint = picocolors.createColors(process.stdout.isTTY === true && !process.env.NO_COLOR);

/** Prints the JSON value under `--json`, and otherwise the words. */
export function present(value: unknown, words: string | (() => string)): void {
  const text = output.json ? JSON.stringify(value) : typeof words === "string" ? words : words();
  if (text) process.stdout.write(`${text}\n`);
}

/** Words for a person. `--json` drops them. */
export function say(text: string): void {
  if (!output.json) process.stdout.write(`${text}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${safe(text)}\n`);
}

/** Makes control characters visible, so that an agent's or a command's text cannot drive the terminal or hide a part of itself. */
export function safe(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

export type Cell = string | [text: string, colour: (text: string) => string];

/** Aligns rows in columns. Cells are made safe here. */
export function table(rows: Cell[][], leastWidths: number[] = []): string {
  const plain = rows.map((row) => row.map((cell) => safe(typeof cell === "string" ? cell : cell[0])));
  const widths = (plain[0] ?? []).map((_cell, column) =>
    plain.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), leastWidths[column] ?? 0),
  );
  const format = (cell: Cell, text: string, width: number): string =>
    `${typeof cell === "string" || !text ? text : cell[1](text)}${" ".repeat(width - text.length)}`;
  return rows
    .map((row, at) =>
      row
        .map((cell, column) => format(cell, plain[at]?.[column] ?? "", widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
