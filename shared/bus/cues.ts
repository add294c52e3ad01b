import type { Bus } from "./connection.ts";

// A cue carries nothing. It is a reason to look again, so one that is lost or doubled does no harm.

export type Cue =
  /** The operator's view has changed. */
  | "progress"
  /** Every service should say that it is there. */
  | "roll-call"
  /** A lease was released. */
  | "vacancy";

export function sendCue(bus: Bus, cue: Cue): void {
  bus.nats.publish(`cue.${cue}`);
}

/** Also calls back on reconnecting, since cues were missed meanwhile. */
export function onCue(bus: Bus, cue: Cue, callback: () => void): void {
  bus.nats.subscribe(`cue.${cue}`, { callback: () => callback() });
  bus.events.on("reconnect", callback);
}
