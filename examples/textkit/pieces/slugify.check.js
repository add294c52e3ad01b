import assert from "node:assert/strict";
import { test } from "node:test";
import { slugify } from "../src/slugify.js";

test("slugify joins lower-case words", () => {
  assert.equal(slugify("All hands, on deck!"), "all-hands-on-deck");
});
