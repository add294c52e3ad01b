import { blockersOf } from "../../shared/model/lines.ts";
import { PLANNING_LINE } from "../../shared/model/names.ts";
import type { Posting, Turn } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import ask from "./prompts/ask.md";
import brief from "./prompts/brief.md";
import captain from "./prompts/captain.md";
import pod from "./prompts/pod.md";
import scout from "./prompts/scout.md";
import conflict from "./prompts/turns/conflict.md";
import red from "./prompts/turns/red.md";
import reject from "./prompts/turns/reject.md";
import remind from "./prompts/turns/remind.md";
import resume from "./prompts/turns/resume.md";
import scope from "./prompts/turns/scope.md";
import tell from "./prompts/turns/tell.md";

// Every turn begins with fixed words, so that nobody's text can be read as a harness's own command.

const INSTRUCTIONS = { plan: captain, change: pod, scout };
const TURNS = { brief, conflict, red, reject, remind, resume, scope, tell };
/** How much of earlier lines' reports a brief carries. The `read` tool has more. */
const REPORT_BUDGET = 64_000;

export function instructionsFor(posting: Posting): string {
  return fill(INSTRUCTIONS[posting.line.kind], shipFacts(posting));
}

/** All that the agent needs, for it has seen nothing else. */
export function briefFor(posting: Posting): string {
  const { ship, line } = posting;
  const mission = ship.missions.get(line.mission);
  const earlier = mission ? blockersOf(mission, line) : [];
  const room = Math.max(200, Math.floor(REPORT_BUDGET / earlier.length));
  const reports = earlier.map(
    ({ id, phase, summary = "" }) => `<line id="${id}" state="${phase}">\n${clip(summary, room)}\n</line>`,
  );
  return fill(line.kind === "plan" ? ask : brief, {
    ...shipFacts(posting),
    line: line.id,
    title: mission?.title ?? "",
    brief: line.brief ?? "",
    ask: mission?.lines.get(PLANNING_LINE)?.brief ?? "",
    scope: line.kind === "change" ? line.scope.map((pattern) => `- ${pattern}`).join("\n") : "",
    earlier: clip(reports.join("\n"), 2 * REPORT_BUDGET),
  });
}

export function wordsOf(posting: Posting, { cause, text }: Turn): string {
  const { lastOrder } = posting.unit;
  const last = cause === "resume" && lastOrder ? wordsOf(posting, lastOrder) : "";
  return fill(TURNS[cause], { ...shipFacts(posting), text, last });
}

function shipFacts({ ship: { settings } }: Posting): Record<string, string> {
  const { trunk, check, pods, common } = settings;
  return { trunk, check: check === "none" ? "" : (check ?? ""), pods: String(pods), common: common.join(", ") };
}

/** Fills each `{{name}}` once, so that a value stays text. A paragraph with an empty value is left out. */
function fill(template: string, values: Record<string, string>): string {
  const slot = /\{\{(\w+)\}\}/g;
  const paragraphs = template.trim().split("\n\n");
  return paragraphs
    .filter((paragraph) => [...paragraph.matchAll(slot)].every(([, name = ""]) => values[name]))
    .map((paragraph) => paragraph.replace(slot, (_slot, name: string) => values[name] ?? ""))
    .join("\n\n");
}
