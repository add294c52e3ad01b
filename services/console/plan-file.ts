import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  mergeTag,
  nullCoreTag,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from "js-yaml";
import { quoted } from "../../shared/model/fields.ts";
import { LIMITS } from "../../shared/model/limits.ts";
import { type Plan, readPlan } from "../../shared/model/plan.ts";
import { invalid, type Problem } from "../../shared/system/problem.ts";
import { readInput } from "./input.ts";

/** Every value is read as it was typed: `id: 007` keeps its zeros, and `run: true` is a command. JSON is YAML too. */
const AS_TYPED = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);
const QUOTE_IT = "Put a value in quotes if it has `: `, ` #` or braces in it, or starts with * [ or !.";

/** Reads and checks a plan file. `existing` are the ids of the mission that it adds to. */
export async function readPlanFile(path: string, existing?: ReadonlySet<string>): Promise<Plan> {
  const source = await readInput(path, LIMITS.planBytes);
  const name = path === "-" ? "plan" : path;
  const faultAt = (offset: number | undefined, cause: (row: string) => string): Problem => {
    if (offset === undefined || offset < 0) return invalid(`${name}: ${cause('""')}`);
    const number = source.slice(0, offset).split("\n").length;
    return invalid(`${name}:${number}: ${cause(quoted(source.split("\n", number).at(-1)?.trim()))}`);
  };

  let events: Event[];
  let documents: unknown[];
  try {
    events = parseEvents(source, {});
    const dropped = events.map((event) => droppedText(source, event)).find((offset) => offset >= 0);
    if (dropped !== undefined) {
      throw faultAt(
        dropped,
        (row) => `YAML would drop the ${source[dropped]} part of ${row}. Put the value in quotes.`,
      );
    }
    documents = constructFromEvents(events, {
      source,
      schema: AS_TYPED,
      maxAliases: -1,
      maxTotalMergeKeys: 10 * LIMITS.linesPerMission,
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw faultAt(error.mark?.position, (row) => `not valid YAML or JSON at ${row}: ${error.reason}. ${QUOTE_IT}`);
  }

  const [document, ...more] = documents.filter((each) => each !== null);
  if (more.length > 0) throw invalid(`${name}: it has several YAML documents, and a plan is one.`);
  if (typeof document !== "object" || Array.isArray(document)) {
    throw invalid(`${name}: a plan has the keys title and lines.`);
  }
  const plan = readPlan(document, existing);
  if ("fault" in plan) throw faultAt(startOfLine(source, events, plan.index), () => `${plan.fault}.`);
  return plan;
}

/** Where YAML reads what was surely meant as text: the `!` of `run: ! grep …` as a tag, or `#12` as a comment. Else -1. */
function droppedText(source: string, event: Event): number {
  if (event.type !== EVENT_ID.SCALAR) return -1;
  if (event.tagStart >= 0) return event.tagStart;
  const isCutShort =
    event.style === SCALAR_STYLE.PLAIN &&
    event.valueEnd >= 0 &&
    /^ #\S/.test(source.slice(event.valueEnd, event.valueEnd + 3));
  return isCutShort ? event.valueEnd + 1 : -1;
}

/** Where an item of `lines` begins in the file. */
function startOfLine(source: string, events: Event[], index: number | undefined): number | undefined {
  let depth = 0;
  let key = "";
  let seen = 0;
  for (const event of events) {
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
      if (depth === 3 && key === "lines" && seen++ === index) return start;
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) depth++;
    }
  }
  return undefined;
}
