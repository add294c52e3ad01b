import { generateKeyPairSync } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { store } from "../../shared/bus/streams.ts";
import { signEntry } from "../../shared/model/signature.ts";
import { subjectOf } from "../../shared/model/subjects.ts";
import { adding, gate, isAlive, TestFleet } from "../support/fleet.ts";
import { joinBus } from "../support/member.ts";
import { Repository } from "../support/repository.ts";

const RECORD_TREE = 'git rev-parse HEAD^{tree} >> "$SIGNALS/checked"';

test("a clean change is held until it is approved, at the head that was seen", async () => {
  const fleet = await TestFleet.withShip({ check: RECORD_TREE });
  await fleet.start([adding("a")]);
  await fleet.wait(3);
  const status = await fleet.json("status");
  const { head } = status.missions[0].lines[0];
  expect(status).toMatchObject({
    ships: [{ name: "app", trunk: "main", leases: { captain: { generation: 1 }, coordinator: { generation: 1 } } }],
    missions: [
      { id: "m", ship: "app", state: "open", lines: [{ id: "a", state: "held", machine: expect.any(String) }] },
    ],
    needsYou: [{ kind: "approve", target: "m/a", next: "fleet approve m/a" }],
  });
  expect(await fleet.ok("status")).toMatch(/^Needs you \(1\)[\s\S]*→ fleet approve m\/a/);
  expect(await fleet.ok("diff", "m/a")).toContain("+++ b/a.txt");

  await fleet.exits(1, "approve", "m/a", "--head", "0".repeat(40));
  expect(fleet.repository.items()).toEqual([]);
  await fleet.ok("approve", "m/a", "--head", head.slice(0, 8));
  await fleet.wait(0);
  // Trunk had not moved, so the one check stands.
  expect([fleet.repository.head(), fleet.signal("checked")]).toEqual([head, fleet.repository.head("HEAD^{tree}")]);
});

test("of two changes that are green alone and red together, one lands and trunk stays green", async () => {
  const check = 'if [ -e a.txt ] && [ -e b.txt ]; then echo "a and b clash"; exit 1; fi';
  const fleet = await TestFleet.withShip({ check });
  await fleet.start([adding("a"), adding("b")]);
  await fleet.wait(3);
  expect(await fleet.states()).toEqual({ a: "held", b: "held" });
  await fleet.ok("approve", "m");
  expect(await fleet.wait(1)).toContain("a and b clash");
  expect(Object.values(await fleet.states()).toSorted()).toEqual(["failed", "landed"]);
  expect(fleet.repository.items()).toHaveLength(1);
  fleet.repository.sh(check);
});

test("when the user commits during the check, the change is merged and checked again", async () => {
  const fleet = await TestFleet.withShip({ check: `${RECORD_TREE}; ${gate("check")}` });
  const { repository } = fleet;
  await fleet.start([adding("a")], "--land");
  await fleet.arrives("check");
  const mine = repository.commit({ "mine.txt": "mine\n" });
  repository.write({ "README.md": "uncommitted\n" });
  fleet.open("check");
  await fleet.wait(0);
  expect(repository.head("HEAD^")).toBe(mine);
  expect(fleet.signal("checked").split("\n")).toEqual([expect.any(String), repository.head("HEAD^{tree}")]);
  expect([repository.read("a.txt"), repository.status()]).toEqual(["a\n", " M README.md"]);
});

test("an edit in the way makes one change wait, with the reason, while others land", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  repository.write({ "README.md": "my edit\n" });
  await fleet.start([{ id: "a", run: "echo theirs >> README.md" }, adding("b")], "--land");
  expect(await fleet.wait(3)).toContain("edits to README.md");
  expect([repository.items(), repository.read("README.md")]).toEqual([["b"], "my edit\n"]);
  expect((await fleet.entries("landing", "m/a")).length).toBe(1);
  repository.git("stash");
  await fleet.wait(0);
  expect(repository.read("README.md")).toBe("# Example\ntheirs\n");
});

test("a command that conflicts runs again on fresh trunk, at most three times", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  await fleet.start(
    ["a", "b"].map((id) => ({ id, run: `${gate("both")}; echo ${id} >> README.md` })),
    "--land",
  );
  await fleet.arrives("both", 2);
  fleet.open("both");
  await fleet.wait(0);
  expect(repository.read("README.md")).toMatch(/^# Example\n(a\nb|b\na)\n$/);

  const run = `echo pod > README.md; cd "${repository.path}"; echo $$ > README.md; git commit -qam Meddle`;
  await fleet.exits(1, "run", fleet.planFile({ id: "loop", lines: [{ id: "c", run }] }), "--land", "--wait");
  expect((await fleet.lines("loop")).c).toMatchObject({ state: "failed", attempts: 4 });
});

