import * as z from "zod";
import { LIMITS } from "./limits.ts";
import { NAME, NAME_RULE, PLANNING_LINE } from "./names.ts";
import { normalizePattern, patternFault } from "./scope.ts";
import { clip } from "./text.ts";

// The pieces that plans, settings, entries and tools have in common. Each message follows the key's name.

export const name = z.string().regex(NAME, { error: ({ input }) => `${quoted(input)} is not a name: ${NAME_RULE}` });
export const lineId = z.union([name, z.literal(PLANNING_LINE)]);
export const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
/** The SHA-256 that names something in the object store. */
export const blob = z.string().regex(/^[0-9a-f]{64}$/);

export const pattern = z
  .string()
  .trim()
  .max(LIMITS.patternLength, `has a pattern over ${LIMITS.patternLength} characters`)
  .refine((text) => !patternFault(text), { error: ({ input }) => `${quoted(input)} ${patternFault(String(input))}` })
  .overwrite(normalizePattern);

export const scope = z.array(pattern).max(LIMITS.patternsPerScope, `has over ${LIMITS.patternsPerScope} patterns`);

export function prose(bytes: number): z.ZodString {
  return z
    .string()
    .refine((text) => /\S/.test(text), "is empty")
    .refine((text) => Buffer.byteLength(text) <= bytes, `is over the limit of ${bytes / 1024} KB`)
    .refine((text) => !text.includes("\0"), "has a NUL character");
}

export function quoted(value: unknown): string {
  return JSON.stringify(clip(String(value), 80));
}

/** Says in plain words what is wrong. The issue must come from a parse with `reportInput`. */
function describeIssue(issue: z.core.$ZodIssue): string {
  const key = issue.path.findLast((step) => typeof step === "string") ?? "it";
  switch (issue.code) {
    case "unrecognized_keys":
      return `unknown key ${issue.keys.map(quoted).join(", ")}`;
    case "invalid_value":
      return `${key} must be ${issue.values.join(" or ")}, not ${quoted(issue.input)}`;
    case "invalid_type": {
      const shapes: Record<string, string> = { string: "text", array: "a list", object: "a set of keys and values" };
      return `${key} ${issue.input === undefined ? "is missing" : `must be ${shapes[issue.expected] ?? "a number"}`}`;
    }
    default:
      return `${key} ${issue.message}`;
  }
}

/** The value as the schema reads it, or the first thing wrong with it. */
export function validate<T extends object>(schema: z.ZodType<T>, value: unknown): T | string {
  const { data, error } = schema.safeParse(value, { reportInput: true });
  // A misspelt key is the cause of the missing one, so it is named first.
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
  return issue ? describeIssue(issue) : (data as T);
}
