import fc from "fast-check";
import { expect, test } from "vitest";
import { claimOf, covers, normalizePattern, outside, overlaps, patternFault } from "../../shared/model/scope.ts";
import { SEEDED } from "../support/world.ts";

const names = ["a", "b", "ab", "a.ts", "b.md", ".x", "[id]"];
const segment = fc.constantFrom(...names, "*", "**", "*.ts", "a*", "?", "{a,b}", "{a/b,ab}", "*.{ts,md}", "**.md");
const pattern = fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => segments.join("/"));
const paths = names.flatMap((one) => [
  one,
  ...names.flatMap((two) => [`${one}/${two}`, ...names.map((three) => `${one}/${two}/${three}`)]),
]);

test("two patterns that cover one path always overlap, whichever comes first", () => {
  fc.assert(
    fc.property(pattern, pattern, (one, other) => {
      expect(overlaps([one], [other])).toBe(overlaps([other], [one]));
      if (paths.filter(covers([one])).some(covers([other]))) expect(overlaps([one], [other])).toBe(true);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test.each([
  ["src/a/**", "src/b/**"],
  ["src/*.ts", "src/*.md"],
  ["**/*.ts", "**/*.md"],
  ["src/*.ts", "src/deep/**"],
  ["src/upload.ts", "src/upload.test.ts"],
  ["app/[id]/page.tsx", "app/i/page.tsx"],
  ["src/{a,b}/**", "src/c/**"],
])("%s and %s can run side by side", (one, other) => {
  expect(overlaps([one], [other])).toBe(false);
});

test("a plain path covers what is beneath it, and brackets are only text", () => {
  const scope = ["docs", "app/(shop)/[id]/**", "a+b!.txt", "*.md"];
  const changed = [
    "docs/a/b.txt",
    "docs2/a",
    "app/(shop)/[id]/page.tsx",
    "app/shop/i/page.tsx",
    "a+b!.txt",
    ".hidden.md",
    "x/y.md",
    "lock",
  ];
  expect(outside(changed, scope, ["lock"])).toEqual(["docs2/a", "app/shop/i/page.tsx", "x/y.md"]);
  expect(outside(changed, [], [])).toEqual([]);
});

test("common paths are never claimed", () => {
  expect(claimOf(["web/package-lock.json", "web/**"], ["**/package-lock.json"])).toEqual(["web/**"]);
});

test.each([
  "../x",
  "/etc/passwd",
  "a/../../b",
  "~/x",
  "C:\\x",
  "{a,../b}",
  "{a,/etc}",
  ".git/hooks",
  "!a",
  "a\\b",
  "a, b",
])("%s is no pattern", (text) => {
  expect(patternFault(text)).toBeDefined();
});

test("patterns are read as people type them", () => {
  expect(["./src/", "src//a", ".", "*/"].map(normalizePattern)).toEqual(["src", "src/a", "**", "*/**"]);
});
