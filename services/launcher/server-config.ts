import { STREAM } from "../../shared/bus/streams.ts";
import { writeWhole } from "../../shared/system/files.ts";
import { type Home, type Identity, inHome } from "../../shared/system/home.ts";

/** Subject permissions stop mistakes. What the coordinator trusts is the signature on a grant. */
const PERMISSIONS: Record<Identity, object> = {
  council: {},
  machine: {
    publish: { deny: ["fleet.*.*.*.*.council", "$JS.API.STREAM.DELETE.>"] },
    subscribe: { deny: ["_council.>"] },
  },
  // Enough to watch the channels live and to read their history.
  observer: {
    publish: {
      allow: [
        "$JS.API.INFO",
        "$JS.API.STREAM.NAMES",
        ...["STREAM.INFO", "STREAM.MSG.GET", "CONSUMER.CREATE"].map((verb) => `$JS.API.${verb}.${STREAM}`),
        ...["CREATE", "INFO", "MSG.NEXT"].map((verb) => `$JS.API.CONSUMER.${verb}.${STREAM}.>`),
        `$JS.FC.${STREAM}.>`,
      ],
    },
    subscribe: { allow: ["fleet.>", "_INBOX.>"] },
  },
};

/** Writes the managed server's settings and returns their path. The server runs in the home's folder. */
export function writeServerConfig(home: Home, port: number): string {
  const users = Object.entries(PERMISSIONS).map(([user, permissions]) => ({
    user,
    password: home.passwords[user as Identity],
    permissions,
  }));
  const config = {
    listen: `127.0.0.1:${port}`,
    // An acknowledgement then means that the entry is on disk.
    jetstream: { store_dir: "bus", sync_interval: "always" },
    authorization: { users },
  };
  const path = inHome(home, "bus", "server.json");
  writeWhole(path, JSON.stringify(config, null, 2));
  return path;
}
