import { expect, test } from "vitest";
import { detectCommands } from "../../services/console/detect.ts";

const manifest = JSON.stringify({ scripts: { test: "vitest" }, devDependencies: { vitest: "4" } });

test.each([
  ["npm", { "package.json": manifest, "package-lock.json": "" }, "npm ci", "npm test"],
  [
    "npm with no lockfile, saved with a BOM",
    { "package.json": `\ufeff${manifest}` },
    "npm install --no-package-lock",
    "npm test",
  ],
  [
    "npm's placeholder test",
    { "package.json": '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' },
    null,
    null,
  ],
  ["pnpm", { "package.json": manifest, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm test"],
  ["uv", { "pyproject.toml": 'dev = ["pytest"]', "uv.lock": "" }, "uv sync", "uv run pytest"],
  [
    "uv with unittest",
    { "pyproject.toml": "[tool.uv]", tests: "" },
    "uv sync",
    "uv run python -m unittest discover -s tests",
  ],
  [
    "Poetry",
    { "pyproject.toml": "[tool.poetry]\r\npytest = '8'" },
    expect.stringContaining("poetry install"),
    "poetry run pytest",
  ],
  ["a Cargo workspace", { "Cargo.toml": "[workspace]" }, "cargo fetch", "cargo test --workspace"],
  ["Go", { "go.mod": "" }, "go mod download", "go test ./..."],
  ["Make", { Makefile: "test := x\n.PHONY: test\nall check: a\n" }, null, "make check"],
  [
    "Make beside npm with no test",
    { "package.json": "{}", "package-lock.json": "", Makefile: "test:\n" },
    "npm ci",
    "make test",
  ],
  [
    "two toolchains",
    { "go.mod": "", "Cargo.toml": "" },
    "cargo fetch && go mod download",
    "cargo test && go test ./...",
  ],
  ["nothing", { "README.md": "" }, null, null],
])("boarding detects %s", async (_name, files, setup, check) => {
  const root = { names: new Set(Object.keys(files)), read: async (name) => files[name] ?? "" };
  expect(await detectCommands(root)).toEqual({ setup, check });
});
