import {
  closeSync,
  fstatSync,
  linkSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "./problem.ts";

/** Runs a file operation, reading "no such file" as undefined. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Runs a file operation that creates something, and says whether the name was free. */
export function ifAbsent(operation: () => void): boolean {
  try {
    operation();
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, "utf8"));
}

/** The last megabyte of a log. */
export function readEnd(path: string): Buffer {
  const file = ifPresent(() => openSync(path, "r"));
  if (file === undefined) return Buffer.alloc(0);
  const { size } = fstatSync(file);
  const end = Buffer.alloc(Math.min(size, 2 ** 20));
  readSync(file, end, 0, end.length, size - end.length);
  closeSync(file);
  return end;
}

/** Replaces a private file. Readers see the old content or the new, never a part. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, content, { mode: 0o600 });
  renameSync(draft, path);
}

/** Creates a private file, durably, unless it exists. Returns the content of whoever was first. */
export function writeOnce(path: string, content: () => string): string {
  const existing = readText(path);
  if (existing !== undefined) return existing;
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, content(), { mode: 0o600, flush: true });
  ifAbsent(() => linkSync(draft, path));
  rmSync(draft);
  return readFileSync(path, "utf8");
}

/** The folders above a relative path, outermost first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [...ancestorsOf(parent), parent];
}

/** A number that was recorded as a symbolic link's target, which is written whole or not at all. */
export function readNumber(link: string): number | undefined {
  return ifPresent(() => Number(readlinkSync(link)));
}
