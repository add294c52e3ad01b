import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";

/** A folder that goes when the test does. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fleet-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A git checkout, handled as its user would. */
export class Repository {
  constructor(path) {
    this.path = path;
  }

  static create(path, files = { "README.md": "# Example\n" }, branch = "main") {
    mkdirSync(path, { recursive: true });
    const repository = new Repository(path);
    repository.git("init", "--quiet", `--initial-branch=${branch}`);
    repository.git("config", "user.name", "Test User");
    repository.git("config", "user.email", "user@example.test");
    if (Object.keys(files).length > 0) repository.commit(files, "Start");
    return repository;
  }

  git(...args) {
    return execaSync("git", args, { cwd: this.path }).stdout;
  }

  sh(script) {
    return execaSync("sh", ["-ec", script], { cwd: this.path }).stdout;
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  commit(files, message = "Edit") {
    this.write(files);
    this.git("add", "--force", "--", ...Object.keys(files));
    this.git("commit", "--quiet", "-m", message);
    return this.head();
  }

  read(name) {
    return readFileSync(join(this.path, name), "utf8");
  }

  has(name) {
    return existsSync(join(this.path, name));
  }

  head(revision = "HEAD") {
    return this.git("rev-parse", revision);
  }

  status() {
    return this.git("status", "--porcelain");
  }

  files(revision = "HEAD") {
    return this.git("ls-tree", "-r", "-z", "--name-only", revision).split("\0").filter(Boolean);
  }

  /** The line of each `Item:` trailer on a branch, oldest first. */
  items(revision = "HEAD") {
    const trailers = this.git("log", "--reverse", "--topo-order", "--format=%(trailers:key=Item,valueonly)", revision);
    return trailers.split("\n").filter(Boolean);
  }
}
