// Bundles every program into dist/. Shared code is split into chunks, so a command loads only what it uses.
import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const services = ["operator", "captain", "coordinator", "pod-supervisor", "spawner", "launcher"];

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    ...Object.fromEntries(services.map((name) => [name, `services/${name}/main.ts`])),
    fleet: "services/console/main.ts",
    mcp: "services/pod-supervisor/mcp.ts",
    land: "shared/git/landing/main.ts",
  },
  outdir: "dist",
  entryNames: "bin/[name]",
  chunkNames: "lib/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  loader: { ".md": "text", ".sh": "text" },
  // The plain build, without the optional native addon.
  alias: { msgpackr: "./node_modules/msgpackr/index.js" },
  define: { "process.env.FLEET_MODEL_HASH": JSON.stringify(hashOfFolder("shared/model")) },
  // Some of the libraries are CommonJS, and call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
chmodSync("dist/bin/fleet.js", 0o755);
writeFileSync("dist/LICENSES.txt", licensesOf(Object.keys(metafile.inputs)));

function hashOfFolder(folder) {
  const hash = createHash("sha256");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  for (const name of files.sort()) hash.update(readFileSync(join(folder, name)));
  return hash.digest("hex");
}

/** The notices of the libraries that the bundle carries. */
function licensesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  return notices.join("\n\n");
}
