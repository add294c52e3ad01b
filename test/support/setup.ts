import { execaSync } from "execa";
import { findServer } from "../../services/launcher/server-binary.ts";

/** Gets nats-server once, the way the product does, and hands every test its path. */
export default async function setup() {
  const server = await findServer(console.log);
  process.env.TEST_NATS_SERVER = execaSync("sh", ["-c", 'command -v "$0"', server]).stdout;
  // Tests that call the git code directly must not meet this machine's git settings.
  Object.assign(process.env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
}
