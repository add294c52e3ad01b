import { timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { findUnit } from "../../shared/model/state.ts";
import type { ToolResult } from "../../shared/model/tools.ts";
import { readText } from "../../shared/system/files.ts";
import { messageOf, Problem } from "../../shared/system/problem.ts";
import type { Service } from "../../shared/system/service.ts";
import { listenAsSole } from "../../shared/system/sole.ts";
import { Pod } from "./pod.ts";
import { useTool } from "./tools.ts";

const toolCall = z.object({ unit: z.string(), token: z.uuid(), tool: z.string(), input: z.unknown() });

/** The only way into the fleet that a unit has: a private socket, and a token good for itself alone. */
export async function serveTools(service: Service): Promise<void> {
  const server = createServer(async (request, response) => {
    const result = await handle(service, request).then(
      (text): ToolResult => ({ ok: true, text }),
      (error: unknown): ToolResult => ({ ok: false, text: messageOf(error) }),
    );
    response.end(JSON.stringify(result));
  });
  await listenAsSole(service.home, "pod-supervisor", server);
}

async function handle(service: Service, request: IncomingMessage): Promise<string> {
  const { unit, token, tool, input } = toolCall.parse(await json(request));
  const posting = findUnit(service.journal.fleet, unit);
  const pod = posting && new Pod(service, posting);
  const expected = pod && readText(pod.files.token);
  if (!pod || expected?.length !== token.length || !timingSafeEqual(Buffer.from(expected), Buffer.from(token))) {
    throw new Problem("That is not the token of a live pod.");
  }
  return useTool(pod, tool, input);
}
