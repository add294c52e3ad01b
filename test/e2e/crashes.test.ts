import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { putPlan } from "../../shared/bus/blobs.ts";
import { call } from "../../shared/bus/requests.ts";
import { findMarked, signal } from "../../shared/system/processes.ts";
import { adding, gate, isAlive, TestFleet } from "../support/fleet.ts";
import { joinBus } from "../support/member.ts";
import { SEEDED, spec } from "../support/world.ts";

const PROCESSES = ["operator", "captain", "coordinator", "pod-supervisor", "spawner", "launcher", "nats-server"];
const processesOf = (fleet, name = "") => findMarked(`FLEET_SERVICE=${fleet.home}//${name}`);

/** The process itself. A child that it is just forking carries its mark too, for an instant, and may become a pod. */
function lastStarted(fleet, name) {
  const starts = fleet
    .log("launcher")
    .split("\n")
    .filter((row) => row.endsWith("}"))
    .map((row) => JSON.parse(row));
  const pid =
    name === "launcher"
      ? starts.at(-1).pid
      : starts.findLast(({ service, servicePid }) => service === name && servicePid).servicePid;
  return processesOf(fleet, name).find((each) => each === pid);
}

test.each(PROCESSES)("kill -9 of the %s in mid-mission loses nothing and repeats nothing", async (name) => {
  const fleet = await TestFleet.withShip({
    check: `test ! -e checking.txt || { ${gate("check")}; }`,
    env: { FLEET_MUX: "tmux", FLEET_LEASE_MS: "2000" },
  });
  const lines = [
    adding("first"),
    { id: "running", run: `${gate("pod")}; echo r > running.txt` },
    adding("checking", { after: "first" }),
    adding("last", { after: ["running", "checking"] }),
  ];
  await fleet.start(lines, "--land");
  await Promise.all([fleet.arrives("pod"), fleet.arrives("check")]);
  const waiting = fleet.wait(0);

  // No command is run until it is back: the fleet must mend itself.
  const pid = lastStarted(fleet, name);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => processesOf(fleet, name).filter((other) => other !== pid)).toHaveLength(1);
  expect(await isAlive(fleet.arrivals("pod")[0])).toBe(true);
  fleet.open("pod");
  fleet.open("check");
  await waiting;

  expect(fleet.repository.items().toSorted()).toEqual(["checking", "first", "last", "running"]);
  expect([fleet.arrivals("pod").length, (await fleet.entries("started")).length, fleet.repository.status()]).toEqual([
    1,
    4,
    "",
  ]);
  await expect
    .poll(async () => (await fleet.json("status")).services.map((service) => service.name).toSorted())
    .toEqual(PROCESSES.toSorted());
});

test("under kills at seeded random moments, each line runs once and lands once, on a tree that was checked", async () => {
  const fleet = await TestFleet.withShip({
    check: 'git rev-parse HEAD^{tree} >> "$SIGNALS/checked"',
    env: { FLEET_LEASE_MS: "2000" },
  });
  const ids = Array.from({ length: Number(process.env.FLEET_TEST_LINES) || 30 }, (_, index) => `l${index}`);
  const lines = ids.map((id, index) => ({
    id,
    run: `echo ${id} >> "$SIGNALS/ran"; sleep 0.1; echo ${id} > ${id}.txt`,
    after: index >= 3 ? ids[index - 3] : [],
  }));
  await fleet.start(lines, "--land");

  const blows = fc.sample(
    fc.tuple(fc.constantFrom(...PROCESSES, "coordinator", "spawner"), fc.integer({ min: 100, max: 900 })),
    { ...SEEDED, numRuns: ids.length },
  );
  for (const [name, pause] of blows) {
    await sleep(pause);
    // The launcher and the operator restart each other, so one of the two must be up.
    const isLastOfTwo = ["launcher", "operator"].includes(name) && !(await fleet.pidOf("launcher"));
    const pid = isLastOfTwo ? undefined : lastStarted(fleet, name);
    if (pid) signal(pid, "SIGKILL");
  }
  await fleet.wait(0);

  const { repository } = fleet;
  expect([...(await fleet.entries("interrupted")), ...(await fleet.entries("returned"))]).toEqual([]);
  expect(repository.items().toSorted()).toEqual(ids.toSorted());
  expect(fleet.signal("ran").split("\n").toSorted()).toEqual(ids.toSorted());
  expect(await fleet.entries("landed")).toHaveLength(ids.length);
  const trees = repository.git("log", "--first-parent", "--format=%T").split("\n").slice(0, -1);
  expect(fleet.signal("checked").split("\n")).toEqual(expect.arrayContaining(trees));
  expect([
    repository.status(),
    fleet.worktrees(),
    readdirSync(join(repository.path, ".git")).filter((name) => /lock|landing/.test(name)),
  ]).toEqual(["", [], []]);
}, 600_000);

