#!/usr/bin/env node
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { cacheFolder } from "./cache-folder.ts";
import { writeWhole } from "./files.ts";

// Every program in dist/bin is a copy of this file, and runs the bundle of its own name in dist/lib.
// Compiling is the largest part of a short command's time, so V8's compiled code is kept between runs.
// Node does this by itself only from version 22.

/** Libraries ask for these as they load, yet most commands never use them, so they load at first use. */
const SELDOM_USED = ["node:child_process", "node:dns"];

const library = join(__dirname, "..", "lib");
const cache = join(cacheFolder(), "code", `${process.env.FLEET_BUILD_HASH}-${process.version}-${process.arch}`);
const loaded = new Map<string, { exports: unknown }>();
const uncached = new Map<string, Script>();

function load(specifier: string): unknown {
  if (SELDOM_USED.includes(specifier)) {
    return new Proxy(
      {},
      { get: (_unloaded, key): unknown => (key === "__esModule" ? false : require(specifier)[key]) },
    );
  }
  if (!specifier.startsWith(".")) return require(specifier);
  const name = basename(specifier);
  const module = loaded.get(name) ?? { exports: {} };
  if (loaded.has(name)) return module.exports;
  loaded.set(name, module);

  const filename = join(library, name);
  const cachedData = existsSync(join(cache, name)) ? readFileSync(join(cache, name)) : undefined;
  const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (script.cachedDataRejected !== false) uncached.set(name, script);
  script.runInThisContext()(module.exports, load, module, filename, library);
  return module.exports;
}

// By then the functions that ran have been compiled too.
process.on("exit", () => {
  if (uncached.size === 0) return;
  try {
    if (!existsSync(cache)) rmSync(dirname(cache), { recursive: true, force: true });
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    for (const [name, script] of uncached) writeWhole(join(cache, name), script.createCachedData());
  } catch {
    // A cache that cannot be written only costs time.
  }
});

load(`./${basename(__filename)}`);
