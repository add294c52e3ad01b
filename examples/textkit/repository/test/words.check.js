import assert from "node:assert/strict";
import { test } from "node:test";
import { words } from "../src/words.js";

test("words leaves out punctuation", () => {
  assert.deepEqual(words("Ahoy, there!"), ["Ahoy", "there"]);
});
