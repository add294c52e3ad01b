import fc from "fast-check";
import { expect, test } from "vitest";
import { inDependencyOrder } from "../../shared/model/graph.ts";
import { freeName, NAME, slug } from "../../shared/model/names.ts";
import { readPlan } from "../../shared/model/plan.ts";
import { SEEDED } from "../support/world.ts";

const graph = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 8, maxLength: 8 }).chain((edges) =>
  fc.boolean().map((isForward) =>
    edges.map((targets, index) => ({
      id: `n${index}`,
      after: targets.filter((target) => !isForward || target > index).map((target) => `n${target}`),
    })),
  ),
);

function reaches(lines, from, to, seen = new Set()) {
  const { after } = lines.find(({ id }) => id === from);
  return after.some((next) => next === to || (!seen.has(next) && reaches(lines, next, to, seen.add(next))));
}

test("a graph is put in order unless it has a cycle, and then the line blamed is on one", () => {
  fc.assert(
    fc.property(graph, (lines) => {
      const result = inDependencyOrder(lines, () => false);
      if (!Array.isArray(result)) {
        return void expect(reaches(lines, lines[result.index].id, lines[result.index].id)).toBe(true);
      }
      const order = result.map(({ id }) => id);
      expect(order.toSorted()).toEqual(lines.map(({ id }) => id));
      for (const { id, after } of lines) {
        for (const blocker of after) expect(order.indexOf(blocker)).toBeLessThan(order.indexOf(id));
      }
    }),
    SEEDED,
  );
});

test("a chain as long as the limit is read, and one more line is refused", () => {
  const lines = Array.from({ length: 50_000 }, (_, index) => ({
    id: `l${index}`,
    run: "true",
    after: index < 49_999 ? `l${index + 1}` : null,
  }));
  expect(readPlan({ lines }).lines).toHaveLength(50_000);
  expect(readPlan({ lines }, new Set(["old"])).fault).toContain("50,000 lines");
});

test("any value at all is either a plan or a fault, never a crash", () => {
  const line = fc.dictionary(
    fc.constantFrom("id", "run", "brief", "after", "scope", "kind", "x"),
    fc.jsonValue({ maxDepth: 1 }),
  );
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.record({ lines: fc.array(line) })), (value) => {
      const result = readPlan(value);
      expect("fault" in result ? result.fault : result.lines[0].id).toMatch(/\S/);
    }),
    SEEDED,
  );
});

test("any title gives a safe name, and so does any collision", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 300 }), (title) => {
      const name = slug(title, "mission");
      expect(name).toMatch(NAME);
      expect(freeName(name, (taken) => taken === name)).toBe(`${name}-2`);
    }),
    SEEDED,
  );
});
