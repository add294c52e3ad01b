import type { Refusal } from "../../../shared/bus/journal.ts";
import { missionJournal } from "../../../shared/bus/mission-history.ts";
import { type Entry, entry as entrySchema } from "../../../shared/model/entries.ts";
import { PLANNING_LINE } from "../../../shared/model/names.ts";
import { trustOf } from "../../../shared/system/home.ts";
import { invalid } from "../../../shared/system/problem.ts";
import { Council, type ShipOption } from "../council.ts";
import { indent, output, paint, present, safe, table } from "../output.ts";
import { idWidth } from "../render.ts";

export async function log(target: string, options: ShipOption & { follow?: boolean; kind?: string }): Promise<void> {
  const kinds: string[] = entrySchema.options.map(({ shape }) => shape.kind.value);
  if (options.kind && !kinds.includes(options.kind)) {
    throw invalid(`No entry has the kind "${options.kind}". The kinds are ${kinds.join(", ")}.`);
  }
  const council = await Council.convene();
  const { ship, mission, line } = await council.find(target, options);
  const width = idWidth(mission.lines);

  const gathered: object[] = [];
  const journal = missionJournal(council.bus, trustOf(council.home), ship.name, mission.id, (entry, refusal) => {
    if ((line && threadOf(entry) !== line.id) || (options.kind && entry.kind !== options.kind)) return;
    const shown = { ...entry, refused: refusal };
    if (output.json && !options.follow) gathered.push(shown);
    else present(shown, () => renderEntry(entry, refusal, width));
  });
  if (options.follow) {
    await journal.follow();
    await journal.until(() => journal.fleet.ships.get(ship.name)?.closed.has(mission.id));
  } else {
    await journal.replay();
    present(gathered, "");
  }
}

function threadOf(entry: Entry): string {
  const line = "line" in entry ? (entry.line ?? "") : "";
  return line === PLANNING_LINE ? "Captain" : line;
}

function renderEntry(entry: Entry, refusal: Refusal, width: number): string {
  const [first = "", ...rest] = entry.text.split("\n");
  const time = new Date(entry.at).toTimeString().slice(0, 8);
  const text = refusal ? `(refused: ${refusal}) ${first}` : first;
  const row = table(
    [[[time, paint.dim], threadOf(entry), [entry.from, paint.dim], [entry.kind, paint.cyan], text]],
    [8, width, 11, 11],
  );
  return rest.length > 0 ? `${row}\n${indent(safe(rest.join("\n")), " ".repeat(10))}` : row;
}
