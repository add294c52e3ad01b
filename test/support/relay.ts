import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

const ACKNOWLEDGEMENT = /MSG \S+ \d+ \d+\r\n\{"stream":"FLEET", ?"seq":\d+\}\r\n/;

/** A loopback relay in front of a test's own bus, which can hold one connection at the instant of a write. */
export async function relayTo(busUrl) {
  const url = new URL(busUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const traps = [];
  const server = createServer((client) => link(client, connect(target), traps));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  url.host = `127.0.0.1:${server.address().port}`;
  return {
    url: url.href,
    /**
     * Resolves once someone has written `text`, and their connection is held. With `isStored`, that write is
     * stored and its writer has read the acknowledgement, but is still waiting to fold its own entry.
     */
    holdAt: (text, { isStored = false } = {}) => new Promise((resolve) => traps.push({ text, isStored, resolve })),
  };
}

function link(client, bus, traps) {
  const state = { trap: undefined, held: undefined, replies: "" };
  const pass = (socket, text) => (state.held ? state.held.push([socket, text]) : socket.write(text, "latin1"));
  const caught = {
    replies: () => state.replies,
    release() {
      for (const [socket, text] of state.held) socket.write(text, "latin1");
      state.held = undefined;
    },
  };
  for (const [socket, other] of [
    [client, bus],
    [bus, client],
  ]) {
    socket.setEncoding("latin1").setNoDelay();
    socket.on("error", () => {}).on("close", () => other.destroy());
  }

  client.on("data", (text) => {
    const trap = traps[0] && text.includes(traps[0].text) ? traps.shift() : undefined;
    if (trap) Object.assign(state, { trap, held: [], replies: "" });
    if (trap?.isStored) return bus.write(text, "latin1");
    pass(bus, text);
    if (trap || (state.held && text.includes("PONG"))) state.trap.resolve(caught);
  });
  bus.on("data", (text) => {
    state.replies += text;
    const [acknowledgement] = (state.held && state.trap.isStored && ACKNOWLEDGEMENT.exec(text)) || [];
    // The answer to the ping shows that the client has read what came before it.
    if (acknowledgement) client.write(`${acknowledgement}PING\r\n`, "latin1");
    pass(client, acknowledgement ? text.replace(acknowledgement, "") : text);
  });
}
