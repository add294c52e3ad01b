import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFailed, onTestFinished } from "vitest";
import { programPath } from "../../shared/system/programs.ts";
import { Repository, scratch } from "./repository.ts";

/** A shell step that waits until the test opens the named gate, having first said that it is there. */
export function gate(name) {
  return `echo $$ >> "$SIGNALS/at-${name}"; until [ -e "$SIGNALS/${name}" ]; do sleep 0.02; done`;
}

/** A line whose command adds one file. */
export function adding(id, more = {}) {
  return { id, run: `echo ${id} > ${id}.txt`, ...more };
}

/** A real fleet in a throwaway home, driven through the built command line with an environment of its own. */
export class TestFleet {
  constructor({ env = {}, home = "fleet" } = {}) {
    this.folder = scratch();
    this.home = join(this.folder, home);
    this.signals = join(this.folder, "signals");
    for (const name of ["bin", "user", "signals"]) mkdirSync(join(this.folder, name));
    symlinkSync(process.execPath, join(this.folder, "bin", "node"));
    symlinkSync(programPath("fleet"), join(this.folder, "bin", "fleet"));
    const tmuxFolder = process.env.PATH.split(":").find((folder) => existsSync(join(folder, "tmux")));
    this.env = {
      PATH: `${join(this.folder, "bin")}:${tmuxFolder}:/usr/bin:/bin`,
      HOME: join(this.folder, "user"),
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      SIGNALS: this.signals,
      FLEET_HOME: this.home,
      FLEET_MUX: "none",
      FLEET_NATS_SERVER: process.env.TEST_NATS_SERVER,
      // No test may find this machine's own agent.
      FLEET_CLAUDE: join(this.folder, "no-claude"),
      ...env,
    };
    this.children = [];
    let logs = "";
    onTestFinished(async () => {
      for (const child of this.children) child.kill("SIGKILL");
      await this.run(["down"], { cwd: this.folder });
      logs = ["launcher", "captain", "coordinator", "spawner", "pod-supervisor", "operator"]
        .map((name) => this.log(name).slice(-3000))
        .join("");
    });
    onTestFailed(() => console.log(logs));
  }

  /** A fleet with one boarded repository, which is then the current folder. */
  static async withShip({ files, flags = [], check = "true", folder = "app", branch, ...options } = {}) {
    const fleet = new TestFleet(options);
    fleet.repository = Repository.create(join(fleet.folder, folder), files, branch);
    await fleet.ok("ship", "board", "--name", "app", "--check", check, ...flags);
    return fleet;
  }

  run(args, { env, ...options } = {}) {
    const cwd = this.repository?.path ?? this.folder;
    return execa(process.execPath, [programPath("fleet"), ...args], {
      cwd,
      env: { ...this.env, ...env },
      extendEnv: false,
      reject: false,
      input: "",
      ...options,
    });
  }

  /** Runs a command that must exit with `status`, and returns all that it printed. */
  async exits(status, ...args) {
    const { exitCode, stdout, stderr } = await this.run(args);
    const printed = `${stdout}${stderr}`;
    expect(exitCode, `fleet ${args.join(" ")}\n${printed}`).toBe(status);
    expect(printed).not.toMatch(/\n\s+at .*dist\//);
    return printed;
  }

  ok(...args) {
    return this.exits(0, ...args);
  }

  async json(...args) {
    const { stdout, stderr, exitCode } = await this.run([...args, "--json"]);
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  planFile(plan, name = "plan.json") {
    const path = join(this.folder, name);
    writeFileSync(path, typeof plan === "string" || Buffer.isBuffer(plan) ? plan : JSON.stringify(plan));
    return path;
  }

  /** Opens the mission `m`. */
  start(lines, ...flags) {
    return this.ok("run", this.planFile({ title: "Mission", id: "m", lines }), ...flags);
  }

  wait(status, mission = "m") {
    return this.exits(status, "wait", mission, "--timeout", "90");
  }

  async lines(mission = "m") {
    const { lines } = (await this.json("status", mission)).missions[0];
    return Object.fromEntries(lines.map((line) => [line.id, line]));
  }

  async states(mission = "m") {
    return Object.fromEntries(Object.values(await this.lines(mission)).map(({ id, state }) => [id, state]));
  }

  reaches(states, mission = "m") {
    return expect.poll(() => this.states(mission)).toMatchObject(states);
  }

  async entries(kind, target = "m") {
    return (await this.json("log", target, "--kind", kind)).filter((entry) => !entry.refused);
  }

  async pidOf(name) {
    return (await this.json("status")).services.find((service) => service.name === name)?.pid;
  }

  /** Kills a service outright and waits for its replacement. */
  async kill(name) {
    const pid = await this.pidOf(name);
    process.kill(pid, "SIGKILL");
    await expect.poll(async () => ((await this.pidOf(name)) ?? pid) !== pid).toBe(true);
  }

  /** Runs a second copy of a service, as another machine would. */
  serve(name) {
    const child = this.run(["serve", name]);
    this.children.push(child);
    return child;
  }

  /** The ids of the shells that have come to a gate. */
  arrivals(name) {
    const path = join(this.signals, `at-${name}`);
    return existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean).map(Number) : [];
  }

  arrives(name, times = 1) {
    return expect.poll(() => this.arrivals(name).length).toBeGreaterThanOrEqual(times);
  }

  open(name) {
    writeFileSync(join(this.signals, name), "");
  }

  signal(name) {
    return readFileSync(join(this.signals, name), "utf8").trim();
  }

  worktrees() {
    return readdirSync(join(this.home, "worktrees"));
  }

  log(name) {
    const path = join(this.home, "logs", `${name}.log`);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }
}

export async function isAlive(pid) {
  const { stdout } = await execa("ps", ["-o", "stat=", "-p", String(pid)], { reject: false });
  return stdout.trim() !== "" && !stdout.trim().startsWith("Z");
}
