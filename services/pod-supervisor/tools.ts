import type * as z from "zod";
import { putPlan } from "../../shared/bus/blobs.ts";
import type { Refusal } from "../../shared/bus/journal.ts";
import { missionJournal } from "../../shared/bus/mission-history.ts";
import { call } from "../../shared/bus/requests.ts";
import { validate } from "../../shared/model/fields.ts";
import { nameOf } from "../../shared/model/names.ts";
import { describePlan, readPlan } from "../../shared/model/plan.ts";
import { clip } from "../../shared/model/text.ts";
import { TOOLS_OF, type ToolName, tools } from "../../shared/model/tools.ts";
import { trustOf } from "../../shared/system/home.ts";
import { Problem } from "../../shared/system/problem.ts";
import type { Pod } from "./pod.ts";

type Input<Name extends ToolName> = z.infer<(typeof tools)[Name]["input"]>;

const NOTES_SHOWN = 40;

/** Returns the words for the agent, or throws them as a `Problem`. */
export async function useTool(pod: Pod, name: string, input: unknown): Promise<string> {
  const tool = TOOLS_OF[pod.line.kind].find((allowed) => allowed === name);
  if (!tool) throw new Problem(`This unit has no tool named ${name}.`);
  if (pod.line.run && (tool === "done" || tool === "escalate")) {
    throw new Problem("A command pod reports by its exit status: 0 is done.");
  }
  if (!pod.isAtWork) throw new Problem("Your work was already reported, or is no longer wanted. End your turn.");

  // A plan goes through the same reader as a plan file, whose errors name the line at fault.
  if (tool === "plan") return plan(pod, input);
  const valid = validate<object>(tools[tool].input, input);
  if (typeof valid === "string") throw new Problem(`${valid}.`);
  return handlers[tool](pod, valid as never);
}

const handlers: { [Name in Exclude<ToolName, "plan">]: (pod: Pod, input: Input<Name>) => Promise<string> } = {
  done: async (pod, { summary }) =>
    accepted(await pod.report(summary), "Reported. End your turn now; you will hear if more is needed."),

  escalate: async (pod, { question }) =>
    accepted(
      await pod.say({ kind: "asked", about: "question", text: question }),
      "Asked. End your turn now; the answer will be your next message.",
    ),

  post: async (pod, { text }) => accepted(await pod.say({ kind: "posted", text }), "Posted."),

  claim: async ({ service, unit }, { scope }) => {
    const { refusal } = await call(service.bus, "claim", { ...nameOf(unit), scope }, { to: unit.ship });
    return accepted(refusal, "Those paths are now in your scope.");
  },

  read: async ({ service: { bus, home }, unit }) => {
    const notes: string[] = [];
    await missionJournal(bus, trustOf(home), unit.ship, unit.mission, (entry, refusal) => {
      if (!refusal && (entry.kind === "posted" || entry.kind === "reported")) {
        notes.push(`[${entry.line} ${entry.kind}] ${clip(entry.text, 2000)}`);
      }
    }).replay();
    return notes.slice(-NOTES_SHOWN).join("\n\n") || "Nothing has been posted yet.";
  },
};

async function plan(pod: Pod, input: unknown): Promise<string> {
  const mission = pod.ship.missions.get(pod.unit.mission);
  const read = readPlan(input, new Set(mission?.lines.keys()));
  if ("fault" in read) {
    throw new Problem(`The plan was not accepted: ${read.fault}. Correct it and submit the whole plan again.`);
  }
  const { lines, title = mission?.title ?? "" } = read;
  const refusal = await pod.say({
    kind: "planned",
    title,
    plan: await putPlan(pod.service.bus, lines),
    text: describePlan(title, lines),
  });
  return accepted(refusal, "The plan is accepted and its first lines are starting. End your turn now.");
}

function accepted(refusal: Refusal, words: string): string {
  if (refusal) throw new Problem(refusal);
  return words;
}
