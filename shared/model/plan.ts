import * as z from "zod";
import * as field from "./fields.ts";
import { inDependencyOrder } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import { parseTarget } from "./names.ts";
import { count, some } from "./text.ts";

export const tier = z.enum(["high", "mid", "low"]);
export type Tier = z.infer<typeof tier>;

/** A line as a plan states it. The descriptions are what the Captain's model reads. */
export const plannedLine = z.strictObject({
  id: field.name.describe("Short and unique in the mission, such as retry-backoff."),
  brief: field.prose(LIMITS.briefBytes).optional().describe("The whole task, for an agent that has seen nothing else."),
  run: field.prose(LIMITS.briefBytes).optional().describe("A shell command that does the work in place of an agent."),
  kind: z.enum(["change", "scout"]).default("change").describe("A scout changes nothing and delivers a report."),
  after: z.array(field.name).default([]).describe("Ids of the lines whose results this one needs."),
  scope: field.scope.default([]).describe("Every path or glob that it may change, tests included."),
  tier: tier.default("mid").describe("How capable a model it needs."),
  machine: z.string().max(255).optional().describe("Only if it must run on one named machine."),
});

const storedLine = plannedLine.extend({ id: field.lineId, kind: z.enum(["change", "scout", "plan"]) });
export type LineSpec = z.infer<typeof storedLine>;

/** A plan's lines as the object store holds them. */
export const storedPlan = z.strictObject({
  v: z.literal(1),
  lines: z.array(storedLine).min(1).max(LIMITS.linesPerMission),
});

export const title = z.string().trim().min(1, "is empty").max(LIMITS.titleLength, "is over 200 characters");

const heading = z.strictObject({
  title: title.optional(),
  id: field.name.optional(),
  after: z
    .array(
      z.string().refine((text) => parseTarget(text)?.mission && !text.includes("/"), {
        error: ({ input }) => `${field.quoted(input)} is not MISSION or SHIP:MISSION`,
      }),
    )
    .max(100, "names over 100 missions")
    .default([]),
  lines: z
    .array(z.unknown())
    .min(1, "is empty")
    .max(LIMITS.linesPerMission, `is over the limit of ${count(LIMITS.linesPerMission, "line")}`),
});

export interface Plan extends Omit<z.infer<typeof heading>, "lines"> {
  lines: LineSpec[];
}

export interface PlanFault {
  /** Which of the plan's lines is at fault, unless the fault is in its heading. */
  index?: number;
  fault: string;
}

/** Checks a plan, from a file or from the Captain, against the lines that its mission already has. */
export function readPlan(document: unknown, existing: ReadonlySet<string> = new Set()): Plan | PlanFault {
  const plan = field.validate(heading, tidy(document, ["after", "lines"]));
  if (typeof plan === "string") return { fault: `${plan}${keyHint(plan, heading)}` };
  if (plan.lines.length + existing.size > LIMITS.linesPerMission) {
    return { fault: `the mission would be over the limit of ${count(LIMITS.linesPerMission, "line")}` };
  }

  const lines: LineSpec[] = [];
  let bytes = 0;
  const faultAt = (index: number, cause: string): PlanFault => {
    const id = (plan.lines[index] as { id?: unknown } | null)?.id;
    return { index, fault: `line ${typeof id === "string" ? field.quoted(id) : `number ${index + 1}`}: ${cause}` };
  };
  for (const [index, raw] of plan.lines.entries()) {
    const line = field.validate(plannedLine, tidy(raw, ["after", "scope"]));
    if (typeof line === "string") return faultAt(index, `${line}${keyHint(line, plannedLine)}`);
    if (!line.brief && !line.run) return faultAt(index, "it needs a brief for an agent, or a command to run");
    // YAML aliases let a small file stand for a huge plan.
    bytes += JSON.stringify(line).length;
    if (bytes > LIMITS.planBytes) return { fault: `the plan is over the limit of ${LIMITS.planBytes / 2 ** 20} MB` };
    lines.push({ ...line, after: [...new Set(line.after)] });
  }

  const ordered = inDependencyOrder(lines, (id) => existing.has(id));
  return Array.isArray(ordered) ? { ...plan, lines } : faultAt(ordered.index, ordered.cause);
}

/** Reads a key left empty as absent, and a single value as a list of one. */
function tidy(value: unknown, lists: string[]): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(filled.map(([key, item]) => [key, lists.includes(key) ? [item].flat() : item]));
}

function keyHint(cause: string, schema: z.ZodObject): string {
  return cause.startsWith("unknown key") ? ` (the keys are ${Object.keys(schema.shape).join(", ")})` : "";
}

export function describePlan(title: string, lines: LineSpec[]): string {
  return `${title}: ${count(lines.length, "line")} (${some(lines.map(({ id }) => id))}).`;
}
