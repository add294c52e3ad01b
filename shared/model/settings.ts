import * as z from "zod";
import * as field from "./fields.ts";

const command = field.prose(16 * 1024);
const wholeNumber = (most: number): z.ZodInt =>
  z.int().min(1, "must be 1 or more").max(most, `must be ${most} or less`);

export const settings = z.strictObject({
  /** The user's own checkout, and the machine that holds it. */
  home: z.string(),
  machine: z.string(),
  trunk: z.string().regex(/^[^\s-]\S*$/, "is not a branch name"),
  setup: command.nullable(),
  /** `none` is the Council's choice to have no check. Null is no choice yet, and nothing lands. */
  check: command.nullable(),
  /** Seconds that setup, or a check, may take. */
  timeout: wholeNumber(86_400),
  /** Ignored files, such as `.env`, that every worktree gets from the home. */
  copy: field.scope,
  /** Paths that are in every scope and never claimed. */
  common: field.scope,
  pods: wholeNumber(1000),
  harness: z.enum(["claude"]),
});

export type Settings = z.infer<typeof settings>;

/** Whether a check that passed under one set of settings says anything under the other. */
export function checksAlike(one: Settings, other: Settings): boolean {
  const recipe = ({ setup, check, copy, common }: Settings): string => JSON.stringify([setup, check, copy, common]);
  return recipe(one) === recipe(other);
}
