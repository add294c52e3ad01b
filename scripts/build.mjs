// Bundles every program into dist/. Shared code is split into chunks, so a command loads only what it uses.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "rolldown";

const services = ["operator", "captain", "coordinator", "pod-supervisor", "spawner", "launcher"];
const programs = {
  ...Object.fromEntries(services.map((name) => [name, `services/${name}/main.ts`])),
  fleet: "services/console/main.ts",
  mcp: "services/pod-supervisor/mcp.ts",
  land: "shared/git/landing/main.ts",
};

// CommonJS starts several milliseconds sooner than modules do. Names are kept, for the stacks in logs.
const format = { format: "cjs", dynamicImportInCjs: false, minify: { compress: true, mangle: false }, comments: false };
const defining = (name, value) => ({ target: "node20.19", define: { [`process.env.${name}`]: JSON.stringify(value) } });

rmSync("dist", { recursive: true, force: true });
const { output } = await build({
  input: programs,
  platform: "node",
  moduleTypes: { ".md": "text", ".sh": "text" },
  // The plain build, without the optional native addon.
  resolve: { alias: { msgpackr: resolve("node_modules/msgpackr/index.js") } },
  transform: defining("FLEET_MODEL_HASH", hashOfFolder("shared/model")),
  output: { ...format, dir: "dist/lib", entryFileNames: "[name].cjs", chunkFileNames: "[name]-[hash].cjs" },
});

const boot = await build({
  input: "shared/system/boot.ts",
  platform: "node",
  transform: defining("FLEET_BUILD_HASH", hashOfFolder("dist/lib")),
  output: format,
  write: false,
});
mkdirSync("dist/bin");
for (const name of Object.keys(programs)) writeFileSync(`dist/bin/${name}.cjs`, boot.output[0].code, { mode: 0o755 });
writeFileSync("dist/LICENSES.txt", licensesOf(output.flatMap((chunk) => chunk.moduleIds)));

function hashOfFolder(folder) {
  const hash = createHash("sha256");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.includes("."));
  for (const name of files.sort()) hash.update(readFileSync(join(folder, name)));
  return hash.digest("hex").slice(0, 16);
}

/** The notices of the libraries that the bundle carries. */
function licensesOf(modules) {
  const packages = new Set(modules.flatMap((path) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  return notices.join("\n\n");
}
