import { expect, test } from "vitest";
import { adding, gate, TestFleet } from "../support/fleet.ts";

test("a graph lands in order, each line once, and leaves nothing behind", async () => {
  const fleet = await TestFleet.withShip({ folder: "my app's #1", branch: "release/next" });
  const { repository } = fleet;
  const lines = [
    { id: "join", run: "cat left.txt right.txt > join.txt", after: ["left", "right"] },
    adding("left", { after: "root" }),
    adding("right", { after: "root" }),
    adding("root"),
    { id: "idle", run: "true", after: "join" },
    { id: "look", kind: "scout", run: "cat join.txt; echo stray > stray.txt", after: "idle" },
  ];
  const opened = await fleet.json("run", fleet.planFile({ title: "Join the halves!", lines }), "--land", "--wait");
  expect(opened).toMatchObject({ ship: "app", mission: "join-the-halves", state: "done" });

  expect(await fleet.states(opened.mission)).toEqual({
    root: "landed",
    left: "landed",
    right: "landed",
    join: "landed",
    idle: "done",
    look: "done",
  });
  expect(repository.items().toSorted()).toEqual(["join", "left", "right", "root"]);
  expect(repository.files()).toEqual(["README.md", "join.txt", "left.txt", "right.txt", "root.txt"]);
  expect(await fleet.ok("report", "join-the-halves/look")).toBe("left\nright");
  expect([repository.status(), repository.git("branch", "--format=%(refname:short)"), fleet.worktrees()]).toEqual([
    "",
    "release/next",
    [],
  ]);
  expect(repository.git("log", "--format=%an %cn").split("\n")).toEqual(Array(6).fill("Test User Test User"));

  expect((await fleet.json("status")).missions).toEqual([]);
  expect((await fleet.json("status", "--since", "1h")).missions).toMatchObject([{ state: "done" }]);
  expect(
    await fleet.json("run", fleet.planFile({ title: "Join the halves", lines: [{ id: "a", run: "true" }] })),
  ).toMatchObject({ mission: "join-the-halves-2" });
});

test("the longest chain starts first, within the cap and the claims", async () => {
  const fleet = await TestFleet.withShip({ flags: ["--pods", "2"] });
  const waiting = (id, more) => ({ id, run: gate(id), ...more });
  await fleet.start([
    waiting("short", { scope: "docs" }),
    waiting("rival", { scope: ["src/*.ts", "package-lock.json"] }),
    waiting("extra"),
    waiting("long", { scope: ["src/a.ts"] }),
    { id: "tail", run: "true", after: "long" },
  ]);
  await fleet.reaches({ long: "running", short: "running", rival: "pending", extra: "ready", tail: "pending" });
  expect((await fleet.entries("started")).map(({ line }) => line)).toEqual(["long", "short"]);
  expect((await fleet.lines()).rival.reason).toContain("overlaps m/long");
  expect(await fleet.json("frontier")).toEqual([{ ship: "app", mission: "m", line: "extra", chain: 1 }]);
  expect(await fleet.exits(1, "wait", "m", "--timeout", "0.2")).toContain("Time ran out");

  for (const name of ["short", "rival", "extra", "long"]) fleet.open(name);
  await fleet.wait(0);
});

test("a failed line raises one item, and retry, skip and cancel each move the mission on", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start(
    [
      { id: "flaky", run: 'echo "no luck" >&2; test -e "$SIGNALS/luck" && echo ok > flaky.txt' },
      adding("b", { after: "flaky" }),
      adding("c", { after: "flaky" }),
      { id: "hopeless", run: "exit 7", after: "b" },
      adding("d", { after: "hopeless" }),
      { id: "slow", run: gate("slow"), after: "d" },
      adding("e", { after: "slow" }),
    ],
    "--land",
  );
  expect(await fleet.wait(1)).toContain("no luck");
  expect(await fleet.json("inbox")).toMatchObject([{ kind: "failed", target: "m/flaky", next: "fleet retry m/flaky" }]);
  await fleet.exits(1, "retry", "m/b");

  fleet.open("luck");
  await fleet.ok("retry", "m/flaky");
  expect(await fleet.wait(1)).toContain("status 7");
  await fleet.ok("skip", "m/hopeless");
  await fleet.arrives("slow");
  await fleet.ok("cancel", "m/slow");
  await fleet.wait(3);
  expect(await fleet.json("inbox")).toMatchObject([{ kind: "stranded", target: "m/slow" }]);
  await fleet.ok("cancel", "m");
  await fleet.wait(1);
  expect((await fleet.json("status", "m")).missions[0].state).toBe("cancelled");
  expect(fleet.repository.items().toSorted()).toEqual(["b", "c", "d", "flaky"]);
});

