import { call } from "../../../shared/bus/requests.ts";
import { formatTarget } from "../../../shared/model/names.ts";
import { count, short } from "../../../shared/model/text.ts";
import { invalid } from "../../../shared/system/problem.ts";
import { Council, Refused, type ShipOption } from "../council.ts";
import { paint, safe, say } from "../output.ts";
import { canPrompt, choose, insist } from "../terminal.ts";
import { approveHead, rejectHead } from "./decide.ts";
import { diffOf, renderDiff } from "./inspect.ts";

export async function review({ ship }: ShipOption): Promise<void> {
  if (!canPrompt()) {
    throw invalid("`fleet review` needs a terminal. In a script, use `fleet diff` and `fleet approve --head`.");
  }
  const council = await Council.convene();
  const held = (await call(council.bus, "status", { ship, most: 0 })).needsYou.filter(({ kind }) => kind === "approve");
  say(held.length > 0 ? `${count(held.length, "change")} to review.` : "No change is held.");

  for (const item of held) {
    const { line, ...found } = await council.findLine(formatTarget(item), {});
    if (line.state !== "held") continue;
    const check = found.ship.check === "none" ? paint.yellow("unchecked") : paint.green("check green");
    say(`\n${paint.bold(formatTarget(item))} at ${short(line.head ?? "")}, ${check}\n\n${safe(line.summary ?? "")}\n`);
    say(renderDiff(await diffOf(council, found, line, ["--stat", "--patch"])));

    const choice = await choose("\n[a]pprove, [r]eject, [l]ater or [q]uit?", ["approve", "reject", "later", "quit"]);
    if (choice === "quit") return;
    try {
      if (choice === "approve") await approveHead(council, found, line);
      if (choice === "reject") await rejectHead(council, found, line, await insist("What should change?"));
      say({ approve: paint.green("Approved."), reject: paint.yellow("Rejected."), later: "Left for later." }[choice]);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      say(paint.yellow(safe(error.message)));
    }
  }
}
