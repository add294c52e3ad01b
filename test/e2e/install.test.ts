import { cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { findMarked } from "../../shared/system/processes.ts";
import { inPackage } from "../../shared/system/programs.ts";
import { Repository, scratch } from "../support/repository.ts";

/** A repository of this checkout's source as it is now, with nothing built. */
function copyOfSource(folder) {
  const copy = Repository.create(join(folder, "source"), {});
  const files = new Repository(inPackage("."))
    .git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0");
  for (const file of files.filter((name) => name && existsSync(inPackage(name)))) {
    cpSync(inPackage(file), join(copy.path, file));
  }
  copy.sh("git add -A; git commit -qm Source");
  return copy.path;
}

const npm = (cwd, ...args) => execa("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd });

async function packed(source) {
  await npm(source, "ci", "--ignore-scripts");
  const { stdout } = await npm(source, "pack");
  return join(source, stdout.split("\n").at(-1));
}

test.each([
  ["npm pack", packed],
  ["a git URL", (source) => `git+file://${source}`],
])(
  "installed from %s, it runs the example in a fleet that it then stops",
  async (_from, specifierOf) => {
    const folder = scratch();
    const [user, temporary] = ["user", "tmp"].map((name) => join(folder, name));
    for (const each of [user, temporary]) mkdirSync(each);
    await npm(user, "install", "--global", "--prefix", user, await specifierOf(copyOfSource(folder)));
    expect(readdirSync(join(user, "lib", "node_modules", "fleetmesh"))).not.toContain("node_modules");

    const env = {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: user,
      TMPDIR: temporary,
      FLEET_NATS_SERVER: process.env.TEST_NATS_SERVER,
    };
    const { stdout } = await execa(join(user, "bin", "fleet"), ["demo"], {
      cwd: user,
      env,
      extendEnv: false,
    });
    for (const words of ["No model is used", "is done: 5 landed", "Release 0.2.0", 'fleet ask "']) {
      expect(stdout).toContain(words);
    }
    expect([
      findMarked(`TMPDIR=${temporary}`),
      readdirSync(temporary).filter((name) => name.startsWith("fleet")),
    ]).toEqual([[], []]);
  },
  300_000,
);
