import { writeBinding } from "../../shared/bus/bindings.ts";
import type { Refusal } from "../../shared/bus/journal.ts";
import { answer } from "../../shared/bus/requests.ts";
import type { Term } from "../../shared/bus/term.ts";
import { type Request, requests } from "../../shared/model/calls.ts";
import { rivalOf } from "../../shared/model/claims.ts";
import { nextToStart } from "../../shared/model/frontier.ts";
import { unitId } from "../../shared/model/names.ts";
import { canClose, outcomeOf } from "../../shared/model/rules/plan.ts";
import { label } from "../../shared/model/rules/rule.ts";
import { type Line, lineOf, type Mission, type Ship, type Unit } from "../../shared/model/state.ts";
import { some } from "../../shared/model/text.ts";
import { reconcileShip } from "../../shared/system/election.ts";
import type { Service } from "../../shared/system/service.ts";

/** Runs one ship's plan for one term: starts what is ready, retires what is over, closes what is done. */
export function commandShip(service: Service, term: Term<"captain">): void {
  const { bus, journal, log } = service;
  /** Claims are decided inside the loop, so that none can cross with the start of an overlapping line. */
  const claims: { request: Request<"claim">; reply: (refusal: Refusal) => void }[] = [];

  const poke = reconcileShip(service, term, async (ship) => {
    for (const { request, reply } of claims.splice(0)) reply(await claim(ship, request));
    for (let line = nextToStart(journal.fleet, ship); line; line = nextToStart(journal.fleet, ship)) {
      const refusal = await start(ship, line);
      if (refusal) break; // Whatever made it be refused brings another look.
    }
    await Promise.all([...ship.finished].filter((unit) => !unit.retired).map(retire));
    await Promise.all([...ship.missions.values()].filter(canClose).map(close));
    return undefined;
  });

  const stopAnswering = answer(
    bus,
    "claim",
    requests,
    (request) =>
      new Promise((resolve) => {
        claims.push({ request, reply: (refusal) => resolve({ refusal }) });
        poke();
      }),
    term.ship,
  );
  term.ended.addEventListener("abort", stopAnswering);

  /** The binding is what lets a pod exist, and the entry announces it. Repeating either is harmless. */
  async function start({ settings: { machine } }: Ship, { mission, id, attempts, kind }: Line): Promise<Refusal> {
    const name = { mission, line: id, attempt: attempts + 1 };
    const unit = unitId({ ship: term.ship, ...name });
    await term.guard(writeBinding(bus, term.lease, "bound", unit, machine));
    log.info({ unit }, "bound");
    const text = `${kind === "plan" ? "The Captain starts planning" : "A pod starts"} on ${machine}${attempts > 0 ? `, attempt ${name.attempt}` : ""}.`;
    return term.append({ kind: "started", ...name, machine, text });
  }

  async function retire({ id, mission, line, attempt, machine }: Unit): Promise<void> {
    await term.guard(writeBinding(bus, term.lease, "retired", id, machine));
    await term.append({ kind: "retired", mission, line, attempt, text: "Its pod is retired." });
  }

  function close(mission: Mission): Promise<Refusal> {
    return term.append({ kind: "closed", mission: mission.id, text: `The mission is ${outcomeOf(mission)}.` });
  }

  async function claim(ship: Ship, { mission, line: id, attempt, scope }: Request<"claim">): Promise<Refusal> {
    const line = lineOf(ship, { mission, line: id });
    if (!line || line.scope.length === 0) return "This line has no scope, so it may already change any path.";
    const rival = rivalOf(ship, line, scope);
    if (rival) return `${label(rival)} holds ${some(rival.scope)} until it ends.`;
    return term.append({
      kind: "claimed",
      mission,
      line: id,
      attempt,
      scope,
      text: `It now also holds ${some(scope)}.`,
    });
  }
}
