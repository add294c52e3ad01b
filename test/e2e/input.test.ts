import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPlanFile } from "../../services/console/plan-file.ts";
import { streams } from "../../shared/bus/streams.ts";
import { TestFleet } from "../support/fleet.ts";
import { joinBus } from "../support/member.ts";
import { Repository } from "../support/repository.ts";

const plan = (...lines) => `title: T\nlines:\n${lines.map((line) => `  - ${line}\n`).join("")}`;

const BAD_PLANS = [
  [
    plan("{id: ok, run: x}", "{id: a, run: x, after: b}", "{id: b, run: x, after: [a]}"),
    ':4: line "a": it is in a cycle: a after b after a',
  ],
  [plan("{id: a, run: x, after: [ghost]}"), ':3: line "a": it comes after "ghost", which is an unknown id'],
  [plan("{id: a, run: x}", "{id: A, run: y}"), ':4: line "A": duplicate id'],
  [plan("{id: a, run: x, needs: [b]}"), ':3: line "a": unknown key "needs" (the keys are id, brief, run'],
  [`${plan("{id: a, run: x}")}titel: T`, 'unknown key "titel"'],
  [
    plan("{id: a, run: x, scope: [src/../../x]}"),
    'line "a": scope "src/../../x" is absolute or leads outside the repository',
  ],
  [plan("{id: a, run: x, scope: /etc}"), "is absolute or leads outside the repository"],
  [plan("{id: a.b, run: x}"), 'id "a.b" is not a name'],
  [plan("{id: a}"), "needs a brief for an agent, or a command to run"],
  [plan("{run: x}"), "line number 1: id is missing"],
  [plan("{id: a, run: x, tier: max}"), "tier must be high or mid or low"],
  [plan(`{id: a, brief: ${"é".repeat(131_073)}}`), "brief is over the limit of 256 KB"],
  [plan("id: a\n    run: x\n    run: y"), ':5: not valid YAML or JSON at "run: y": duplicated mapping key'],
  [
    JSON.stringify({ lines: Array.from({ length: 50_001 }, (_, index) => ({ id: index, run: "x" })) }),
    "over the limit of 50,000 lines",
  ],
  [
    plan(
      `{id: a, brief: &big ${"x".repeat(250_000)}}`,
      ...Array.from({ length: 300 }, (_, index) => `{id: b${index}, brief: *big}`),
    ),
    "over the limit of 64 MB",
  ],
  [plan("id: a\n    run: ! grep -q x a.txt"), ':4: YAML would drop the ! part of "run: ! grep -q x a.txt"'],
  [plan("id: a\n    brief: Fix issue #12 now"), ":4: YAML would drop the # part"],
  [plan("id: a\n    run: echo note: hi"), "Put a value in quotes"],
  ["title: T\nsteps: []", 'unknown key "steps"'],
  ["title: T\nlines: []", "lines is empty"],
  ["- id: a\n  run: x", "a plan has the keys title and lines"],
  ["", "plan.yaml"],
  [Buffer.from(`\ufeff${plan("{id: a, run: x}")}`, "utf16le"), "not UTF-8"],
];

test("a bad plan exits 2, names the line and the cause, and stores nothing", async () => {
  const fleet = await TestFleet.withShip();
  await expect.poll(async () => Object.keys((await fleet.json("status")).ships[0].leases)).toHaveLength(2);
  const manager = await streams((await joinBus(fleet.env)).bus).jetstreamManager();
  const stored = () =>
    Promise.all(["FLEET", "OBJ_FLEET"].map(async (name) => (await manager.streams.info(name)).state.messages));
  const before = await stored();
  for (const [text, cause] of BAD_PLANS) {
    expect(await fleet.exits(2, "run", fleet.planFile(text, "plan.yaml"))).toContain(cause);
  }
  expect(await fleet.exits(2, "run", "missing.yaml")).toContain("no file missing.yaml");
  expect(await fleet.exits(2, "run", "/dev/zero")).toContain("over the limit");
  expect(await fleet.exits(2, "ask", "--file", fleet.planFile("x".repeat(300_000)))).toContain("256 KB");
  expect(await fleet.exits(2, "ask", " ")).toContain("empty");
  expect(await stored()).toEqual(before);
});

test("a plan as people save and type it reads as the clean one", async () => {
  const fleet = new TestFleet();
  const read = (text) => readPlanFile(fleet.planFile(text));
  const clean = plan(
    'id: "1"\n    run: |\n      echo a\n      echo b\n    scope: [src]',
    'id: "010"\n    run: "true"\n    after: ["1"]',
  );
  const loose = plan(
    "id: 1\n    run: |\n      echo a\n      echo b\n    scope: ./src/\n    after:",
    "id: 010\n    run: true  # A comment\n    after: 1",
  );
  const json = {
    title: "T",
    lines: [
      { id: 1, run: "echo a\necho b\n", scope: "src", after: null },
      { id: "010", run: "true", after: [1, 1] },
    ],
  };
  const expected = await read(clean);
  expect(expected.lines).toMatchObject([
    { id: "1", run: "echo a\necho b\n" },
    { id: "010", after: ["1"] },
  ]);
  for (const text of [
    loose,
    `\ufeff${clean}`,
    clean.replaceAll("\n", "\r\n"),
    `---\n# A comment\n${clean}`,
    JSON.stringify(json, null, "\t"),
  ])
    expect(await read(text)).toEqual(expected);
});

test("a folder that is no repository, or has no commit, is refused, and so are unknown names", async () => {
  const fleet = await TestFleet.withShip();
  mkdirSync(join(fleet.folder, "plain"));
  Repository.create(join(fleet.folder, "empty"), {});
  const other = Repository.create(join(fleet.folder, "other"));
  for (const [args, cause] of [
    [["ship", "board", "../plain"], "not a git repository"],
    [["ship", "board", "../empty"], "no commit yet"],
    [["ship", "board", "../nowhere"], "not a folder"],
    [["ship", "board", other.path, "--trunk", "nope"], "no local branch named nope"],
    [["ship", "board", other.path, "--name", "app"], "belongs to"],
    [["ship", "board", other.path, "--pods", "many"], "pods must be a number"],
    [["ship", "set", "colour", "blue"], "no setting"],
    [["ship", "set", "copy", "../secrets"], "outside the repository"],
    [["status", "ghost"], "no mission named ghost"],
    [["approve", "a.b/c"], "names no mission"],
    [["status", "--ship", "ghost"], "no ship named ghost"],
    [["answer", "nope", "allow"], "No open question"],
    [["sail"], "unknown command"],
  ]) {
    expect(await fleet.exits(2, ...args)).toContain(cause);
  }
  expect((await fleet.run(["ask", "Anything"], { cwd: other.path })).stderr).toContain("fleet ship board");
  expect((await fleet.json("ship", "list")).map(({ name }) => name)).toEqual(["app"]);
});

test("a ship is removed only when idle, and comes back with its history", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([{ id: "a", run: "echo a > a.txt" }]);
  expect(await fleet.exits(1, "ship", "remove")).toContain("open missions");
  await fleet.ok("cancel", "m");
  await fleet.wait(1);
  await fleet.ok("ship", "remove");
  expect(await fleet.json("ship", "list")).toEqual([]);
  await fleet.ok("ship", "board", "--check", "true");
  expect(
    await fleet.json(
      "run",
      fleet.planFile({ id: "m", lines: [{ id: "a", run: "echo a > a.txt" }] }),
      "--land",
      "--wait",
    ),
  ).toMatchObject({ mission: "m-2", state: "done" });
});
