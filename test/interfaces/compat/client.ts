import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { startTestServer } from "../../support/http.ts";
import { mcpClient } from "../../support/processes.ts";
import { freshEnvironment, open } from "../../support/store.ts";

/** `text(name, args)` and `json(name, args)` call a tool by its name without the prefix. */
export function caller(client, prefix) {
  const raw = (name, args = {}) => client.callTool({ name: prefix + name, arguments: args });
  const text = async (name, args) => (await raw(name, args)).content[0].text;
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, raw, text, names, json: async (name, args) => JSON.parse(await text(name, args)) };
}

export async function httpClient(server, token) {
  const client = new Client({ name: "test-client", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

/** The agent is `scout`, `files` is a folder that it may read, and `memory` is the owner's view of the same store. */
export const WAYS = [
  {
    name: "stdio",
    async connect(set, prefix, files) {
      const environment = freshEnvironment({ HAIMA_AGENT: "scout" });
      const client = await mcpClient(environment, ["--tools", set], { cwd: files });
      const memory = await open({ ...environment, HAIMA_AGENT: "user" });
      return { ...caller(client, prefix), memory, home: environment.HAIMA_HOME };
    },
  },
  {
    name: "a server",
    async connect(set, prefix, files) {
      const server = await startTestServer({ roots: files ? [files] : [] });
      const client = await httpClient(server, await server.token("scout", { tools: set.split(",") }));
      const memory = await open(server.clientEnvironment(await server.token("user", { access: "owner" })));
      return { ...caller(client, prefix), memory, home: server.home };
    },
  },
];
