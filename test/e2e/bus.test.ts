import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { connect } from "nats";
import { expect, onTestFinished, test } from "vitest";
import { fromRelease } from "../../services/launcher/server-from-release.ts";
import { findMarked } from "../../shared/system/processes.ts";
import { SERVICES } from "../../shared/system/programs.ts";
import { adding, TestFleet } from "../support/fleet.ts";
import { Repository, scratch } from "../support/repository.ts";
import { startServer } from "../support/server.ts";

const OLD_SERVER = "#!/bin/sh\necho nats-server: v2.10.27\n";

test("an outside client reads a mission's channel as plain JSON, live and from the start, and cannot write", async () => {
  const fleet = await TestFleet.withShip();
  const { host, username, password } = new URL((await fleet.json("bus")).url);
  await expect(connect({ servers: host })).rejects.toThrow(/Authorization/);
  const client = await connect({ servers: host, user: username, pass: password });
  onTestFinished(() => client.close());
  const live = [];
  client.subscribe("fleet.app.mission.m.>", { callback: (_error, message) => live.push(JSON.parse(message.string())) });
  await client.flush();

  await fleet.start([adding("a")], "--land", "--wait");
  await expect
    .poll(() => live.map(({ kind }) => kind))
    .toEqual(["opened", "started", "prepared", "reported", "retired", "cleared", "closed"]);
  for (const entry of live) {
    expect(entry).toMatchObject({
      v: 1,
      id: expect.any(String),
      at: expect.any(String),
      from: expect.any(String),
      text: expect.stringMatching(/\w/),
    });
  }
  const history = await client.jetstream().consumers.get("FLEET", { filterSubjects: "fleet.app.mission.m.>" });
  expect((await history.next()).json()).toEqual(live[0]);

  const stored = async () => (await (await client.jetstreamManager()).streams.info("FLEET")).state.messages;
  const before = await stored();
  for (const subject of [
    "fleet.app.mission.m.main.council",
    "$KV.FLEET.lease.app.captain",
    "call.submit.any",
    "$JS.API.STREAM.DELETE.FLEET",
  ]) {
    await expect(client.request(subject, "{}")).rejects.toThrow(/Permissions Violation/);
  }
  expect(await stored()).toBe(before);
});

test("racing starts give one fleet, private and on loopback, that shares nothing with another", async () => {
  const [fleet, other] = [new TestFleet(), new TestFleet()];
  await Promise.all([fleet.ok("up"), fleet.ok("up"), fleet.ok("status"), other.ok("up")]);
  await expect.poll(() => findMarked(`FLEET_SERVICE=${fleet.home}//`)).toHaveLength(7);
  const urls = await Promise.all([fleet, other].map(async (each) => new URL((await each.json("bus")).url)));
  expect(urls[0].port).not.toBe(urls[1].port);
  expect(fleet.log("nats-server")).toContain(`Listening for client connections on 127.0.0.1:${urls[0].port}`);
  for (const name of ["", ...readdirSync(fleet.home)]) {
    expect(statSync(join(fleet.home, name)).mode & 0o077, name).toBe(0);
  }
  for (const name of SERVICES) expect(JSON.parse(fleet.log(name).split("\n")[0])).toMatchObject({ name, level: 30 });

  await other.ok("down");
  await fleet.ok("doctor");
});

test("an older server is refused with the reason, or passed over when it is only on PATH", async () => {
  const fleet = new TestFleet();
  const tools = new Repository(fleet.folder);
  tools.write({ "bin/nats-server": OLD_SERVER });
  const refused = await fleet.run(["up"], { env: { FLEET_NATS_SERVER: join(fleet.folder, "bin", "nats-server") } });
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringMatching(/2\.10\.27.*2\.12 or later.*fences/)]);

  tools.sh(`mkdir -p cache/fleetmesh; ln -s "${process.env.TEST_NATS_SERVER}" cache/fleetmesh/nats-server`);
  const started = await fleet.run(["up"], {
    env: { FLEET_NATS_SERVER: undefined, XDG_CACHE_HOME: join(fleet.folder, "cache") },
  });
  expect(started.exitCode).toBe(0);
});

test("a release is unpacked only if it matches its published checksum", async () => {
  const site = new Repository(scratch());
  const server = createServer(async ({ url }, response) => {
    const name = `nats-server-${basename(dirname(url))}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
    if (!site.has("archive")) {
      site.write({ [`${name}/nats-server`]: "the server" });
      site.sh(`tar -czf archive ${name}`);
    }
    const archive = readFileSync(join(site.path, "archive"));
    const sum = createHash("sha256")
      .update(url.startsWith("/tampered") ? "other" : archive)
      .digest("hex");
    response.end(url.endsWith("SHA256SUMS") ? `${"0".repeat(64)}  ${name}.deb\n${sum}  ${name}.tar.gz\n` : archive);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const base = `http://127.0.0.1:${server.address().port}`;

  const folder = scratch();
  await expect(fromRelease(folder, `${base}/tampered`)).rejects.toThrow("does not match its published checksum");
  expect(readdirSync(folder)).toEqual([]);
  expect(readFileSync(await fromRelease(folder, `${base}/honest`), "utf8")).toBe("the server");
});

test("an existing server is used and remembered, its password reaches no pod or log, and it holds one fleet", async () => {
  const url = await startServer();
  const fleet = await TestFleet.withShip({ env: { FLEET_NATS_URL: url } });
  await fleet.start([{ id: "a", run: "env > env.txt" }], "--land", "--wait");
  expect(await fleet.pidOf("nats-server")).toBeUndefined();
  const { stdout: logs } = await execa("sh", ["-c", "cat logs/*"], { cwd: fleet.home });
  expect(`${fleet.repository.read("env.txt")}${logs}${await fleet.ok("bus")}`).not.toMatch(/p(@|%40)ss/);

  await fleet.ok("down");
  delete fleet.env.FLEET_NATS_URL;
  expect(await fleet.states()).toEqual({ a: "landed" });
  expect(await new TestFleet({ env: { FLEET_NATS_URL: url } }).exits(1, "up")).toContain("another fleet");
});

test("each service runs alone in the foreground, with no launcher", async () => {
  const fleet = new TestFleet({ env: { FLEET_NATS_URL: await startServer() } });
  for (const name of SERVICES) fleet.serve(name);
  await expect
    .poll(async () => (await fleet.run(["doctor"])).stdout)
    .toContain("captain, coordinator, operator, pod-supervisor, spawner");
  fleet.repository = Repository.create(join(fleet.folder, "app"));
  await fleet.ok("ship", "board", "--check", "true");
  for (const name of ["spawner", "pod-supervisor"]) {
    expect(await fleet.exits(1, "serve", name)).toContain("already running");
  }
  await fleet.start([adding("a")], "--land", "--wait");
  expect([await fleet.pidOf("launcher"), fleet.repository.items()]).toEqual([undefined, ["a"]]);
});

test("a home of a newer version is refused untouched", async () => {
  const fleet = new TestFleet();
  await fleet.ok("up");
  await fleet.ok("down");
  const path = join(fleet.home, "fleet.json");
  const newer = readFileSync(path, "utf8").replace('"v": 1', '"v": 2');
  writeFileSync(path, newer);
  expect(await fleet.exits(1, "up")).toContain("newer fleetmesh");
  expect([readFileSync(path, "utf8"), findMarked(`FLEET_SERVICE=${fleet.home}//`)]).toEqual([newer, []]);
});
