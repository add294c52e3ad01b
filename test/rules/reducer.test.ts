import fc from "fast-check";
import { Packr } from "msgpackr";
import { expect, test } from "vitest";
import { frontier, nextToStart } from "../../shared/model/frontier.ts";
import { nextInQueue } from "../../shared/model/queue.ts";
import { fold, judge } from "../../shared/model/reducer.ts";
import { canClose } from "../../shared/model/rules/plan.ts";
import { claimOf, overlaps } from "../../shared/model/scope.ts";
import { emptyFleet, hasEnded, isSatisfied } from "../../shared/model/state.ts";
import { needsYou } from "../../shared/model/views/needs-you.ts";
import { outlookOf } from "../../shared/model/views/outlook.ts";
import { commitOf, SEEDED, SETTINGS, spec, World } from "../support/world.ts";

// Random plans meet random entries, legal or not, and the indexed state is compared with a plain recount.

const scopes = fc.subarray(["a/**", "a/b/c.ts", "a/b", "b/*.ts", "b/x.ts", "**/*.md", "lock"], { maxLength: 2 });
const plans = fc
  .array(fc.record({ after: fc.uniqueArray(fc.nat(5), { maxLength: 2 }), scope: scopes, isAgent: fc.boolean() }), {
    minLength: 2,
    maxLength: 6,
  })
  .map((lines) =>
    lines.map(({ after, scope, isAgent }, index) =>
      spec(`l${index}`, {
        scope,
        after: after.filter((other) => other < index).map((other) => `l${other}`),
        run: isAgent ? undefined : "true",
      }),
    ),
  );

/** One step of what the services would do next, if there is any. */
function serve(world, pick) {
  const { fleet, ship, mission } = world;
  const steps = [];
  const ready = nextToStart(fleet, ship);
  if (ready) steps.push(() => world.start(ready.id));
  for (const { id, unit } of ship.running) {
    if (unit.questions.size === 0) steps.push(() => (unit.turns.length > 0 ? world.deliver(id) : world.report(id)));
  }
  const queued = nextInQueue(ship, () => false);
  if (queued?.change.landing) steps.push(() => world.land(queued.id));
  else if (queued) {
    steps.push(() =>
      queued.change.checked?.revision === ship.revision ? world.intend(queued.id) : world.pass(queued.id),
    );
  }
  for (const { line, attempt } of ship.finished) {
    steps.push(() => world.put("cleared", { line, attempt, preserved: 0 }));
  }
  if (ship.missions.has("m") && canClose(mission)) steps.push(() => world.put("closed"));
  if (steps.length > 0) expect(steps[pick % steps.length]()).toBeUndefined();
  return steps.length > 0;
}

const DISTURBANCES = [
  (world, id) => world.put("skipped", { line: id }),
  (world, id) => world.put("cancelled", { line: id }),
  (world, id) => world.put("retried", { line: id }),
  (world, id) => world.put("revoked", { line: id }),
  (world, id) => world.put("told", { line: id }),
  (world) => world.put("granted"),
  (world) => world.put("revoked"),
  (world, id) => world.onChange("approved", id),
  (world, id) => world.onChange("approved", id),
  (world, id) => world.onChange("rejected", id),
  (world, id) => world.onChange("returned", id, { cause: "red", trunk: commitOf("base") }),
  (world, id) => world.onChange("returned", id, { cause: "conflict", trunk: commitOf("base") }),
  (world, id) => world.onChange("aborted", id),
  (world, id) => (nextInQueue(world.ship, () => false)?.change.landing ? undefined : world.intend(id)),
  (world, id) => world.land(id),
  (world, id) => world.onUnit("failed", id),
  (world, id) => world.onUnit("interrupted", id, { crashed: true }),
  (world, id) => world.onUnit("reported", id, { attempt: world.line(id).attempts - 1 }),
  (world, id) => world.put("added", {}, [spec(`x${world.history.length}`, { after: [id] })]),
  (world) =>
    world.put("configured", {
      revision: world.ship.revision + 1,
      settings: { ...SETTINGS, check: `v${world.ship.revision}` },
    }),
  (world, _id, pick) => world.replay(world.history[pick % world.history.length]),
];

const stories = fc.record({
  lines: plans,
  land: fc.boolean(),
  steps: fc.array(fc.record({ disturbs: fc.nat(3), which: fc.nat(), pick: fc.nat() }), {
    minLength: 30,
    maxLength: 120,
  }),
});