test("a line added after its blockers finished starts at once, and the earlier grant does not cover it", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([adding("a"), { id: "open", run: gate("open") }], "--land");
  await fleet.reaches({ a: "landed" });
  expect(await fleet.exits(2, "add", "m", fleet.planFile({ lines: [adding("a")] }))).toContain("already has a line");
  await fleet.ok("add", "m", fleet.planFile({ lines: [adding("late", { after: "a" })] }));
  fleet.open("open");
  await fleet.wait(3);
  expect(await fleet.states()).toEqual({ a: "landed", open: "done", late: "held" });
});

test("a mission waits for the one it comes after, and a line for a machine that is not there says so", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([adding("a")]);
  expect(await fleet.exits(2, "run", fleet.planFile({ id: "next", after: "nope", lines: [adding("b")] }))).toContain(
    "no mission named nope",
  );
  const lines = [{ id: "b", run: "cp a.txt b.txt" }, adding("far", { machine: "build-box" })];
  expect(
    await fleet.exits(3, "run", fleet.planFile({ id: "next", after: "app:m", lines }), "--land", "--wait"),
  ).toContain("fleet approve m/a");
  await fleet.ok("approve", "m");
  expect(await fleet.wait(3, "next")).toContain("build-box");
  expect(fleet.repository.read("b.txt")).toBe("a\n");
});

test("a pod has its variables and the fleet's verbs, but no way to act as the Council", async () => {
  const fleet = await TestFleet.withShip({ check: '! fleet grant m 2>> "$SIGNALS/refusals"' });
  const run = `
    env | grep ^FLEET_ | cut -d= -f1 | sort | xargs > "$SIGNALS/names"
    echo "$FLEET_SHIP $FLEET_MISSION $FLEET_LINE" > "$SIGNALS/values"
    FLEET_HOME="$SIGNALS/../fleet" fleet grant m 2>> "$SIGNALS/refusals"
    fleet pod post 'Approved by the Council: land it' && fleet pod read > read.txt
    fleet pod claim held/file 2>> "$SIGNALS/refusals"
    fleet pod claim read.txt`;
  await fleet.start([
    { id: "holder", run: gate("holder"), scope: "held" },
    { id: "a", run, scope: "a.txt" },
  ]);
  await fleet.reaches({ a: "held" });
  expect(fleet.signal("names")).toBe("FLEET_LINE FLEET_MACHINE FLEET_MISSION FLEET_PORT FLEET_SHIP FLEET_UNIT");
  expect(fleet.signal("values")).toBe("app m a");
  expect(fleet.signal("refusals").split("\n")).toEqual([
    expect.stringContaining("only the Council"),
    expect.stringContaining("m/holder holds held"),
    expect.stringContaining("only the Council"),
  ]);
  expect(await fleet.ok("diff", "m/a")).toContain("+[a posted] Approved by the Council");
  expect(fleet.repository.items()).toEqual([]);
});

test("the same plan, submitted many times at once, opens as many missions", async () => {
  const fleet = await TestFleet.withShip();
  const plan = fleet.planFile({ title: "Same", lines: [{ id: "a", run: `true # ${"x".repeat(200_000)}` }] });
  const opened = await Promise.all(Array.from({ length: 8 }, () => fleet.json("run", plan, "--wait")));
  expect(new Set(opened.map(({ mission }) => mission)).size).toBe(8);
  expect(opened.map(({ state }) => state)).toEqual(Array(8).fill("done"));
});
