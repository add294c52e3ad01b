import * as z from "zod";
import { decode, encode } from "./codec.ts";
import type { Bus } from "./connection.ts";
import { onCue, sendCue } from "./cues.ts";

/** How long a holder may be silent before a rival takes its role. It decides speed, never safety. */
export const LEASE_MS = Number(process.env.FLEET_LEASE_MS) || 8000;
export const BEATS_PER_LEASE = 4;
export const BEAT_MS = LEASE_MS / BEATS_PER_LEASE;

export const presence = z.object({
  v: z.literal(1),
  name: z.string(),
  machine: z.string(),
  pid: z.int(),
  /** Random, and new with each process. */
  holder: z.string(),
});

export type Presence = z.infer<typeof presence>;

/** Sends this process's heartbeat from now on. */
export function announce(bus: Bus, self: Presence): void {
  const body = encode(self);
  const beat = (): void => bus.nats.publish(`beat.${self.name}`, body);
  onCue(bus, "roll-call", beat);
  setInterval(beat, BEAT_MS);
  beat();
}

/** Hears the heartbeats of one service, or with `*` of all, starting with a roll call. */
export function onBeat(bus: Bus, name: string, callback: (sender: Presence) => void): void {
  bus.nats.subscribe(`beat.${name}`, {
    callback: (error, message) => {
      const sender = error ? undefined : presence.safeParse(decode(message.data)).data;
      if (sender) callback(sender);
    },
  });
  sendCue(bus, "roll-call");
}
