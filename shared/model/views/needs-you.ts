import { blockingMission, hindranceOf } from "../frontier.ts";
import { dependentsOf } from "../lines.ts";
import { formatTarget, type Target } from "../names.ts";
import { isHeld } from "../queue.ts";
import {
  boardedShips,
  type Fleet,
  hasEnded,
  hasMission,
  type Line,
  type Mission,
  openQuestions,
  type Ship,
} from "../state.ts";
import { firstLine, some } from "../text.ts";
import type { NeedsYou } from "./types.ts";

/** What is needed, about what. In `choices`, `@` stands for the target; the first is the one to suggest. */
interface Need {
  kind: NeedsYou["kind"];
  id?: string;
  about: Target;
  text: string;
  choices: string[];
}

/** Everything on a ship that waits for the Council. It is derived, so an item goes once its cause does. */
export function needsYou(fleet: Fleet, ship: Ship): NeedsYou[] {
  const others = boardedShips(fleet).filter((other) => other !== ship);
  const needs = [
    ...shipNeeds(ship),
    ...[...ship.running].flatMap(questions),
    ...[...ship.queue].flatMap((line) => queueNeeds(ship, line)),
    ...[...ship.missions.values()].flatMap((mission) => [...missionNeeds(fleet, ship, mission)]),
  ];
  return needs.map(({ kind, id, about, text, choices }) => {
    const { mission, line } = about;
    const isAmbiguous = !mission || others.some((other) => hasMission(other, mission));
    const target = formatTarget({ ship: isAmbiguous ? ship.name : undefined, mission, line });
    const [next = "", ...otherwise] = choices.map((choice) => choice.replace(" @", ` ${target}`));
    return {
      id: id ?? `${kind}:${formatTarget({ ship: ship.name, mission, line })}`,
      kind,
      ship: ship.name,
      mission,
      line,
      target,
      text,
      next,
      otherwise,
    };
  });
}

function* shipNeeds(ship: Ship): Generator<Need> {
  if (ship.halted) {
    const text = `${ship.halted} Nothing lands until you upgrade fleetmesh and restart it.`;
    yield { kind: "halted", about: {}, text, choices: ["fleet down && fleet up"] };
  }
  if (ship.settings.check === null && ship.queue.size > 0) {
    const set = `fleet ship set --ship ${ship.name} check`;
    const text = "Changes are waiting, but the ship has no check to pass.";
    yield { kind: "check", about: {}, text, choices: [`${set} "COMMAND"`, `${set} none`] };
  }
  for (const unit of ship.finished) {
    if (unit.kept) {
      yield { kind: "kept", id: `kept:${unit.id}`, about: unit, text: unit.kept, choices: ["fleet log @"] };
    }
  }
}

function questions(line: Line): Need[] {
  return openQuestions(line.unit).map(({ id, about: kind, text }) => {
    const answer = `fleet answer ${id}`;
    const choices =
      kind === "permission" ? [`${answer} allow`, `${answer} deny`] : [`${answer} "YOUR ANSWER"`, "fleet cancel @"];
    return { kind, id, about: targetOf(line), text, choices };
  });
}

function queueNeeds(ship: Ship, line: Line): Need[] {
  const about = targetOf(line);
  if (isHeld(ship, line)) {
    const text = firstLine(line.summary ?? "", 200);
    return [{ kind: "approve", about, text, choices: ["fleet approve @", "fleet diff @", 'fleet reject @ "WHY"'] }];
  }
  const text = line.change?.obstacle;
  return text
    ? [{ kind: "checkout", about, text, choices: [`fleet wait ${ship.name}:${line.mission}`, "fleet cancel @"] }]
    : [];
}

function* missionNeeds(fleet: Fleet, ship: Ship, mission: Mission): Generator<Need> {
  if (mission.state !== "open") return;
  for (const line of mission.stopped) {
    const stranded = dependentsOf(mission, line).filter((dependent) => !hasEnded(dependent));
    if (line.phase === "cancelled" && stranded.length === 0) continue;
    const waiting = stranded.length > 0 ? `\nWaiting on it: ${some(stranded.map(({ id }) => id))}.` : "";
    const cancel = `fleet cancel ${ship.name}:${mission.id}`;
    yield {
      kind: line.phase === "failed" ? "failed" : "stranded",
      about: targetOf(line),
      text: `${line.reason ?? "It was cancelled."}${waiting}`,
      choices: line.kind === "plan" ? ["fleet retry @", cancel] : ["fleet retry @", "fleet skip @", cancel],
    };
  }
  const blocking = blockingMission(fleet, mission);
  if (blocking?.state === "cancelled") {
    const text = `It comes after ${formatTarget(blocking)}, which was cancelled.`;
    yield { kind: "stranded", about: { mission: mission.id }, text, choices: ["fleet cancel @"] };
  }
  for (const line of mission.unblocked) {
    if (!line.machine || hindranceOf(fleet, ship, mission, line)?.kind !== "machine") continue;
    const text = `It must run on ${line.machine}, but this fleet's only machine is ${ship.settings.machine}.`;
    yield { kind: "machine", about: targetOf(line), text, choices: ["fleet skip @", "fleet cancel @"] };
  }
}

function targetOf({ mission, id }: Line): Target {
  return { mission, line: id };
}
