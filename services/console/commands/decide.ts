import { call } from "../../../shared/bus/requests.ts";
import type { Progress } from "../../../shared/model/calls.ts";
import { count, short } from "../../../shared/model/text.ts";
import type { LineView } from "../../../shared/model/views/types.ts";
import { invalid, Problem } from "../../../shared/system/problem.ts";
import { Council, lineFields, requireText, type ShipOption, targetName } from "../council.ts";
import { present } from "../output.ts";

export async function approve(target: string, options: ShipOption & { head?: string }): Promise<void> {
  const pinned = options.head?.toLowerCase();
  if (pinned !== undefined && !/^[0-9a-f]{4,64}$/.test(pinned)) {
    throw invalid(`--head "${options.head}" is not a commit id.`);
  }
  const council = await Council.convene();
  const found = await (pinned ? council.findLine(target, options) : council.find(target, options));
  const lines = found.line ? [found.line] : found.mission.lines.filter(({ state }) => state === "held");
  if (lines.length === 0) {
    throw new Problem(
      `Mission ${found.mission.id} has no held change. \`fleet grant ${found.mission.id}\` lets its changes land as they become clean.`,
    );
  }

  for (const line of lines) {
    if (pinned && line.head && !line.head.startsWith(pinned)) {
      throw new Problem(
        `${targetName(found, line)} is at ${short(line.head)}, not ${pinned}. Look at it again: fleet diff ${targetName(found, line)}`,
      );
    }
    await approveHead(council, found, line);
  }
  const approved = lines.map((line) => ({ ...lineFields(found, line), head: line.head }));
  const words = lines.map((line) => `Approved ${targetName(found, line)} at ${short(line.head ?? "")}.`);
  present({ approved }, [...words, `Follow the landing with: fleet wait ${found.mission.id}`].join("\n"));
}

export async function reject(target: string, note: string, options: ShipOption): Promise<void> {
  requireText(note, "The note");
  const council = await Council.convene();
  const { line, ...found } = await council.findLine(target, options);
  await rejectHead(council, found, line, note);
  present(
    { ...lineFields(found, line), head: line.head },
    `Rejected ${targetName(found, line)}. An agent gets your note as its next turn; a command's line fails.`,
  );
}

/** The approval names the head in `line`, which is the one that the user saw. */
export function approveHead(council: Council, found: Progress, line: LineView): Promise<void> {
  const head = headOf(found, line);
  return council.decide({ kind: "approved", ...lineFields(found, line), head, text: `Approved at ${short(head)}.` });
}

export function rejectHead(council: Council, found: Progress, line: LineView, note: string): Promise<void> {
  return council.decide({ kind: "rejected", ...lineFields(found, line), head: headOf(found, line), text: note });
}

export async function grant(target: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const { ship, mission, line } = await council.find(target, options);
  if (line) throw invalid(`A grant is for a whole mission. For one change: fleet approve ${target}`);
  const text = `Granted: ${mission.lines.length > 0 ? `its ${count(mission.lines.length, "line")}` : "the lines of its first plan"} may land once clean.`;
  await council.decide({ kind: "granted", ship: ship.name, mission: mission.id, text });
  present({ ship: ship.name, mission: mission.id }, text);
}

export async function revoke(target: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const found = await council.find(target, options);
  const about = { ship: found.ship.name, mission: found.mission.id, line: found.line?.id };
  await council.decide({ kind: "revoked", ...about, text: "Its grants and approvals are revoked." });
  // A landing that was decided before the revoke goes through.
  const wasLanded = new Set(found.mission.lines.filter(({ commit }) => commit).map(({ id }) => id));
  const now = found.line ? [] : (await council.find(target, options)).mission.lines;
  const tooLate = now
    .filter(({ id, commit, landing }) => landing || (commit && !wasLanded.has(id)))
    .map(({ id }) => id);
  present(
    { ...about, tooLate },
    `Revoked the grants and approvals of ${targetName(found, found.line)}.${tooLate.length > 0 ? ` It came too late for ${tooLate.join(", ")}.` : ""}`,
  );
}

export async function answer(id: string, words: string[]): Promise<void> {
  const council = await Council.convene();
  const item = (await call(council.bus, "status", { most: 0 })).needsYou.find((need) => need.id === id);
  if (!item) throw invalid(`No open question has the id ${id}. \`fleet inbox\` shows them.`);
  const { kind, ship, mission, line } = item;
  if (!mission || !line || (kind !== "permission" && kind !== "question")) {
    throw invalid(`That is no question. Next: ${item.next}`);
  }

  const about = { kind: "answered", ship, mission, line, question: id } as const;
  let outcome = "Answered";
  if (kind === "question") await council.decide({ ...about, text: requireText(words.join(" "), "The answer") });
  else {
    const [verdict = "", ...note] = words;
    const allow = /^(allow|yes|y)$/i.test(verdict);
    if (!allow && !/^(deny|no|n)$/i.test(verdict)) {
      throw invalid(`Answer with \`fleet answer ${id} allow\`, or \`fleet answer ${id} deny "WHY"\`.`);
    }
    outcome = allow ? "Allowed" : "Denied";
    await council.decide({ ...about, allow, text: `${outcome}. ${note.join(" ")}`.trim() });
  }
  present({ id, target: item.target }, `${outcome}. Follow it with: fleet wait ${mission}`);
}

function headOf(found: Progress, line: LineView): string {
  if (line.head && (line.state === "held" || line.state === "queued")) return line.head;
  throw new Problem(`${targetName(found, line)} is ${line.state}, so it has no change to decide on.`);
}
