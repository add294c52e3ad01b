import assert from "node:assert/strict";
import { test } from "node:test";
import { truncate } from "../src/truncate.js";

test("truncate cuts between words", () => {
  assert.equal(truncate("All hands on deck", 11), "All hands…");
});
