import { call } from "../../../shared/bus/requests.ts";
import { count } from "../../../shared/model/text.ts";
import { invalid } from "../../../shared/system/problem.ts";
import { Council, readTarget, type ShipOption } from "../council.ts";
import { output, present, table } from "../output.ts";
import { GLANCE, renderNeeds, renderStatus } from "../render.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export async function status(target: string | undefined, options: ShipOption & { since?: string }): Promise<void> {
  const request = {
    ship: options.ship,
    since: options.since && timeAgo(options.since),
    mission: target ? readTarget(target, options) : undefined,
    most: output.json ? undefined : GLANCE,
  };
  const view = await call((await Council.convene()).bus, "status", request);
  present(view, () => renderStatus(view, target !== undefined));
}

export async function inbox({ ship }: ShipOption): Promise<void> {
  const { needsYou } = await call((await Council.convene()).bus, "status", { ship, most: 0 });
  present(needsYou, () => renderNeeds(needsYou, true));
}

export async function frontier({ ship }: ShipOption): Promise<void> {
  const ready = await call((await Council.convene()).bus, "frontier", { ship });
  present(
    ready,
    () =>
      table(
        ready.map(({ ship, mission, line, chain }) => [
          `${ship}:${mission}/${line}`,
          `a chain of ${count(chain, "line")}`,
        ]),
      ) || "No line is waiting only for a free pod.",
  );
}

function timeAgo(text: string): string {
  const [, amount, unit = ""] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (!amount) throw invalid(`--since "${text}" is not a length of time. Write it like 30m, 12h or 7d.`);
  return new Date(Math.max(0, Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0))).toISOString();
}
