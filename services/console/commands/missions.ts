import { basename, extname } from "node:path";
import { putPlan } from "../../../shared/bus/blobs.ts";
import { call } from "../../../shared/bus/requests.ts";
import { LIMITS } from "../../../shared/model/limits.ts";
import { PLANNING_LINE, parseTarget, slug } from "../../../shared/model/names.ts";
import { describePlan, type LineSpec, type Plan } from "../../../shared/model/plan.ts";
import { clip, count, firstLine } from "../../../shared/model/text.ts";
import type { ShipView } from "../../../shared/model/views/types.ts";
import { invalid, Problem } from "../../../shared/system/problem.ts";
import { Council, idsOf, Refused, requireText, type ShipOption } from "../council.ts";
import { readInput } from "../input.ts";
import { paint, present, say } from "../output.ts";
import { readPlanFile } from "../plan-file.ts";
import { probeHarness } from "../startup.ts";
import { follow } from "./wait.ts";

interface OpenOptions extends ShipOption {
  land?: boolean;
  wait?: boolean;
  file?: string;
}

export async function ask(words: string[], options: OpenOptions): Promise<void> {
  await openWithWords(await wordsFrom(words, options), { id: PLANNING_LINE, kind: "plan", tier: "high" }, options);
}

export async function doWords(words: string[], options: OpenOptions): Promise<void> {
  await openWithWords(await wordsFrom(words, options), { id: "work", kind: "change", tier: "mid" }, options);
}

export async function run(path: string, options: OpenOptions): Promise<void> {
  const plan = await readPlanFile(path);
  const title =
    plan.title ?? plan.id ?? (path === "-" ? "Plan" : clip(basename(path, extname(path)), LIMITS.titleLength));
  await open({ ...plan, title }, describePlan(title, plan.lines), options);
}

export async function add(target: string, path: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const { ship, mission } = await council.find(target, options);
  if (mission.state !== "open") {
    throw new Problem(`Mission ${mission.id} is ${mission.state}. Start another with \`fleet run\`.`);
  }
  const { lines, after } = await readPlanFile(path, new Set(idsOf(mission.lines)));
  if (after.length > 0) {
    throw invalid(`${path}: only a new mission can come after other missions. Give each line its own \`after\`.`);
  }
  await requireHarness(council, lines);
  const plan = await putPlan(council.bus, lines);
  await council.decide({
    kind: "added",
    ship: ship.name,
    mission: mission.id,
    plan,
    text: describePlan("Added", lines),
  });
  const ungranted = mission.lines.some(({ granted }) => granted)
    ? ` No earlier grant covers them: fleet grant ${mission.id}`
    : "";
  present(
    { ship: ship.name, mission: mission.id, state: "open" },
    `Added ${count(lines.length, "line")} to ${mission.id}.${ungranted}`,
  );
}

async function wordsFrom(words: string[], { file }: OpenOptions): Promise<string> {
  const isTyped = words.length > 0 && words.join() !== "-";
  if (isTyped && file) throw invalid("Give the words or --file, not both.");
  if (words.length === 0 && !file && process.stdin.isTTY) {
    throw invalid('Say what you want, in quotes: fleet ask "Retry failed uploads"');
  }
  const text = isTyped ? words.join(" ") : await readInput(file ?? "-", LIMITS.briefBytes);
  if (Buffer.byteLength(text) > LIMITS.briefBytes) {
    throw invalid(`The words are over the limit of ${LIMITS.briefBytes / 1024} KB.`);
  }
  if (text.includes("\0")) throw invalid("The words have a NUL character, so they are not text.");
  return requireText(text, "The request").trim();
}

function openWithWords(
  brief: string,
  line: Pick<LineSpec, "id" | "kind" | "tier">,
  options: OpenOptions,
): Promise<void> {
  return open(
    { title: firstLine(brief), after: [], lines: [{ ...line, brief, after: [], scope: [] }] },
    clip(brief, 8000),
    options,
  );
}

async function open(
  { id, title, after, lines }: Plan & { title: string },
  text: string,
  options: OpenOptions,
): Promise<void> {
  const council = await Council.convene();
  const { name: ship, trunk } = await shipToWorkOn(council, options.ship);
  await requireHarness(council, lines);
  const blockers = after.map((target) => ({
    ship: parseTarget(target)?.ship ?? ship,
    mission: parseTarget(target)?.mission ?? "",
  }));
  for (const blocker of blockers) await call(council.bus, "mission", { ...blocker, folder: "" });

  const plan = await putPlan(council.bus, lines);
  const land = options.land === true;
  const freeId = async (): Promise<string> =>
    (await call(council.bus, "names", { ship, mission: id ?? slug(title, "mission") })).mission;
  const submit = async (mission: string): Promise<string> => {
    try {
      await council.decide({ kind: "opened", ship, mission, title, plan, after: blockers, land, text });
      return mission;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const next = await freeId(); // Another command may have taken the id meanwhile.
      if (next === mission) throw error;
      return submit(next);
    }
  };
  const mission = await submit(await freeId());

  const landing = land ? `Clean changes land on ${trunk} by themselves.` : "Nothing lands until you approve it.";
  say(`Opened mission ${paint.bold(mission)} on ${ship}. ${landing}`);
  if (options.wait) return follow(council, { ship, mission, folder: "" });
  present({ ship, mission, state: "open" }, `Follow it with: fleet wait ${mission}`);
}

async function shipToWorkOn(council: Council, name: string | undefined): Promise<ShipView> {
  return (await council.ship(name)) ?? (await import("./board.ts")).offerToBoard(council);
}

async function requireHarness({ bus }: Council, lines: LineSpec[]): Promise<void> {
  if (lines.every(({ run }) => run)) return;
  const { ready, text } = await probeHarness(bus);
  if (!ready) throw new Problem(text);
}
