import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stamp } from "../../shared/bus/stamp.ts";
import { admit } from "../../shared/model/admission.ts";
import { foldUnreadable } from "../../shared/model/reducer.ts";
import { signEntry } from "../../shared/model/signature.ts";
import { subjectOf } from "../../shared/model/subjects.ts";
import { commitOf, SEEDED, SETTINGS, spec, World } from "../support/world.ts";

const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const trust = { fleet: "ours", councilKey: publicKey };
const approval = stamp({
  kind: "approved",
  from: "council",
  fleet: "ours",
  ship: "app",
  mission: "m",
  line: "a",
  head: commitOf("a"),
  text: "Yes",
});
const read = (entry) => admit(subjectOf(entry), JSON.stringify(entry), trust);

test("a signed entry is admitted, and not once any field differs", () => {
  const signed = signEntry(approval, privateKey);
  expect(read(signed)).toEqual(signed);
  const fields = fc.constantFrom("ship", "mission", "line", "head", "text", "fleet", "kind", "signature");
  const values = fc.constantFrom("other", "rejected", commitOf("b"));
  fc.assert(
    fc.property(fields, values, (field, value) => "unreadable" in read({ ...signed, [field]: value })),
    SEEDED,
  );
});

test("another key, another fleet, another author or another subject is not the Council", () => {
  const stranger = generateKeyPairSync("ed25519").privateKey;
  expect(read(signEntry(approval, stranger)).unreadable).toContain("signature");
  expect(read(signEntry({ ...approval, fleet: "theirs" }, privateKey)).unreadable).toContain("signature");
  expect(read({ ...approval, from: "pod" }).unreadable).toBeDefined();
  expect(
    admit("fleet.app.mission.x.a.council", JSON.stringify(signEntry(approval, privateKey)), trust).unreadable,
  ).toContain("subject");
});

test("an approval is for one head", () => {
  const world = new World([spec("a", { run: undefined })]);
  world.start("a");
  world.deliver("a");
  world.report("a");
  world.onChange("approved", "a");
  world.onChange("returned", "a", { cause: "red", trunk: commitOf("base") });
  world.deliver("a");
  world.report("a");
  world.pass("a");
  expect(world.intend("a")).toContain("grant does not cover");
});

test("a mission's grant covers its first plan, and no line added later", () => {
  const world = new World([spec("_plan", { kind: "plan", run: undefined })], { land: true });
  world.start("_plan");
  world.deliver("_plan");
  world.onUnit("planned", "_plan", { title: "T" }, [spec("a")]);
  world.put("added", {}, [spec("b")]);
  expect([world.hold("a"), world.hold("b"), world.intend("a")]).toEqual([undefined, undefined, undefined]);
  expect(world.intend("b")).toContain("grant does not cover");
});

test("the Captain cannot plan past a message from the Council", () => {
  const world = new World([spec("_plan", { kind: "plan", run: undefined })]);
  world.start("_plan");
  world.deliver("_plan");
  world.put("told", { line: "_plan" });
  expect(world.onUnit("planned", "_plan", { title: "T" }, [spec("a")])).toContain("A message is waiting");
});

test("a grant played again after its revoke stays revoked, and a revoke after the landing entry is too late", () => {
  const world = new World([spec("a")]);
  world.hold("a");
  world.put("granted");
  const grant = world.history.at(-1);
  world.put("revoked");
  world.replay(grant);
  expect(world.intend("a", { grant: grant.entry.id })).toContain("grant does not cover");
  world.put("granted");
  world.intend("a");
  expect(world.put("revoked", { line: "a" })).toContain("Too late");
  expect(world.land("a")).toBeUndefined();
});

test("older settings cannot be played again, and a new check voids a green result", () => {
  const world = new World([spec("a")], { land: true, check: "none" });
  world.hold("a");
  world.put("configured", { revision: 2, settings: SETTINGS });
  expect(world.replay(world.history[0])).toContain("changed meanwhile");
  expect(world.intend("a")).toContain("has not passed the check");
});

test("an entry of a newer version halts landings, and one of an earlier generation is refused", () => {
  const world = new World([spec("a"), spec("b")], { land: true });
  world.hold("a");
  foldUnreadable(world.fleet, "app", admit("fleet.app.x", '{"v":2}', trust));
  expect(world.intend("a")).toContain("newer fleetmesh");
  world.put("takeover", { from: "captain", generation: 2, machine: "there", holder: "h2" });
  expect(world.start("b")).toContain("does not hold the lease");
});
