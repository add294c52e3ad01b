import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { TestFleet } from "../support/fleet.ts";
import { bash, done, fleetTool, pinnedClaude, scriptedModel, tool, write } from "../support/model.ts";

const CHECK = "sh check.sh";
const files = {
  "check.sh": 'if grep -l BUG *.txt; then echo "a BUG is left"; exit 1; fi\n',
  "CLAUDE.md": "House rule: tabs.\n",
  "notes.txt": "one\n",
};

test("an ask is planned, three pods work, one fixes its red check, and approval lands them all", async () => {
  const lines = [
    { id: "alpha", brief: "Write alpha.", scope: ["alpha.txt"], tier: "low" },
    { id: "beta", brief: "Write beta.", scope: ["beta.txt"] },
    { id: "gamma", brief: "Write gamma.", scope: ["gamma.txt"], after: ["alpha", "beta"] },
  ];
  const cyclic = [{ ...lines[0], after: ["gamma"] }, lines[1], lines[2]];
  const model = await scriptedModel({
    captain: {
      start: [
        fleetTool("plan", { title: "Three files", lines: cyclic }),
        fleetTool("plan", { title: "Three files", lines }),
      ],
    },
    alpha: {
      start: [
        write("alpha.txt", "alpha\n"),
        ...[CHECK, "git status", "git log --oneline -5", "git diff main"].map(bash),
        fleetTool("post", { text: "alpha is lower case" }),
        done("Add alpha"),
      ],
    },
    beta: {
      start: [write("beta.txt", "BUG\n"), done("Add beta")],
      "a BUG is left": [tool("Read", { file_path: "beta.txt" }), write("beta.txt", "beta\n"), done("Fix beta")],
    },
    gamma: { start: [fleetTool("read"), write("gamma.txt", "gamma\n"), done("Add gamma")] },
  });
  const fleet = await TestFleet.withShip({ files, check: CHECK, env: model.env });
  const { repository } = fleet;
  const start = repository.head();

  await fleet.exits(3, "ask", "Write $(three) files", "--wait");
  const mission = "write-three-files";
  expect(await fleet.states(mission)).toEqual({ alpha: "held", beta: "held", gamma: "pending" });
  expect(repository.head()).toBe(start);

  const captain = model.lastOf("captain");
  expect(captain.said).toContain("Write $(three) files");
  expect(captain.results[0]).toEqual({
    failed: true,
    text: expect.stringContaining("cycle: alpha after gamma after alpha"),
  });
  expect(captain.tools).toContain("mcp__fleet__plan");
  expect(captain.tools).not.toContain("Write");
  expect([captain.model, model.lastOf("alpha").model]).toEqual([
    expect.stringContaining("opus"),
    expect.stringContaining("haiku"),
  ]);
  expect(model.lastOf("alpha").results.filter(({ failed }) => failed)).toEqual([]);
  expect(await fleet.entries("returned", mission)).toMatchObject([{ line: "beta", cause: "red" }]);

  // A fleet that only waits calls no model.
  await sleep(500);
  const calls = model.requests.length;
  await fleet.ok("status");
  await sleep(2500);
  expect(model.requests.length).toBe(calls);

  await fleet.ok("approve", mission);
  await fleet.wait(3, mission);
  await fleet.ok("approve", `${mission}/gamma`);
  await fleet.wait(0, mission);

  const gamma = model.lastOf("gamma");
  for (const part of ["Write gamma.", "gamma.txt", "Write $(three) files", "Add alpha", "House rule: tabs."]) {
    expect(gamma.said).toContain(part);
  }
  expect(gamma.system).toContain(CHECK);
  expect(gamma.results[0].text).toContain("alpha is lower case");
  expect(["alpha", "beta", "gamma"].map((name) => repository.read(`${name}.txt`))).toEqual([
    "alpha\n",
    "beta\n",
    "gamma\n",
  ]);
  expect(repository.files()).toEqual(["CLAUDE.md", "alpha.txt", "beta.txt", "check.sh", "gamma.txt", "notes.txt"]);
  expect(repository.items().toSorted()).toEqual(["alpha", "beta", "gamma"]);
  expect(repository.git("log", "--format=%h", "-G^BUG")).toBe("");
  expect(repository.status()).toBe("");
  expect(fleet.worktrees()).toEqual([]);
  expect(await fleet.ok("peek", `${mission}/beta`)).toContain("Write");
});

