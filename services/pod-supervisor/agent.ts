import { appendFileSync } from "node:fs";
import { stamp } from "../../shared/bus/stamp.ts";
import { LIMITS } from "../../shared/model/limits.ts";
import { nameOf } from "../../shared/model/names.ts";
import { openQuestions, questionId, type Turn } from "../../shared/model/state.ts";
import { clip } from "../../shared/model/text.ts";
import { podVariables } from "../../shared/system/environment.ts";
import { ifPresent } from "../../shared/system/files.ts";
import { programPath } from "../../shared/system/programs.ts";
import type { Harness, Permission, Session, TurnEnd } from "./harnesses/harness.ts";
import type { Pod } from "./pod.ts";
import { briefFor, instructionsFor, wordsOf } from "./prompts.ts";
import { rebase } from "./rebase.ts";

const CONFIRM_MS = Number(process.env.FLEET_CONFIRM_MS) || 180_000;

/**
 * Delivers an agent's turns, one at a time and in order, for as long as it has work and is not waiting for the
 * Council. The session lives only that long: a queued or held change costs no process, and the next turn resumes it.
 */
export async function driveAgent(pod: Pod, harness: Harness): Promise<void> {
  const { service, unit } = pod;
  const hasTheFloor = (): boolean =>
    pod.isAtWork && !service.stop.aborted && !openQuestions(unit).some(({ about }) => about === "question");
  if (!hasTheFloor()) return;
  await pod.stopProcesses(); // An earlier supervisor's agent has nobody listening.

  let session: Session | undefined;
  let resume = unit.session;
  try {
    while (hasTheFloor()) {
      const [turn] = unit.turns;
      if (!turn) {
        await pod.record({
          kind: "interrupted",
          crashed: false,
          text: "The fleet restarted in the middle of its turn.",
        });
        continue;
      }
      if (turn.onto) await rebase(pod, turn, turn.onto);
      session ??= startSession(pod, harness, resume);
      // If the line ends meanwhile, the spawner ends the agent's process, and with it this turn.
      const end = await deliver(pod, session, turn, resume !== undefined);
      resume = end.kind === "forgotten" ? undefined : unit.session;
      if (end.kind === "crashed" || end.kind === "forgotten") {
        session = undefined;
        await pod.stopProcesses();
      }
      if (hasTheFloor()) await afterTurn(pod, end);
    }
  } finally {
    await session?.close();
    await pod.stopProcesses();
  }
}

function startSession(pod: Pod, harness: Harness, resume: string | undefined): Session {
  const { service, ship, line, unit, files } = pod;
  const { check, setup } = ship.settings;
  return harness.start({
    cwd: files.worktree,
    variables: podVariables(service.home, unit),
    resume,
    tier: line.tier,
    readOnly: line.kind !== "change",
    instructions: instructionsFor(pod),
    allowedCommands:
      line.kind === "plan" ? [] : [check, setup].flatMap((command) => (command && command !== "none" ? command : [])),
    tools: { command: process.execPath, args: [programPath("mcp"), line.kind] },
    onActivity: (text) => ifPresent(() => appendFileSync(files.output, `${text}\n`)),
    onPermission: (request) => askCouncil(pod, request),
  });
}

/** A harness that stays silent about a turn counts as crashed, so the turn is sent again and in the end raised. */
function deliver(pod: Pod, session: Session, turn: Turn, isBriefed: boolean): Promise<TurnEnd> {
  const parts = [...(isBriefed ? [] : [briefFor(pod)]), ...(turn.cause === "brief" ? [] : [wordsOf(pod, turn)])];
  return new Promise((resolve, reject) => {
    const text = `It did not confirm its turn within ${CONFIRM_MS / 1000} s.`;
    const deadline = setTimeout(() => resolve({ kind: "crashed", text }), CONFIRM_MS);
    const confirm = (id: string): Promise<unknown> => {
      clearTimeout(deadline);
      return pod.record({
        kind: "delivered",
        turn: turn.id,
        session: id,
        text: `The agent has its turn (${turn.cause}).`,
      });
    };
    session
      .send(parts.join("\n\n"), confirm)
      .then(resolve, reject)
      .finally(() => clearTimeout(deadline));
  });
}

/** The agent is still at work, so it ended its turn without reporting, unless another turn is waiting for it. */
async function afterTurn(pod: Pod, end: TurnEnd): Promise<void> {
  const said = "text" in end ? clip(end.text, 4000) : "";
  if (end.kind === "crashed") await pod.record({ kind: "interrupted", crashed: true, text: said });
  else if (end.kind === "refused") {
    await pod.record({
      kind: "asked",
      about: "question",
      text: `The agent cannot go on: ${said}\nPut that right, then answer with any words to resume it.`,
    });
  } else if (end.kind === "ended" && pod.unit.turns.length === 0) {
    await pod.record({ kind: "idled", text: `The agent stopped without reporting done. It said: ${said}` });
  }
}

async function askCouncil(pod: Pod, request: string): Promise<Permission> {
  const { journal, stop } = pod.service;
  if (request.length > LIMITS.textBytes) {
    return { allow: false, note: "That is too long to show to the user. Ask for something smaller." };
  }
  const entry = stamp({
    ...nameOf(pod.unit),
    from: "supervisor",
    kind: "asked",
    about: "permission",
    text: request,
  } as const);
  const refusal = await journal.submit(entry);
  const question = pod.unit.questions.get(questionId(entry.id));
  await journal.until(() => question?.answer || !pod.isAtWork || !pod.unit.questions.has(questionId(entry.id)), stop);
  return question?.answer ?? { allow: false, note: refusal ?? "The request lapsed." };
}
