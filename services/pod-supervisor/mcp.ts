import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type * as z from "zod";
import { version } from "../../package.json";
import { TOOLS_OF, tools } from "../../shared/model/tools.ts";
import { callTool } from "../../shared/system/unit-client.ts";

// The MCP server `fleet`, which a harness starts inside a unit. It passes each call to the supervisor.

const server = new McpServer({ name: "fleet", version });
for (const name of TOOLS_OF[process.argv[2] as keyof typeof TOOLS_OF]) {
  const { description, input }: { description: string; input: z.ZodObject } = tools[name];
  // The model sees the schema, but the supervisor judges the input: its errors say more.
  const inputSchema = {
    "~standard": {
      ...input["~standard"],
      jsonSchema: input["~standard"].jsonSchema,
      validate: (value: unknown): { value: unknown } => ({ value }),
    },
  };
  server.registerTool(
    name,
    { description, inputSchema, _meta: { "anthropic/alwaysLoad": true } },
    async (value: unknown): Promise<CallToolResult> => {
      const { ok, text } = await callTool(name, value);
      return { content: [{ type: "text", text }], isError: !ok };
    },
  );
}
void server.connect(new StdioServerTransport());
