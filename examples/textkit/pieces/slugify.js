import { words } from "./words.js";

export function slugify(text) {
  return words(text).join("-").toLowerCase();
}
