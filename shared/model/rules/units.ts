import { fileClaim } from "../claims.ts";
import { setPhase } from "../lines.ts";
import { unitId } from "../names.ts";
import type { Unit } from "../state.ts";
import { ask, dropPermissions, runAgain, sendBack } from "./feedback.ts";
import { type MissionRules, onFinishedUnit, onLine, onRunningUnit, standing, TURN_WAITING } from "./rule.ts";

type LifeKind = "started" | "prepared" | "claimed" | "reported" | "failed" | "retired" | "kept" | "cleared";
type SessionKind = "delivered" | "rebased" | "idled" | "interrupted" | "asked" | "posted";

/** Rules for a unit, from its binding to the clearing of its worktree. */
export const unitRules: MissionRules<LifeKind | SessionKind> = {
  started: onLine((entry, { ship, mission, line }) => {
    if (line.phase !== "waiting" || line.blockers > 0) return `${standing(line)} and cannot start.`;
    if (entry.attempt !== line.attempts + 1) return "That attempt has been made.";
    return () => {
      const { attempt, machine } = entry;
      const unit: Unit = {
        id: unitId(entry),
        ship: ship.name,
        mission: mission.id,
        line: line.id,
        attempt,
        machine,
        turns: line.run ? [] : [{ id: entry.id, cause: "brief", text: "" }],
        reminded: false,
        questions: new Map(),
        retired: false,
      };
      setPhase(ship, mission, line, "running", line.reason);
      Object.assign(line, { unit, machine, attempts: attempt });
      ship.units.set(unit.id, unit);
      mission.uncleared++;
    };
  }),

  prepared: onRunningUnit(({ base, port }, { unit }) => {
    if (unit.workspace) return "Its worktree is ready already.";
    return () => {
      unit.workspace = { base, port };
    };
  }),

  claimed: onRunningUnit(({ scope }, { ship, line }) => () => {
    line.scope = [...new Set([...line.scope, ...scope])];
    fileClaim(ship.claims, line);
  }),

  delivered: onRunningUnit(({ turn, session }, { unit }) => {
    if (unit.turns[0]?.id !== turn) return "That is not the next turn.";
    return () => {
      const order = unit.turns.shift();
      if (order && !["brief", "remind", "resume"].includes(order.cause)) unit.lastOrder = order;
      unit.session = session;
      dropPermissions(unit);
    };
  }),

  rebased: onRunningUnit(({ base, text }, { unit: { workspace, turns } }) => {
    const [turn] = turns;
    if (!workspace || turn?.onto !== base) return "No turn waits for that.";
    return () => {
      Object.assign(workspace, { base, moved: true });
      Object.assign(turn, { onto: undefined, text: `${turn.text}\n\n${text}` });
    };
  }),

  idled: onRunningUnit(({ id, text }, { unit }) => () => {
    if (unit.reminded) ask(unit, id, text);
    else unit.turns.push({ id, cause: "remind", text: "" });
    unit.reminded = true;
  }),

  interrupted: onRunningUnit(({ id, text, crashed }, place) => () => {
    const { ship, mission, line, unit } = place;
    dropPermissions(unit);
    if (line.run) {
      if (crashed) runAgain(place, line, text);
      else setPhase(ship, mission, line, "waiting", text);
    } else if (crashed) sendBack(place, line, unit, { id, cause: "resume", text });
    else unit.turns.push({ id, cause: "resume", text });
    // A turn that is still undelivered wakes the agent by itself.
    if (unit.turns.length > 1) unit.turns.pop();
  }),

  asked: onRunningUnit(
    ({ id, text, about }, { unit }) =>
      () =>
        ask(unit, id, text, about),
  ),

  posted: onRunningUnit(() => () => {}),

  reported: onRunningUnit(({ text, change }, { ship, mission, line, unit }) => {
    if (unit.turns.length > 0) return TURN_WAITING;
    if (change && line.kind !== "change") return "Only a change line delivers a change.";
    return () => {
      unit.questions.clear();
      setPhase(ship, mission, line, change ? "queued" : "done");
      Object.assign(line, { summary: text, change: change && { ...change } });
    };
  }),

  failed: onRunningUnit(
    ({ text }, { ship, mission, line }) =>
      () =>
        setPhase(ship, mission, line, "failed", text),
  ),

  retired: onFinishedUnit((_entry, { unit }) => () => {
    unit.retired = true;
  }),

  kept: onFinishedUnit(({ text }, { unit }) => () => {
    unit.kept = text;
  }),

  cleared: onFinishedUnit(({ preserved, output }, { ship, mission, line, unit }) => () => {
    ship.units.delete(unit.id);
    ship.finished.delete(unit);
    mission.uncleared--;
    line.preserved += preserved;
    line.output = output ?? line.output;
  }),
};
