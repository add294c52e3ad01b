import { getBlob } from "../../../shared/bus/blobs.ts";
import { printPatch, showChange } from "../../../shared/git/show.ts";
import type { Progress } from "../../../shared/model/calls.ts";
import { plainLog } from "../../../shared/model/text.ts";
import type { LineView } from "../../../shared/model/views/types.ts";
import { readEnd } from "../../../shared/system/files.ts";
import { cloneOf } from "../../../shared/system/home.ts";
import { Problem } from "../../../shared/system/problem.ts";
import { attachTerminal, sessionOf, tmux } from "../../../shared/system/tmux.ts";
import { unitFiles } from "../../../shared/system/unit-files.ts";
import { Council, lineFields, type ShipOption, targetName } from "../council.ts";
import { output, paint, present, safe } from "../output.ts";
import { visibleLines } from "../render.ts";

export async function diff(target: string, options: ShipOption & { stat?: boolean }): Promise<void> {
  const council = await Council.convene();
  const found = await council.find(target, options);
  const lines = (found.line ? [found.line] : found.mission.lines).filter(({ head }) => head);
  if (lines.length === 0) {
    throw new Problem(
      `${targetName(found, found.line)} has not delivered a change. \`fleet peek\` shows what a pod is doing.`,
    );
  }

  if (!process.stdout.isTTY && !output.json && !options.stat) {
    for (const { base = "", head = "" } of lines) await printPatch(cloneOf(council.home, found.ship.name), base, head);
    return;
  }
  const changes: { line: string; base?: string; head?: string; diff: string }[] = [];
  for (const line of lines) {
    changes.push({
      line: line.id,
      base: line.base,
      head: line.head,
      diff: await diffOf(council, found, line, options.stat ? ["--stat"] : []),
    });
  }
  const heading = ({ line, head }: (typeof changes)[number]): string =>
    found.line ? "" : `${paint.bold(`${found.mission.id}/${line} at ${head}`)}\n`;
  present(found.line ? changes[0] : changes, () =>
    changes.map((change) => `${heading(change)}${renderDiff(change.diff)}`).join("\n\n"),
  );
}

export function diffOf(
  { home }: Council,
  { ship }: Progress,
  { base = "", head = "" }: LineView,
  flags: string[],
): Promise<string> {
  return showChange(cloneOf(home, ship.name), base, head, flags);
}

export function renderDiff(text: string): string {
  const colours: Record<string, (row: string) => string> = {
    "+": paint.green,
    "-": paint.red,
    "@": paint.cyan,
    d: paint.bold,
  };
  return safe(text).replace(/^[-+@d].*/gm, (row) => colours[row.charAt(0)]?.(row) ?? row);
}

export async function peek(target: string, options: ShipOption & { check?: boolean }): Promise<void> {
  const council = await Council.convene();
  const { line, ...found } = await council.findLine(target, options);
  const stored = options.check ? line.checkLog : line.output;
  const bytes =
    line.pod && !options.check
      ? readEnd(unitFiles(council.home, line.pod).output)
      : stored && (await getBlob(council.bus, stored));
  const text = bytes ? Buffer.from(bytes).toString() : "";
  present({ ...lineFields(found, line), output: text }, () => safe(plainLog(text)) || paint.dim("No output."));
}

export async function attach(target: string, options: ShipOption): Promise<void> {
  const council = await Council.convene();
  const { line, ...found } = await council.findLine(target, options);
  const hasPane = line.pod && !(await tmux(council.home, ["has-session", "-t", `=${sessionOf(line.pod)}`])).failed;
  if (!line.pod || !hasPane) {
    throw new Problem(
      `${targetName(found, line)} has no pane: only a running command pod under tmux does. Try: fleet peek ${targetName(found, line)}`,
    );
  }
  attachTerminal(council.home, line.pod);
}

export async function report(target: string, options: ShipOption): Promise<void> {
  const found = await (await Council.convene()).find(target, options);
  const reports = (found.line ? [found.line] : visibleLines(found.mission)).flatMap(({ id, summary }) =>
    summary === undefined ? [] : { line: id, report: summary },
  );
  if (reports.length === 0) {
    throw new Problem(
      `${targetName(found, found.line)} has made no report. \`fleet status ${found.mission.id}\` shows where it stands.`,
    );
  }
  const heading = (line: string): string => (reports.length > 1 ? `${paint.bold(line)}\n` : "");
  present(found.line ? reports[0] : reports, () =>
    reports.map(({ line, report }) => `${heading(line)}${safe(report)}`).join("\n\n"),
  );
}
