import { EVENT_ID, FAILSAFE_SCHEMA, load, mergeTag, nullCoreTag, parseEvents, YAMLException } from "js-yaml";
import { quoted } from "../../shared/model/fields.ts";
import { LIMITS } from "../../shared/model/limits.ts";
import { type Plan, readPlan } from "../../shared/model/plan.ts";
import { invalid } from "../../shared/system/problem.ts";
import { readInput } from "./input.ts";

/** Every value is read as it was typed: `id: 007` keeps its zeros, and `run: true` is a command. JSON is YAML too. */
const AS_TYPED = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** Reads and checks a plan file. `existing` are the ids of the mission that it adds to. */
export async function readPlanFile(path: string, existing?: ReadonlySet<string>): Promise<Plan> {
  const source = await readInput(path, LIMITS.planBytes);
  const at = (row: number | undefined): string => `${path === "-" ? "plan" : path}${row ? `:${row}` : ""}`;
  let document: unknown;
  try {
    document = load(source, { schema: AS_TYPED, maxAliases: -1, maxTotalMergeKeys: 10 * LIMITS.linesPerMission });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const row =
      error.mark &&
      source
        .split("\n", error.mark.line + 1)
        .at(-1)
        ?.trim();
    throw invalid(
      `${at(error.mark && error.mark.line + 1)}: not valid YAML or JSON${row ? ` at ${quoted(row)}` : ""}: ${error.reason}.`,
    );
  }
  if (typeof document !== "object" || document === null || Array.isArray(document))
    throw invalid(`${at(undefined)}: a plan has the keys title and lines.`);

  const plan = readPlan(document, existing);
  if ("fault" in plan)
    throw invalid(`${at(plan.index === undefined ? undefined : rowOfLine(source, plan.index))}: ${plan.fault}.`);
  return plan;
}

/** The row of the file where an item of `lines` begins. */
function rowOfLine(source: string, index: number): number | undefined {
  let depth = 0;
  let key = "";
  let seen = 0;
  for (const event of parseEvents(source, {})) {
    if (event.type === EVENT_ID.POP) depth--;
    else if (event.type === EVENT_ID.DOCUMENT) depth++;
    else {
      const start =
        event.type === EVENT_ID.SCALAR
          ? event.valueStart
          : event.type === EVENT_ID.ALIAS
            ? event.anchorStart
            : event.start;
      if (depth === 2 && event.type === EVENT_ID.SCALAR) key = source.slice(start, event.valueEnd);
      if (depth === 3 && key === "lines" && seen++ === index)
        return start < 0 ? undefined : source.slice(0, start).split("\n").length;
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) depth++;
    }
  }
  return undefined;
}