test("the Captain may ask first, and then answer with no change", async () => {
  const model = await scriptedModel({
    captain: {
      start: [fleetTool("escalate", { question: "Which notes?" })],
      "The only ones": [done("They hold one line.")],
    },
  });
  const fleet = await TestFleet.withShip({ files, env: model.env });
  expect(await fleet.exits(3, "ask", "Describe notes", "--wait")).toContain("Which notes?");
  const [{ id }] = await fleet.json("inbox");
  await fleet.ok("answer", id, "The only ones");
  expect(await fleet.wait(0, "describe-notes")).toContain("They hold one line.");
});

test("a conflict comes back as a turn, with the markers in place, and none of them lands", async () => {
  const model = await scriptedModel({
    work: {
      start: [tool("Read", { file_path: "notes.txt" }), write("notes.txt", "agent\n"), done("Rewrite the notes")],
      "no longer merges": [
        done("Too early"),
        tool("Read", { file_path: "notes.txt" }),
        write("notes.txt", "user\nagent\n"),
        done("Keep both"),
      ],
    },
  });
  const fleet = await TestFleet.withShip({ files, env: model.env });
  await fleet.exits(3, "do", "Notes", "--wait");
  fleet.repository.commit({ "notes.txt": "user\n" });
  await fleet.ok("approve", "notes");

  // The approval was for the old head.
  await fleet.wait(3, "notes");
  const { said, results } = model.lastOf("work");
  expect(said).toContain("These conflict: notes.txt");
  expect(results.at(-4)).toEqual({
    failed: true,
    text: expect.stringContaining("Conflict markers remain in notes.txt"),
  });
  expect(results.at(-3).text).toContain("<<<<<<<");
  await fleet.ok("approve", "notes");
  await fleet.wait(0, "notes");
  expect(fleet.repository.read("notes.txt")).toBe("user\nagent\n");
});

test("a rejection and a stray path each go back to the same agent", async () => {
  const model = await scriptedModel({
    a: {
      start: [write("a.txt", "a\n"), write("extra.txt", "x\n"), done("Add a")],
      "outside its scope": [fleetTool("claim", { scope: ["extra.txt"] }), done("Claim the extra")],
      "Shout it": [tool("Edit", { file_path: "a.txt", old_string: "a", new_string: "A" }), done("Shout")],
    },
  });
  const fleet = await TestFleet.withShip({ files, env: model.env });
  await fleet.start([{ id: "a", brief: "Write a.", scope: "a.txt" }]);
  await fleet.wait(3);
  await fleet.ok("reject", "m/a", "Shout it");
  await fleet.ok("grant", "m");
  await fleet.wait(0);
  expect([fleet.repository.read("a.txt"), fleet.repository.read("extra.txt")]).toEqual(["A\n", "x\n"]);
  const delivered = await fleet.entries("delivered");
  expect(delivered).toHaveLength(3);
  expect(new Set(delivered.map(({ session }) => session)).size).toBe(1);
});

test("a scout cannot write, and its report reaches the line after it", async () => {
  const model = await scriptedModel({
    look: { start: [done("The notes say one.")] },
    act: { start: [done("Nothing to do")] },
  });
  const fleet = await TestFleet.withShip({ files, env: model.env });
  await fleet.start(
    [
      { id: "look", kind: "scout", brief: "Look." },
      { id: "act", brief: `Act. ${"word ".repeat(40_000)}END`, after: "look" },
    ],
    "--wait",
  );
  expect(await fleet.states()).toEqual({ look: "done", act: "done" });
  expect(await fleet.ok("report", "m/look")).toBe("The notes say one.");
  expect(model.lastOf("look").tools).not.toContain("Edit");
  expect(model.lastOf("act").said).toContain("The notes say one.");
  expect(model.lastOf("act").said).toContain("word END");
});

test("with no harness installed or logged in, ask says how to fix it and stores nothing", async () => {
  const missing = await TestFleet.withShip();
  expect(await missing.exits(1, "ask", "Anything")).toContain("npm install -g @anthropic-ai/claude-code");
  expect((await missing.json("status")).missions).toEqual([]);

  const env = { FLEET_CLAUDE: pinnedClaude(), CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_TELEMETRY: "1" };
  const loggedOut = await TestFleet.withShip({ env });
  expect(await loggedOut.exits(1, "do", "Anything")).toContain("claude auth login");
});
