import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { adding, gate, TestFleet } from "../support/fleet.ts";
import { relayTo } from "../support/relay.ts";
import { startServer } from "../support/server.ts";

// Each test stops a real service with SIGSTOP in the middle of a write, lets a standby take its role, and
// resumes it. The write then goes on as if no time had passed, and only the fence stands in its way.

const generationOf = async (fleet, role) => (await fleet.json("status")).ships[0].leases[role]?.generation;

async function pausedAt(role, write, lines, options) {
  const relay = await relayTo(await startServer());
  const fleet = await TestFleet.withShip({ env: { FLEET_LEASE_MS: "2000", FLEET_NATS_URL: relay.url } });
  const holder = await fleet.pidOf(role);
  const caught = relay.holdAt(write, options);
  await fleet.start(lines, "--land");
  const { release, replies } = await caught;
  process.kill(holder, "SIGSTOP");
  return {
    fleet,
    replies,
    async replace() {
      fleet.serve(role);
      await expect.poll(() => generationOf(fleet, role)).toBe(2);
    },
    resume() {
      process.kill(holder, "SIGCONT");
      release();
    },
  };
}

test.each([
  ["the KV fence", "PUB $KV.FLEET.bound."],
  ["the channel fence", '"kind":"started"'],
])("a captain paused past its lease is refused by %s", async (_fence, write) => {
  const { fleet, replace, resume, replies } = await pausedAt("captain", write, [
    { id: "a", run: `${gate("pod")}; echo a > a.txt` },
  ]);
  await replace();
  await fleet.arrives("pod");

  resume();
  await expect.poll(replies).toContain("wrong last sequence");
  await expect.poll(() => fleet.log("captain")).toContain("term ended");
  fleet.open("pod");
  await fleet.wait(0);
  expect(await fleet.json("log", "m", "--kind", "started")).toMatchObject([{ generation: 2 }]);
  expect([fleet.arrivals("pod").length, fleet.repository.items()]).toEqual([1, ["a"]]);
});

test("a coordinator paused before its landing entry is refused by the channel fence", async () => {
  const { fleet, replace, resume, replies } = await pausedAt("coordinator", '"kind":"landing"', [adding("a")]);
  await fleet.ok("revoke", "m");
  await replace();

  resume();
  await expect.poll(replies).toContain("wrong last sequence");
  await fleet.wait(3);
  expect([await fleet.json("log", "m", "--kind", "landing"), fleet.repository.items()]).toEqual([[], []]);
});

test("a coordinator paused after its landing entry is refused by git's fence", async () => {
  const { fleet, replace, resume } = await pausedAt("coordinator", '"kind":"landing"', [adding("a")], {
    isStored: true,
  });
  const { repository } = fleet;
  const start = repository.head();
  expect(await fleet.exits(1, "revoke", "m/a")).toContain("Too late");

  // A file keeps the successor from landing it until the grant is revoked. Trunk is then just as the old holder expects.
  repository.write({ "a.txt": "in the way\n" });
  await replace();
  await fleet.wait(3);
  await fleet.ok("revoke", "m");
  repository.sh("rm a.txt");

  resume();
  await expect.poll(() => fleet.log("coordinator")).toContain("cannot lock ref 'refs/fleet/fence'");
  expect([repository.head(), repository.status(), await fleet.states()]).toEqual([start, "", { a: "held" }]);
  await fleet.ok("approve", "m");
  await fleet.wait(0);
  expect(repository.items()).toEqual(["a"]);
});

test("a standby leaves a live holder alone, even when the bus is away for longer than a lease", async () => {
  const fleet = await TestFleet.withShip({ env: { FLEET_LEASE_MS: "2400" } });
  await expect.poll(() => generationOf(fleet, "captain")).toBe(1);
  fleet.serve("captain");
  await expect
    .poll(async () => (await fleet.json("status")).services.filter(({ name }) => name === "captain"))
    .toHaveLength(2);
  const [launcher, server] = [await fleet.pidOf("launcher"), await fleet.pidOf("nats-server")];
  process.kill(launcher, "SIGSTOP");
  process.kill(server, "SIGKILL");
  await sleep(3500);
  process.kill(launcher, "SIGCONT");
  await sleep(3500);
  expect(await generationOf(fleet, "captain")).toBe(1);
});
