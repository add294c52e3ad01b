import { join } from "node:path";
import { expect, test } from "vitest";
import { readBinding, writeBinding } from "../../shared/bus/bindings.ts";
import { putPlan } from "../../shared/bus/blobs.ts";
import { Journal } from "../../shared/bus/journal.ts";
import { acquireLease, readLease, releaseLease } from "../../shared/bus/leases.ts";
import { answer, call } from "../../shared/bus/requests.ts";
import { loadSnapshot, saveSnapshot } from "../../shared/bus/snapshot.ts";
import { Fenced, store } from "../../shared/bus/streams.ts";
import { Term } from "../../shared/bus/term.ts";
import { requests } from "../../shared/model/calls.ts";
import { subjectOf } from "../../shared/model/subjects.ts";
import { trustOf } from "../../shared/system/home.ts";
import { joinBus } from "../support/member.ts";
import { scratch } from "../support/repository.ts";
import { startServer } from "../support/server.ts";
import { SETTINGS, spec } from "../support/world.ts";

async function members(amount) {
  const env = { FLEET_HOME: join(scratch(), "fleet"), FLEET_NATS_URL: await startServer() };
  const all = [];
  while (all.length < amount) all.push(await joinBus(env));
  const [{ bus, decide }] = all;
  await decide({ kind: "configured", revision: 1, settings: SETTINGS });
  await decide({
    kind: "opened",
    mission: "m",
    title: "M",
    plan: await putPlan(bus, [spec("a")]),
    after: [],
    land: false,
  });
  return all;
}

const starting = { kind: "started", mission: "m", line: "a", attempt: 1, machine: "here", text: "" };

test("of rivals for one lease exactly one wins, and its generation only rises", async () => {
  const rivals = await members(4);
  for (let generation = 1; generation <= 10; generation++) {
    const previous = await readLease(rivals[0].bus, "app", "captain");
    const leases = await Promise.all(
      rivals.map(({ bus, self }) => acquireLease(bus, "app", "captain", self, previous)),
    );
    const won = leases.filter(Boolean);
    expect(won).toMatchObject([{ generation }]);
    if (generation % 2) await releaseLease(rivals[0].bus, won[0]);
  }
});

test("the server refuses a stale captain's binding, and a retired pod stays retired", async () => {
  const [old, heir] = await members(2);
  const stale = await old.takeOver("captain");
  await writeBinding(old.bus, stale.lease, "bound", "app.m.a.1", "here");
  const { lease } = await heir.takeOver("captain");

  await expect(writeBinding(old.bus, stale.lease, "bound", "app.m.b.1", "here")).rejects.toThrow(Fenced);
  await expect(writeBinding(old.bus, stale.lease, "retired", "app.m.a.1", "here")).rejects.toThrow(Fenced);
  expect(await readBinding(heir.bus, "app.m.a.1")).toEqual({ state: "bound", machine: "here" });
  expect(await readBinding(heir.bus, "app.m.b.1")).toEqual({ state: "absent" });

  for (const state of ["retired", "bound"]) await writeBinding(heir.bus, lease, state, "app.m.a.1", "here");
  expect(await readBinding(heir.bus, "app.m.a.1")).toEqual({ state: "retired" });
});

test("the server refuses the entry of a holder that has not yet seen its successor", async () => {
  const [old, heir] = await members(2);
  const { lease } = await old.takeOver("captain");
  const unaware = new Journal(old.bus, trustOf(old.home));
  await unaware.replay();
  const stale = await Term.begin(old.bus, unaware, "app", "captain", lease);
  const current = await heir.takeOver("captain");

  await expect(stale.append(starting)).rejects.toThrow(Fenced);
  expect(stale.ended.aborted).toBe(true);
  expect(await current.append(starting)).toBeUndefined();
});

test("a holder that was overtaken before its takeover entry never begins", async () => {
  const [slow, quick] = await members(2);
  const lease = await acquireLease(slow.bus, "app", "coordinator", slow.self, undefined);
  await quick.takeOver("coordinator");
  expect(await Term.begin(slow.bus, slow.journal, "app", "coordinator", lease)).toBeUndefined();
});

test("writers who race agree on who won, and an entry sent twice counts once", async () => {
  const all = await members(3);
  await Promise.all(all.map(({ journal }) => journal.until(() => journal.fleet.sequence === 2)));
  const entries = all.map(({ sign }) => sign({ kind: "skipped", mission: "m", line: "a" }));
  const refusals = await Promise.all(all.map(({ journal }, index) => journal.submit(entries[index])));
  expect(refusals.filter((refusal) => refusal === undefined)).toHaveLength(1);

  const winner = entries[refusals.indexOf(undefined)];
  const sequence = await store(all[0].bus, subjectOf(winner), JSON.stringify(winner), {});
  await Promise.all(all.map(({ journal }) => journal.until(() => journal.fleet.sequence === sequence)));
  expect(all[1].journal.fleet).toEqual(all[0].journal.fleet);
  expect(all[0].journal.fleet.ships.get("app").missions.get("m").unfinished).toBe(0);
});

test("a snapshot is used for its own stream alone", async () => {
  const [{ bus, home, journal }] = await members(1);
  await saveSnapshot(bus, home, journal.fleet);
  expect(await loadSnapshot(bus, home)).toEqual(journal.fleet);
  const [other] = await members(1);
  expect(await loadSnapshot(other.bus, home)).toBeUndefined();
});

test("a request waits for its service, and a reply may be larger than a message", async () => {
  const [asker, service] = await members(2);
  const text = "é".repeat(2_000_000);
  const reply = call(asker.bus, "harness", {});
  setTimeout(() => answer(service.bus, "harness", requests, () => ({ ready: true, text })), 100);
  expect((await reply).text === text).toBe(true);
});