test("a coordinator killed while it writes the user's files leaves their checkout whole", async () => {
  const fleet = await TestFleet.withShip({ files: { "a.txt": "old\n", "m.slow": "old\n", "z.txt": "old\n" } });
  const { repository } = fleet;
  repository.write({
    ".git/info/attributes": "*.slow filter=slow\n",
    "../slow": `#!/bin/sh\nif [ "$PWD" = "${repository.path}" ] && mkdir "$SIGNALS/once" 2>/dev/null; then ${gate("writing")}; fi; cat\n`,
  });
  repository.git("config", "filter.slow.smudge", join(fleet.folder, "slow"));
  await fleet.start([{ id: "a", run: "for f in a.txt m.slow z.txt; do echo new > $f; done" }], "--land");
  await fleet.arrives("writing");
  await fleet.kill("coordinator");
  await fleet.wait(0);
  expect(await isAlive(fleet.arrivals("writing")[0])).toBe(false);
  expect([repository.items(), repository.status(), repository.read("z.txt")]).toEqual([["a"], "", "new\n"]);
  expect(await fleet.entries("aborted")).toHaveLength(1);
});

test("a decision that is sent again after its mission closed is the same decision", async () => {
  const fleet = await TestFleet.withShip();
  const { bus, sign } = await joinBus(fleet.env);
  const plan = await putPlan(bus, [spec("a", { run: "echo x >> a.txt" })]);
  const entry = JSON.stringify(sign({ kind: "opened", mission: "m", title: "M", plan, after: [], land: true }));
  expect(await call(bus, "submit", { entry })).toEqual({});
  await fleet.wait(0);
  await fleet.kill("operator");
  expect(await call(bus, "submit", { entry })).toEqual({});
  expect(fleet.repository.read("a.txt")).toBe("x\n");
});

test("a command that ends while its supervisor is away is still reported", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([{ id: "a", run: `${gate("pod")}; echo a > a.txt` }], "--land");
  await fleet.arrives("pod");
  const supervisor = await fleet.pidOf("pod-supervisor");
  process.kill(supervisor, "SIGSTOP");
  fleet.open("pod");
  await expect.poll(() => isAlive(fleet.arrivals("pod")[0])).toBe(false);
  process.kill(supervisor, "SIGKILL");
  await fleet.wait(0);
  expect([fleet.repository.items(), fleet.arrivals("pod").length]).toEqual([["a"], 1]);
});

test("a pod whose pane was killed is seen to be gone and runs again, while a lost tmux socket kills nothing", async () => {
  const fleet = await TestFleet.withShip({ env: { FLEET_MUX: "tmux" } });
  await fleet.start([{ id: "a", run: `echo a > a.txt; ${gate("pod")}` }], "--land");
  await fleet.arrives("pod");
  const tmux = (...args) => execa("tmux", ["-S", "run/tmux.sock", ...args], { cwd: fleet.home });
  await tmux("kill-server");
  await fleet.arrives("pod", 2);

  const server = Number((await tmux("display", "-p", "#{pid}")).stdout);
  rmSync(join(fleet.home, "run", "tmux.sock"));
  await fleet.kill("spawner");
  await fleet.kill("pod-supervisor");
  fleet.open("pod");
  await fleet.wait(0);
  process.kill(server);
  expect([fleet.repository.items(), fleet.arrivals("pod").length]).toEqual([["a"], 2]);
});

test.each(["down", "power cut"])("after a %s nothing runs, and up resumes with the work preserved", async (how) => {
  const fleet = await TestFleet.withShip({ env: { FLEET_MUX: how === "down" ? "tmux" : "none" } });
  await fleet.start([adding("held"), { id: "a", run: `echo $$ > a.txt; ${gate("pod")}` }]);
  await fleet.reaches({ held: "held" });
  await fleet.arrives("pod");
  const everything = () => [...processesOf(fleet), ...findMarked(`FLEET_UNIT=${fleet.home}/`)];
  if (how === "down") await fleet.ok("down");
  else for (const name of ["SIGSTOP", "SIGKILL"]) for (const pid of everything()) signal(pid, name);
  await expect.poll(everything).toEqual([]);
  expect(findMarked(`SIGNALS=${fleet.signals}`)).toEqual([]);
  expect(existsSync(join(fleet.home, "cache", "fold"))).toBe(how === "down");

  fleet.open("pod");
  await fleet.ok("up");
  await fleet.ok("grant", "m");
  await fleet.wait(0);
  expect(fleet.repository.items().toSorted()).toEqual(["a", "held"]);
  const { branches } = await fleet.json("restore", "m/a");
  expect(fleet.repository.git("show", `${branches[0]}:a.txt`)).toBe(`${fleet.arrivals("pod")[0]}`);
});
