import { clip } from "../../shared/model/text.ts";
import type { LineState, MissionView } from "../../shared/model/views/types.ts";
import { output, paint, say, table } from "./output.ts";
import { ENDED, idWidth, lineRow, tally, visibleLines } from "./render.ts";

const SMALL_MISSION = 20;
const NOT_STARTED: LineState[] = ["pending", "ready"];
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Live progress: a row for each change of a line's state and, on a terminal, a running tally beneath them. */
export class Ticker {
  readonly #began = performance.now();
  readonly #shown = new Map<string, string>();
  readonly #isLive = process.stdout.isTTY === true && !output.json;
  readonly #timer = this.#isLive ? setInterval(() => this.#drawFoot(), 100) : undefined;
  #foot = "";

  show(mission: MissionView): void {
    if (output.json) return;
    const lines = visibleLines(mission);
    const width = idWidth(lines);
    // The first look shows a small mission whole, and of a large one only what is under way.
    const quiet = this.#shown.size > 0 ? NOT_STARTED : lines.length > SMALL_MISSION ? [...NOT_STARTED, ...ENDED] : [];
    this.#clearFoot();
    for (const line of lines) {
      const state = `${line.state} ${line.attempts} ${line.state === "running" ? line.reason : ""}`;
      if (this.#shown.get(line.id) !== state && !quiet.includes(line.state)) {
        say(`${paint.dim(this.#clock())}  ${table([lineRow(line)], [9, width])}`);
      }
      this.#shown.set(line.id, state);
    }
    this.#foot = `${mission.id}${tally(mission)}`;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#clearFoot();
  }

  #clock(): string {
    return `${((performance.now() - this.#began) / 1000).toFixed(1).padStart(6)}s`;
  }

  #drawFoot(): void {
    const frame = SPINNER[Math.floor(performance.now() / 100) % SPINNER.length];
    this.#clearFoot();
    process.stdout.write(
      paint.dim(clip(`${this.#clock()}  ${frame} ${this.#foot}`, (process.stdout.columns || 80) - 1)),
    );
  }

  #clearFoot(): void {
    if (this.#isLive) process.stdout.write("\r\u001b[K");
  }
}
