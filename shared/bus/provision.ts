import { JetStreamApiCodes, type StreamInfo } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import type { Home } from "../system/home.ts";
import { codeOf, messageOf, Problem } from "../system/problem.ts";
import { type Bus, serverVersion } from "./connection.ts";
import { BUCKET, OBJECTS, STREAM, settle, streams } from "./streams.ts";
import { versionFault } from "./version.ts";

const FORMAT = "1";

/** Checks that the server and what it stores are fit for this fleet, and creates whatever is missing. */
export async function provision(bus: Bus, home: Home): Promise<void> {
  const fault = versionFault(serverVersion(bus));
  if (fault) throw new Problem(`The bus ${fault}. Upgrade it.`);
  const manager = await streams(bus)
    .jetstreamManager(true)
    .catch((error: unknown) => {
      throw new Problem(`JetStream is not available on the bus (${messageOf(error)}). Enable it for this account.`);
    });

  const create = async (error: unknown): Promise<StreamInfo> => {
    if (codeOf(error) !== JetStreamApiCodes.StreamNotFound) throw error;
    // The stream comes last, so that finding it means that all three are there.
    await new Kvm(streams(bus)).create(BUCKET, { history: 1, allow_direct: false });
    await new Objm(streams(bus)).create(OBJECTS);
    const metadata = { fleet: home.fleet, format: FORMAT };
    return manager.streams.add({ name: STREAM, subjects: ["fleet.>"], deny_delete: true, deny_purge: true, metadata });
  };
  const { metadata } = (await settle(bus, () => manager.streams.info(STREAM).catch(create))).config;
  if (metadata?.fleet !== home.fleet) {
    throw new Problem("That bus already holds another fleet. Use that fleet's FLEET_HOME, or another NATS account.");
  }
  if (metadata.format !== FORMAT) {
    throw new Problem("The bus holds data of a newer fleetmesh. Upgrade fleetmesh to use it.");
  }
}