test("a command fails on red, on leaving its scope and on reject", async () => {
  const fleet = await TestFleet.withShip({ check: "test ! -e red.txt" });
  await fleet.start([adding("red"), adding("stray", { scope: "docs" }), adding("disliked")]);
  await fleet.wait(1);
  await fleet.ok("reject", "m/disliked", "Not like this");
  await fleet.exits(1, "approve", "m/red");
  await fleet.ok("grant", "m");
  await fleet.wait(1);
  expect(await fleet.lines()).toMatchObject({
    red: { state: "failed", reason: expect.stringContaining("exited with status 1") },
    stray: { state: "failed", reason: expect.stringContaining("stray.txt, outside its scope") },
    disliked: { state: "failed", reason: "Rejected: Not like this" },
  });
  expect(fleet.repository.items()).toEqual([]);
});

test("no check is not green: nothing lands until the Council sets one, or says none", async () => {
  const fleet = new TestFleet();
  fleet.repository = Repository.create(join(fleet.folder, "app"));
  expect(await fleet.ok("ship", "board")).toContain("nothing can land");
  await fleet.start([adding("a")], "--land");
  expect(await fleet.wait(3)).toContain("no check");
  await fleet.ok("ship", "set", "check", "none");
  await fleet.wait(0);
  expect(fleet.repository.items()).toEqual(["a"]);
});

test("a check runs in a clean checkout, and one that hangs is ended with its children", async () => {
  const check = `test ! -e dirt && touch dirt && if [ -e hang.txt ]; then (${gate("hang")}) & wait; fi`;
  const fleet = await TestFleet.withShip({ check, flags: ["--timeout", "2"] });
  await fleet.start([adding("a"), adding("b", { after: "a" }), adding("hang", { after: "b" })], "--land");
  expect(await fleet.wait(1)).toContain("timeout of 2 s");
  expect([fleet.repository.items(), await isAlive(fleet.arrivals("hang")[0])]).toEqual([["a", "b"], false]);
});

test("a revoke or a cancel during the check lands nothing", async () => {
  const fleet = await TestFleet.withShip({ check: gate("check") });
  await fleet.start([adding("a")], "--land");
  await fleet.arrives("check");
  await fleet.ok("run", fleet.planFile({ id: "other", lines: [adding("b")] }), "--land");
  await fleet.ok("cancel", "m");
  await fleet.arrives("check", 2);
  expect(await isAlive(fleet.arrivals("check")[0])).toBe(false);
  await fleet.ok("revoke", "other");
  fleet.open("check");
  await fleet.wait(3, "other");
  expect(fleet.repository.items()).toEqual([]);
});

test("a forged, borrowed or malformed grant lands nothing, and an entry of a newer version halts the ship", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([adding("a")]);
  await fleet.wait(3);
  const { bus, sign, journal } = await joinBus(fleet.env);
  const write = (entry, subject = subjectOf(entry)) => store(bus, subject, JSON.stringify(entry), {});
  const { signature: _signature, ...grant } = sign({ kind: "granted", mission: "m" });

  await write(signEntry(grant, generateKeyPairSync("ed25519").privateKey));
  await write({ ...sign({ kind: "granted", mission: "elsewhere" }), mission: "m" });
  await write(grant);
  await write("approved!", "fleet.app.mission.m.a.council");
  await write(sign({ kind: "approved", mission: "m", line: "a", head: fleet.repository.head() }));
  await expect.poll(async () => (await fleet.json("status")).unreadable).toBe(4);
  await fleet.wait(3);

  const sequence = await write({ v: 2, kind: "revoked" }, "fleet.app.mission.m.main.council");
  await journal.until(() => journal.fleet.sequence >= sequence);
  await fleet.ok("grant", "m");
  expect(await fleet.wait(3)).toContain("newer fleetmesh");
  expect(fleet.repository.items()).toEqual([]);
});

test("commits that the user took off trunk do not come back under a change", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  repository.commit({ "regret.txt": "oops\n" });
  await fleet.start([adding("a")]);
  await fleet.wait(3);
  repository.git("reset", "--hard", "HEAD^");
  await fleet.ok("grant", "m");
  await fleet.wait(0);
  expect(repository.files()).toEqual(["README.md", "a.txt"]);
});

test("one ship's deleted repository and another's hung check stall no third", async () => {
  const fleet = await TestFleet.withShip();
  const plan = fleet.planFile({ id: "m", lines: [adding("a")] });
  for (const name of ["gone", "hung"]) {
    await fleet.ok("ship", "board", Repository.create(join(fleet.folder, name)).path, "--check", gate("hung"));
  }
  rmSync(join(fleet.folder, "gone"), { recursive: true });
  for (const ship of ["gone", "hung", "app"]) await fleet.ok("run", plan, "--ship", ship, "--land");
  await fleet.arrives("hung");
  await fleet.wait(0, "app:m");
  expect(await fleet.wait(1, "gone:m")).toContain("is gone");
  expect(await fleet.exits(1, "doctor")).toContain("is gone");
});
