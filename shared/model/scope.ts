import picomatch from "picomatch";

/**
 * A scope is a list of path patterns. `*`, `?`, `**` and `{a,b}` are wildcards; brackets and parentheses
 * are not, because web frameworks put them in folder names. A path with no wildcard covers all beneath it.
 */
export type Scope = readonly string[];

interface Segment {
  text: string;
  /** Absent on a literal segment. */
  matches?: (name: string) => boolean;
}

const WILDCARD = /[*?{}]/;
const ANY_DEPTH: Segment = { text: "**" };
const parsed = new WeakMap<Scope, Segment[][]>();

export function patternFault(pattern: string): string | undefined {
  const segments = pattern.split(/[/{},]/);
  if (/^(\/|~(\/|$)|[A-Za-z]:[\\/])|[{,]\//.test(pattern) || segments.includes("..")) {
    return "is absolute or leads outside the repository; write it from the repository's root, as in src/**";
  }
  if (segments.includes(".git")) return "is git's own folder";
  if (pattern.includes("\\")) return "has a backslash; separate folders with /";
  if (pattern.startsWith("!")) return "is an exclusion; list only what the line may change";
  if (/\p{Cc}/u.test(pattern)) return "has a control character";
  if (/,\s/.test(pattern) && !pattern.includes("{")) return "looks like several paths; write a list: [a, b]";
  return pattern ? undefined : "is empty";
}

export function normalizePattern(pattern: string): string {
  const path = pattern.split("/").filter((segment) => segment !== "" && segment !== ".");
  const isWildFolder = pattern.endsWith("/") && WILDCARD.test(pattern);
  return [...path, ...(isWildFolder || path.length === 0 ? ["**"] : [])].join("/");
}

/** Tests paths, relative to the repository's root, against a scope. */
export function covers(scope: Scope): (path: string) => boolean {
  const globs = scope.flatMap((pattern) => (WILDCARD.test(pattern) ? [pattern] : [pattern, `${pattern}/**`]));
  return matcher(globs);
}

/** Whether some path could lie in both. It may say yes wrongly, which costs parallelism, but never no. */
export function overlaps(one: Scope, other: Scope): boolean {
  const theirs = segmentsOf(other);
  return segmentsOf(one).some((ours) => theirs.some((pattern) => pathsMeet(ours, pattern)));
}

/** The folders from the repository's root, which is "", down to the last that a pattern names with no wildcard. */
export function rootOf(pattern: string): string[] {
  const folders = [""];
  for (const segment of pattern.split("/")) {
    if (WILDCARD.test(segment)) break;
    folders.push(`${folders.at(-1)}/${segment}`);
  }
  return folders;
}

/** The part of a scope that a line holds against other lines: all but the ship's common paths. */
export function claimOf(scope: Scope, common: Scope): Scope {
  const isCommon = covers(common);
  return scope.filter((pattern) => !common.includes(pattern) && (WILDCARD.test(pattern) || !isCommon(pattern)));
}

/** The paths that a line may not change. A line without a scope may change anything. */
export function outside(paths: string[], scope: Scope, common: Scope): string[] {
  if (scope.length === 0) return [];
  const isCovered = covers([...scope, ...common]);
  return paths.filter((path) => !isCovered(path));
}

const matchers = new Map<string, (path: string) => boolean>();

function matcher(globs: string[]): (path: string) => boolean {
  const key = globs.join("\0");
  const known = matchers.get(key);
  if (known) return known;
  const escaped = globs.map((glob) => glob.replace(/[[\]()|"]/g, "\\$&"));
  const isMatch = picomatch(escaped, { dot: true, noextglob: true, nonegate: true });
  const matches = (path: string): boolean => isMatch(path);
  if (matchers.size >= 1000) matchers.clear();
  matchers.set(key, matches);
  return matches;
}

function segmentsOf(scope: Scope): Segment[][] {
  const patterns = parsed.get(scope) ?? scope.map(parsePattern);
  parsed.set(scope, patterns);
  return patterns;
}

function parsePattern(pattern: string): Segment[] {
  const segments: Segment[] = [];
  for (const text of pattern.split("/")) {
    // Braces that span folders, or a ** among other characters, could stand for anything from here on.
    const spansFolders = text.split("{").length !== text.split("}").length || /.\*\*|\*\*./.test(text);
    if (spansFolders) return [...segments, ANY_DEPTH];
    if (text === "**") segments.push(ANY_DEPTH);
    else segments.push(WILDCARD.test(text) ? { text, matches: (name) => matcher([text])(name) } : { text });
  }
  return WILDCARD.test(pattern) ? segments : [...segments, ANY_DEPTH];
}

function pathsMeet(ours: Segment[], theirs: Segment[]): boolean {
  const tried = new Set<number>();
  const meetFrom = (i: number, j: number): boolean => {
    const [one, other] = [ours[i], theirs[j]];
    if (one === ANY_DEPTH || other === ANY_DEPTH) {
      const position = i * (theirs.length + 1) + j;
      if (tried.has(position)) return false;
      tried.add(position);
      return (one !== undefined && meetFrom(i + 1, j)) || (other !== undefined && meetFrom(i, j + 1));
    }
    return one && other ? segmentsMeet(one, other) && meetFrom(i + 1, j + 1) : one === other;
  };
  return meetFrom(0, 0);
}

function segmentsMeet(one: Segment, other: Segment): boolean {
  if (!one.matches) return other.matches?.(one.text) ?? one.text === other.text;
  if (!other.matches) return one.matches(other.text);
  const [ours, theirs] = [one.text.split(WILDCARD), other.text.split(WILDCARD)];
  const [start = "", otherStart = ""] = [ours[0], theirs[0]];
  const [end = "", otherEnd = ""] = [ours.at(-1), theirs.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