function tell({ lines, land, steps }, afterEach = () => {}) {
  const world = new World(lines, { land });
  for (const { disturbs, which, pick } of steps) {
    const ids = [...world.mission.lines.keys()];
    if (disturbs === 0) DISTURBANCES[which % DISTURBANCES.length](world, ids[pick % ids.length], pick);
    else serve(world, pick);
    afterEach(world);
  }
  return world;
}

const forAllStories = (check) =>
  fc.assert(
    fc.property(stories, (story) => void check(story)),
    SEEDED,
  );

test("the frontier is exactly the unblocked, unclaimed lines, longest chain first", () => {
  forAllStories((story) =>
    tell(story, ({ fleet, ship, mission }) => {
      const lines = [...mission.lines.values()];
      const active = lines.filter(({ phase }) => phase === "running" || phase === "queued");
      const clash = (one, other) =>
        one !== other && overlaps(claimOf(one.scope, ["lock"]), claimOf(other.scope, ["lock"]));
      const chain = (line) =>
        hasEnded(line) ? 0 : 1 + Math.max(0, ...lines.filter(({ after }) => after.includes(line.id)).map(chain));
      const ready = lines.filter(
        (line) =>
          line.phase === "waiting" &&
          line.after.every((id) => isSatisfied(mission.lines.get(id))) &&
          !active.some((other) => clash(line, other)),
      );

      const ids = (some) => some.map(({ id }) => id);
      expect(ids(frontier(fleet, ship))).toEqual(ids(ready.sort((one, other) => chain(other) - chain(one))));
      expect(active.some((one) => active.some((other) => clash(one, other)))).toBe(false);
      expect(mission.unfinished).toBe(lines.filter((line) => !hasEnded(line)).length);
      expect([...ship.units.values()].filter((unit) => !ship.finished.has(unit))).toHaveLength(active.length);
    }),
  );
});

test("a landing is accepted only for a green head under a grant that stands, and no line lands twice", () => {
  let landings = 0;
  forAllStories((story) => {
    const fleet = emptyFleet();
    const [seen, landed] = [new Set(), new Set()];
    let [green, allowed, known] = [new Set(), new Set(), []];
    for (const { entry, lines } of tell(story).history) {
      const isNews = fold(fleet, entry, lines) === undefined && !seen.has(entry.id);
      seen.add(entry.id);
      if (!isNews) continue;
      const { kind, line, head } = entry;
      if (lines) known = [...known, ...lines.map(({ id }) => id)];
      if (kind === "configured") green = new Set();
      if (kind === "checked") green.add(head);
      if (kind === "granted" || (kind === "opened" && entry.land)) for (const id of known) allowed.add(`${id} any`);
      if (kind === "approved") allowed.add(`${line} ${head}`);
      if (kind === "revoked") allowed = new Set([...allowed].filter((grant) => line && !grant.startsWith(`${line} `)));
      if (kind === "landing") {
        landings++;
        expect(
          green.has(head) && (allowed.has(`${line} any`) || allowed.has(`${line} ${head}`)) && !landed.has(line),
        ).toBe(true);
      }
      if (kind === "landed") landed.add(line);
    }
  });
  expect(landings).toBeGreaterThan(100);
});

test("a mission moves exactly when its outlook says so, and when it stops, needs-you says why", () => {
  forAllStories((story) => {
    const world = tell(story);
    const { fleet, ship, mission } = world;
    for (let step = 0, moved = true; moved; step++) {
      const outlook = outlookOf(fleet, ship, mission);
      moved = serve(world, step);
      expect(moved).toBe(outlook === "working");
      if (outlook === "council" || outlook === "failed") expect(needsYou(fleet, ship)).not.toEqual([]);
    }
  });
});

test("judging changes nothing, and a snapshot taken at any point folds on to the same state", () => {
  const packr = new Packr({ structuredClone: true });
  forAllStories((story) => {
    const { history, fleet } = tell(story);
    let copy = emptyFleet();
    for (const [index, { entry, lines }] of history.entries()) {
      judge(copy, entry, lines);
      fold(copy, entry, lines);
      if (index % 7 === 0) copy = packr.unpack(packr.pack(copy));
    }
    expect(copy).toEqual(fleet);
  });
});
