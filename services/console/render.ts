import { count, firstLine, short } from "../../shared/model/text.ts";
import type { LineState, LineView, MissionView, NeedsYou, ShipView, Status } from "../../shared/model/views/types.ts";
import { missingFrom } from "../../shared/system/programs.ts";
import { type Cell, indent, paint, safe, table } from "./output.ts";

/** The overview is for a glance. `fleet status MISSION` and `fleet inbox` leave nothing out. */
export const GLANCE = 12;

export const ENDED: LineState[] = ["landed", "done", "skipped", "cancelled"];

const COLOURS: Record<LineState, (text: string) => string> = {
  blocked: paint.yellow,
  failed: paint.red,
  held: paint.yellow,
  running: paint.cyan,
  queued: paint.cyan,
  ready: paint.reset,
  pending: paint.dim,
  cancelled: paint.dim,
  landed: paint.green,
  done: paint.green,
  skipped: paint.dim,
};

export function renderStatus({ services, ships, missions, needsYou, recent }: Status, isWhole: boolean): string {
  if (ships.length === 0) return "No ships yet. In your repository, run: fleet ship board";
  const isIdle = (ship: ShipView): boolean =>
    ships.length > 1 && !missions.some((mission) => mission.ship === ship.name);
  const sections = ships
    .filter((ship) => !isIdle(ship))
    .map((ship) => {
      const own = missions.filter((mission) => mission.ship === ship.name).map(renderMission);
      const body = own.length > 0 ? own : ['No open missions. Start one with: fleet ask "…"'];
      return `${paint.bold(ship.name)}  ${paint.dim(safe(`${ship.home} · lands on ${ship.trunk}`))}\n${indent(body.join("\n"))}`;
    });
  const idle = ships.filter(isIdle).map(({ name }) => name);
  const closed = recent.map(({ ship, id, state }) => `${ships.length > 1 ? `${ship}:` : ""}${id} (${state})`);
  const footnotes = Object.entries({ "Idle ships": idle, "Closed lately": closed }).flatMap(([heading, items]) =>
    items.length > 0 ? `${heading}: ${items.join(", ")}` : [],
  );
  if (footnotes.length > 0) sections.push(paint.dim(footnotes.join("\n")));
  const missing = missingFrom(services);
  const warning =
    missing.length > 0 ? [paint.red(`No answer from ${missing.join(", ")}. If that lasts, run: fleet doctor`)] : [];
  return [...warning, renderNeeds(needsYou, isWhole), ...sections].join("\n\n");
}

export function renderNeeds(needs: NeedsYou[], isWhole: boolean): string {
  if (needs.length === 0) return paint.dim("Nothing needs you.");
  const shown = isWhole ? needs : needs.slice(0, GLANCE);
  const items = shown.map(({ kind, target, text, next, otherwise }) => {
    // What is to be allowed is never shortened.
    const rows = safe(text).split("\n");
    const detail =
      isWhole || kind === "permission" || rows.length <= 6 ? rows : [rows[0], paint.dim("…"), ...rows.slice(-4)];
    const isRoomy = [next, ...otherwise].join("  ·  ").length + 12 <= (process.stdout.columns || 100);
    const others = isRoomy ? `   or: ${otherwise.join("  ·  ")}` : otherwise.map((choice) => `\n  ${choice}`).join("");
    const choices = `${paint.bold(next)}${otherwise.length > 0 ? paint.dim(others) : ""}`;
    return `${paint.yellow(kind)}  ${target}\n${indent(`${detail.join("\n")}\n→ ${choices}`)}`;
  });
  const more = needs.length > shown.length ? [`… and ${needs.length - shown.length} more: fleet inbox`] : [];
  return `${paint.bold(paint.yellow(`Needs you (${needs.length})`))}\n${indent([...items, ...more].join("\n"))}`;
}

function renderMission(mission: MissionView): string {
  const hidden = Object.values(mission.tally).reduce((sum, amount) => sum + amount, 0) - mission.lines.length;
  const more = hidden > 0 ? `\n${paint.dim(`… and ${count(hidden, "more line")}: fleet status ${mission.id}`)}` : "";
  const heading = `${paint.bold(mission.id)}  ${safe(firstLine(mission.title))}  ${paint.dim(`(${mission.state}${tally(mission)})`)}`;
  return `${heading}\n${indent(`${table(visibleLines(mission).map(lineRow))}${more}`)}`;
}

/** The Captain's own line is of interest only until there is a plan. */
export function visibleLines({ lines, planning }: MissionView): LineView[] {
  return planning && lines.length === 0 ? [planning] : lines;
}

/** The width of a column of these lines' ids, or of "Captain". */
export function idWidth(lines: LineView[]): number {
  return lines.reduce((most, { id }) => Math.max(most, id.length), "Captain".length);
}

export function lineRow(line: LineView): Cell[] {
  const isPlanning = line.kind === "plan";
  const state = isPlanning && line.state === "running" ? "planning" : line.state;
  return [[state, COLOURS[line.state]], isPlanning ? "Captain" : line.id, [firstLine(detailOf(line), 100), paint.dim]];
}

function detailOf({ state, reason, commit, summary = "", preserved }: LineView): string {
  if (commit) return `${short(commit)} ${summary}`;
  if (state === "cancelled" || state === "skipped") {
    return preserved > 0 ? "Its work is preserved: see fleet restore." : "";
  }
  return reason ?? (state === "done" || state === "queued" ? summary : "");
}

/** To follow a mission's state: ": 2 held, 3 landed". */
export function tally(mission: MissionView): string {
  const amounts = Object.entries(mission.tally).map(([state, amount]) => `${amount} ${state}`);
  return amounts.length > 0 ? `: ${amounts.join(", ")}` : "";
}

export function renderShip({
  home,
  trunk,
  setup,
  check,
  timeout,
  copy,
  common,
  pods,
  harness,
}: Omit<ShipView, "name" | "revision" | "leases">): string {
  const checks: Cell =
    check === null
      ? ["not set, so nothing can land", paint.yellow]
      : check === "none"
        ? ["none: changes land unchecked", paint.yellow]
        : check;
  return indent(
    table([
      ["home", home],
      ["trunk", `${trunk} (changes land on this local branch; nothing is pushed)`],
      ["setup", setup ?? "none"],
      ["check", checks],
      ["timeout", `${timeout} s for setup, and for a check`],
      ["copy", copy.join(", ") || "none"],
      ["common", common.join(", ") || "none"],
      ["pods", `${pods} at once, and one check at a time`],
      ["harness", harness],
    ]),
  );
}
