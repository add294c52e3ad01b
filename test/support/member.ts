import { randomUUID } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { closeBus, connectBus } from "../../shared/bus/connection.ts";
import { Journal } from "../../shared/bus/journal.ts";
import { acquireLease, readLease } from "../../shared/bus/leases.ts";
import { provision } from "../../shared/bus/provision.ts";
import { stamp } from "../../shared/bus/stamp.ts";
import { Term } from "../../shared/bus/term.ts";
import { signEntry } from "../../shared/model/signature.ts";
import { councilSigningKey, openHome, trustOf } from "../../shared/system/home.ts";

/** Joins a fleet's bus from the test's own process, through the same code that the services use. */
export async function joinBus({ FLEET_HOME, FLEET_NATS_URL }, identity = "council") {
  vi.stubEnv("FLEET_HOME", FLEET_HOME);
  vi.stubEnv("FLEET_NATS_URL", FLEET_NATS_URL);
  const home = openHome();
  const bus = await connectBus(home, identity);
  onTestFinished(() => closeBus(bus));
  await provision(bus, home);
  const journal = new Journal(bus, trustOf(home));
  await journal.follow();
  const self = { v: 1, name: "test", machine: "elsewhere", pid: process.pid, holder: randomUUID() };
  const sign = (draft) =>
    signEntry(stamp({ ship: "app", text: "", from: "council", fleet: home.fleet, ...draft }), councilSigningKey(home));
  return {
    home,
    bus,
    journal,
    self,
    sign,
    decide: (draft) => journal.submit(sign(draft)),
    async takeOver(role) {
      const lease = await acquireLease(bus, "app", role, self, await readLease(bus, "app", role));
      return Term.begin(bus, journal, "app", role, lease);
    },
  };
}
