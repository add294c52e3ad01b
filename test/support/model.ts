import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

// A scripted stand-in for the model's API. It proves the plumbing around an agent, and nothing about judgment.

export const tool = (name, input = {}) => ({ tool: name, input });
export const fleetTool = (name, input) => tool(`mcp__fleet__${name}`, input);
export const done = (summary) => fleetTool("done", { summary });
export const write = (file_path, content) => tool("Write", { file_path, content });
export const bash = (command) => tool("Bash", { command });

/**
 * `scripts` maps a line's id, or `captain`, to its turns: words that a turn contains, and the steps to take then.
 * The key `start` is for the brief. A step is a tool call, text, `{status}` for an error, or a function giving one.
 * It keeps no state: the step is chosen from the conversation, so a resumed session goes on where it was.
 */
export async function scriptedModel(scripts) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : {};
    if (!request.url.startsWith("/v1/messages") || !body.stream) return response.writeHead(404).end("{}");
    const heard = listen(body);
    requests.push(heard);
    const turns = body.tools?.length ? (scripts[heard.unit] ?? {}) : {};
    const [steps, taken] = placeIn(turns, body.messages);
    const step = steps[taken] ?? "That is all.";
    reply(response, body.model, typeof step === "function" ? await step(heard) : step);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  const env = {
    FLEET_CLAUDE: pinnedClaude(),
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  };
  return { env, requests, lastOf: (unit) => requests.findLast((request) => request.unit === unit) };
}

export function pinnedClaude() {
  const name = `claude-code-${process.platform}-${process.arch}`;
  return new URL(`../tools/node_modules/@anthropic-ai/${name}/claude`, import.meta.url).pathname;
}

function blocksOf({ content }) {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(message) {
  return blocksOf(message)
    .flatMap((block) => (block.type === "text" ? block.text : []))
    .join("\n");
}

function listen({ messages, system = [], tools = [], model }) {
  const said = messages
    .filter(({ role }) => role !== "assistant")
    .map(textOf)
    .join("\n");
  const results = messages.flatMap(blocksOf).filter(({ type }) => type === "tool_result");
  return {
    unit: /You have the line `([\w-]+)`/.exec(said)?.[1] ?? "captain",
    said,
    model,
    system: textOf({ content: system }),
    tools: tools.map(({ name }) => name),
    results: results.map((result) => ({ text: textOf(result), failed: result.is_error === true })),
  };
}

function placeIn(turns, messages) {
  let place = [turns.start ?? [], 0];
  for (const message of messages) {
    const words =
      message.role === "user" && Object.keys(turns).find((key) => key !== "start" && textOf(message).includes(key));
    if (words) place = [turns[words], 0];
    else if (message.role === "assistant") place[1]++;
  }
  return place;
}

function reply(response, model, step) {
  if (step.status) {
    const error = { type: "error", error: { type: "authentication_error", message: "invalid x-api-key" } };
    return response.writeHead(step.status, { "content-type": "application/json" }).end(JSON.stringify(error));
  }
  const [block, delta] = step.tool
    ? [
        { type: "tool_use", id: `toolu_${randomUUID().replaceAll("-", "")}`, name: step.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(step.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: step },
      ];
  const message = {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage: { input_tokens: 10, output_tokens: 1 },
  };
  const events = [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step.tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
