import { DeliverPolicy, type JsMsg } from "@nats-io/jetstream";
import type { Bus } from "./connection.ts";
import { STREAM, settle, streams } from "./streams.ts";

/**
 * Yields the stream's messages after a sequence, in order and each once, for as long as the caller reads.
 * It yields "current" whenever nothing more is stored. No subjects means all of them.
 */
export async function* readStream(bus: Bus, after: number, subjects?: string[]): AsyncGenerator<JsMsg | "current"> {
  let sequence = after;
  while (!bus.nats.isClosed()) {
    const { isCurrent, messages } = await settle(bus, async () => {
      const options = {
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: sequence + 1,
        filter_subjects: subjects,
      };
      const consumer = await streams(bus).consumers.get(STREAM, options);
      const isCurrent = (await consumer.info(true)).num_pending === 0;
      return { isCurrent, messages: await consumer.consume({ max_messages: 1000 }) };
    });
    // A consumer dies with its server, and the client is slow to notice. Start a new one at once.
    const stop = (): void => messages.stop();
    bus.events.on("disconnect", stop);
    try {
      if (!bus.connected) continue;
      if (isCurrent) yield "current";
      for await (const message of messages) {
        if (message.seq <= sequence) continue;
        sequence = message.seq;
        yield message;
        if (message.info.pending === 0) yield "current";
      }
    } finally {
      bus.events.off("disconnect", stop);
      stop();
    }
  }
}
