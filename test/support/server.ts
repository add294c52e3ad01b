import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import getPort from "get-port";
import { expect, onTestFinished } from "vitest";
import { scratch } from "./repository.ts";

const SETTINGS = {
  jetstream: { store_dir: "store", sync_interval: "always" },
  authorization: { user: "user", password: "p@ss" },
};

/** A nats-server of the test's own, as a user would run one. With FLEET_TEST_BUS=docker it is a container. */
export async function startServer() {
  const address = process.env.FLEET_TEST_BUS === "docker" ? await inContainer() : await asProcess();
  return `nats://user:${encodeURIComponent("p@ss")}@${address}`;
}

async function asProcess() {
  const folder = join(scratch(), "server");
  mkdirSync(folder);
  const listen = `127.0.0.1:${await getPort()}`;
  writeFileSync(join(folder, "server.json"), JSON.stringify({ ...SETTINGS, listen }, null, 2));
  const server = execa(process.env.TEST_NATS_SERVER, ["--config", "server.json"], { cwd: folder, reject: false });
  let log = "";
  server.stderr.on("data", (piece) => {
    log += piece;
  });
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await server;
  });
  await expect.poll(() => log).toContain("Server is ready");
  return listen;
}

async function inContainer() {
  const { GenericContainer, Wait } = await import("testcontainers");
  const container = await new GenericContainer("nats:2.12")
    .withCopyContentToContainer([{ content: JSON.stringify(SETTINGS, null, 2), target: "/server.json" }])
    .withCommand(["--config", "/server.json"])
    .withExposedPorts(4222)
    .withWaitStrategy(Wait.forLogMessage("Server is ready"))
    .start();
  onTestFinished(async () => void (await container.stop()));
  return `${container.getHost()}:${container.getMappedPort(4222)}`;
}
