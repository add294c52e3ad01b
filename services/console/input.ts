import { createReadStream } from "node:fs";
import { codeOf, invalid, messageOf } from "../../shared/system/problem.ts";

/** Reads a file, or standard input for `-`, as text. It stops reading at the limit. */
export async function readInput(path: string, limitBytes: number): Promise<string> {
  const name = path === "-" ? "The input" : path;
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of path === "-" ? process.stdin : createReadStream(path)) {
      size += piece.length;
      if (size > limitBytes) break;
      pieces.push(piece);
    }
  } catch (error) {
    throw invalid(
      codeOf(error) === "ENOENT" || codeOf(error) === "EISDIR"
        ? `There is no file ${path}.`
        : `${name} cannot be read: ${messageOf(error)}.`,
    );
  }
  if (size > limitBytes) {
    throw invalid(
      `${name} is over the limit of ${limitBytes >= 2 ** 20 ? `${limitBytes / 2 ** 20} MB` : `${limitBytes / 1024} KB`}.`,
    );
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(pieces)).replaceAll("\r\n", "\n");
  } catch {
    throw invalid(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}
