import { RETRIES } from "../limits.ts";
import { setPhase } from "../lines.ts";
import { type Line, openQuestions, questionId, type Turn, type Unit } from "../state.ts";
import type { Place } from "./rule.ts";

// What happens to a line after a setback, and after a word from the Council.

export function ask(unit: Unit, entryId: string, text: string, about: "permission" | "question" = "question"): void {
  const id = questionId(entryId);
  unit.questions.set(id, { id, about, text });
}

/** A permission request lives only as long as the turn that made it. */
export function dropPermissions({ questions }: Unit): void {
  for (const { id, about } of questions.values()) if (about === "permission") questions.delete(id);
}

/** Returns the work to its agent. Past the bound, the turn waits until the Council has had its say. */
export function sendBack({ ship, mission }: Place, line: Line, unit: Unit, turn: Turn): void {
  setPhase(ship, mission, line, "running", turn.text);
  unit.turns.push(turn);
  unit.reminded = false;
  if (++line.setbacks > RETRIES) ask(unit, turn.id, `Its agent has had ${line.setbacks} setbacks. ${turn.text}`);
}

/** Runs a command again on fresh trunk, up to the bound. */
export function runAgain({ ship, mission }: Place, line: Line, reason: string): void {
  const isSpent = ++line.setbacks > RETRIES;
  setPhase(
    ship,
    mission,
    line,
    isSpent ? "failed" : "waiting",
    isSpent ? `Tried ${line.setbacks} times. ${reason}` : reason,
  );
}

/** The Council's words become a turn. They settle whatever the agent was waiting to hear. */
export function relay({ ship, mission }: Place, line: Line, unit: Unit, turn: Turn): void {
  for (const { id, about } of openQuestions(unit)) if (about === "question") unit.questions.delete(id);
  setPhase(ship, mission, line, "running");
  unit.turns.push(turn);
  unit.reminded = false;
  line.setbacks = 0;
}
