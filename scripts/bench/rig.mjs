import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";

const FLEET = resolve("dist/bin/fleet.cjs");

/** Runs `measure` with a throwaway fleet, and a boarded repository of that many 2 KB files. */
export async function withRig(fileCount, measure) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fleet-bench-")));
  const repository = join(folder, "app");
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
    FLEET_HOME: join(folder, "fleet"),
    FLEET_NATS_SERVER: process.env.FLEET_NATS_SERVER,
    FLEET_CLAUDE: join(folder, "no-agent"),
  };
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: repository, env, encoding: "utf8", maxBuffer: 2 ** 30 });
  const fleet = (...args) => run(process.execPath, FLEET, ...args);
  const plan = (id, lines) => {
    writeFileSync(join(folder, `${id}.json`), JSON.stringify({ title: id, lines }));
    return join(folder, `${id}.json`);
  };

  writeFileSync(join(folder, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.test\n[gc]\nauto = 0\n");
  for (let index = 0; index < fileCount; index++) {
    const parent = join(repository, `part-${Math.floor(index / 25)}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `file-${index}.txt`), `${index}\n`.repeat(2048).slice(0, 2048));
  }
  run("sh", "-ec", "git init -q -b main; git add .; git commit -qm Start");
  try {
    fleet("ship", "board", "--check", "true", "--pods", "50");
    return await measure({ folder, repository, run, fleet, plan });
  } finally {
    fleet("down");
    rmSync(folder, { recursive: true, force: true });
  }
}

export function time(action) {
  const began = performance.now();
  action();
  return performance.now() - began;
}

export function median(values) {
  return values.toSorted((one, other) => one - other)[values.length >> 1];
}
