import { connectBus, serverVersion } from "../../../shared/bus/connection.ts";
import { call } from "../../../shared/bus/requests.ts";
import { gitFault } from "../../../shared/git/git.ts";
import { readTrunk } from "../../../shared/git/repository.ts";
import { count } from "../../../shared/model/text.ts";
import type { ShipView } from "../../../shared/model/views/types.ts";
import { findHome, type Home, homePath, inHome } from "../../../shared/system/home.ts";
import { isWanted } from "../../../shared/system/launch.ts";
import { messageOf } from "../../../shared/system/problem.ts";
import { wantedMultiplexer } from "../../../shared/system/tmux.ts";
import { paint, present, table } from "../output.ts";
import { missingServices, probeHarness } from "../startup.ts";

interface Finding {
  name: string;
  state: "ok" | "note" | "fault";
  text: string;
}

const COLOURS = { ok: paint.green, note: paint.yellow, fault: paint.red };

/** Only looks. It starts and changes nothing. */
export async function doctor(): Promise<void> {
  const home = findHome();
  const git = await gitFault();
  const findings: Finding[] = [
    { name: "home", state: "ok", text: homePath() },
    { name: "git", state: git ? "fault" : "ok", text: git ?? "new enough" },
    await attempt("panes", wantedMultiplexer()),
    ...(home
      ? await examineFleet(home)
      : [{ name: "fleet", state: "note", text: "It has never been started. Run `fleet up`." } as const]),
  ];
  const ok = findings.every(({ state }) => state !== "fault");
  if (!ok) process.exitCode = 1;
  present({ ok, findings }, () =>
    table(findings.map(({ name, state, text }) => [[state, COLOURS[state]], name, text])),
  );
}

async function examineFleet(home: Home): Promise<Finding[]> {
  const logs = `The logs are in ${inHome(home, "logs")}.`;
  const bus = await connectBus(home, "council").catch(messageOf);
  if (typeof bus === "string") {
    return [
      {
        name: "bus",
        state: isWanted(home) ? "fault" : "note",
        text: isWanted(home) ? `${bus} Run \`fleet up\`. ${logs}` : "The fleet is down. Run `fleet up`.",
      },
    ];
  }

  const missing = await missingServices(bus);
  const findings: Finding[] = [{ name: "bus", state: "ok", text: `nats-server ${serverVersion(bus)}` }];
  if (missing.length > 0) {
    return [...findings, { name: "services", state: "fault", text: `No answer from ${missing.join(", ")}. ${logs}` }];
  }

  const [status, harness] = await Promise.all([call(bus, "status", { most: 0 }), probeHarness(bus)]);
  findings.push(
    { name: "services", state: "ok", text: status.services.map(({ name }) => name).join(", ") },
    { name: "harness", state: harness.ready ? "ok" : "note", text: harness.text },
    ...(await Promise.all(status.ships.map(examineShip))),
  );
  if (status.unreadable > 0) {
    findings.push({
      name: "stream",
      state: "note",
      text: `Skipped ${count(status.unreadable, "unreadable message")}. ${logs}`,
    });
  }
  return findings;
}

async function examineShip({ name, home, trunk, check }: ShipView): Promise<Finding> {
  const finding = await attempt(
    `ship ${name}`,
    readTrunk(home, trunk).then(() => `${trunk} in ${home}`),
  );
  return finding.state === "ok" && check === null
    ? { ...finding, state: "fault", text: `It has no check. Run: fleet ship set --ship ${name} check "COMMAND"` }
    : finding;
}

function attempt(name: string, look: Promise<string>): Promise<Finding> {
  return look.then(
    (text) => ({ name, state: "ok", text }),
    (error: unknown) => ({ name, state: "fault", text: messageOf(error) }),
  );
}
