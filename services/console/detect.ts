/** The files at the root of trunk. */
export interface Root {
  names: Set<string>;
  read(name: string): Promise<string>;
}

interface Toolchain {
  setup?: string;
  check?: string;
}

/** Changed by almost any dependency change, so they are in every scope. */
export const LOCKFILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "uv.lock",
  "poetry.lock",
  "Cargo.lock",
  "go.sum",
].map((name) => `**/${name}`);

/** A repository with several toolchains gets them all. Make supplies the check where none of them has one. */
export async function detectCommands(root: Root): Promise<{ setup: string | null; check: string | null }> {
  const found = await Promise.all([node, python, cargo, go].map((detect) => detect(root)));
  const all = (step: keyof Toolchain): string => found.flatMap((toolchain) => toolchain[step] ?? []).join(" && ");
  const fallback = await make(root);
  return { setup: all("setup") || fallback.setup || null, check: all("check") || fallback.check || null };
}

async function node({ names, read }: Root): Promise<Toolchain> {
  if (!names.has("package.json")) return {};
  const manifest = await read("package.json")
    .then((text) => JSON.parse(text.trim()))
    .catch(() => ({}));
  const uses = (tool: string, lockfile: string): boolean =>
    names.has(lockfile) || `${manifest.packageManager}`.startsWith(`${tool}@`);
  // `npm init` writes a test script that only fails.
  const hasTests = manifest.scripts?.test && !`${manifest.scripts.test}`.includes("no test specified");
  const using = (tool: string, setup: string | undefined): Toolchain => ({
    setup,
    check: hasTests ? `${tool} test` : undefined,
  });

  if (uses("pnpm", "pnpm-lock.yaml")) {
    return using("pnpm", names.has("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : "pnpm install");
  }
  if (uses("yarn", "yarn.lock")) return using("yarn", "yarn install --frozen-lockfile");
  if (names.has("package-lock.json") || names.has("npm-shrinkwrap.json")) return using("npm", "npm ci");
  const hasDependencies = manifest.dependencies || manifest.devDependencies || manifest.workspaces;
  return using("npm", hasDependencies ? "npm install --no-package-lock" : undefined);
}

async function python({ names, read }: Root): Promise<Toolchain> {
  const project = await read("pyproject.toml");
  const usesPytest = names.has("pytest.ini") || names.has("conftest.py") || project.includes("pytest");
  const runner = usesPytest ? "pytest" : names.has("tests") ? "python -m unittest discover -s tests" : undefined;
  if (names.has("uv.lock") || /^\[tool\.uv[\].]/m.test(project)) {
    return { setup: "uv sync", check: runner && `uv run ${runner}` };
  }
  if (names.has("poetry.lock") || /^\[tool\.poetry[\].]/m.test(project)) {
    // Otherwise each worktree would leave an environment behind in Poetry's cache.
    return { setup: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install", check: runner && `poetry run ${runner}` };
  }
  return {};
}

async function cargo({ names, read }: Root): Promise<Toolchain> {
  if (!names.has("Cargo.toml")) return {};
  return {
    setup: "cargo fetch",
    check: /^\[workspace\]/m.test(await read("Cargo.toml")) ? "cargo test --workspace" : "cargo test",
  };
}

async function go({ names }: Root): Promise<Toolchain> {
  return names.has("go.mod") ? { setup: "go mod download", check: "go test ./..." } : {};
}

async function make({ names, read }: Root): Promise<Toolchain> {
  const makefile = await read(["GNUmakefile", "makefile"].find((name) => names.has(name)) ?? "Makefile");
  const targets = [...makefile.matchAll(/^([\w][\w .-]*):(?!=)/gm)].flatMap(([, rule = ""]) => rule.split(" "));
  const first = (...wanted: string[]): string | undefined =>
    wanted.filter((target) => targets.includes(target)).map((target) => `make ${target}`)[0];
  return { setup: first("setup", "deps"), check: first("test", "check") };
}
