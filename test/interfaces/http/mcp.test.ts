import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { CLI } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";
import { send } from "./requests.ts";

const info = { name: "scout", version: "1" };
const CLIENTS = [
  { name: "v1", create: () => new OldClient(info), Stdio: OldStdio, Http: OldHttp },
  { name: "v2", create: () => new Client(info), Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
  {
    name: "v2, newest protocol",
    create: () => new Client(info, { versionNegotiation: { mode: "auto" } }),
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
  },
];

describe.each(CLIENTS)("the official client $name", ({ name, create, Stdio, Http }) => {
  const stdio = (env) => new Stdio({ command: process.execPath, args: [CLI, "mcp"], env, cwd: env.HOME });
  const http = (server, token) =>
    new Http(new URL(`${server.url}/mcp`), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
  const connected = async (transport) => {
    const client = create();
    await client.connect(transport);
    onTestFinished(() => client.close());
    return client;
  };
  const ways = {
    stdio: async () => stdio(freshEnvironment({ HAIMA_AGENT: "scout" })),
    HTTP: async () => startTestServer().then(async (server) => http(server, await server.token("scout"))),
    "stdio to a server": async () =>
      startTestServer().then(async (server) =>
        stdio(server.clientEnvironment(await server.token("scout", { access: "owner" }))),
      ),
  };

  test.each(Object.keys(ways))("works over %s", async (way) => {
    const client = await connected(await ways[way]());
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain("remember");
    const stored = await client.callTool({ name: "remember", arguments: { text: "週五不部署" } });
    const found = await client.callTool({ name: "search", arguments: { query: "部署", limit: "5" } });
    expect(found.structuredContent.results).toMatchObject([{ text: "週五不部署", agent: "scout" }]);
    const purge = await client.callTool({
      name: "forget",
      arguments: { id: stored.structuredContent.id, purge: true },
    });
    expect(purge).toMatchObject({ isError: true, structuredContent: { error: { code: "FORBIDDEN" } } });
  });

  test("hears of progress over HTTP", async () => {
    const server = await startTestServer();
    const client = await connected(http(server, await server.token("scout")));
    const steps = [];
    const call = { name: "ingest", arguments: { paths: [folder({ "a.md": "a note" })] } };
    const options = { onprogress: ({ message }) => steps.push(message) };
    await (name === "v1" ? client.callTool(call, undefined, options) : client.callTool(call, options));
    expect(steps).toContain("1 files");
  });

  test("is refused without a good token", async () => {
    await expect(create().connect(http(await startTestServer(), "wrong"))).rejects.toThrow();
  });
});

test("a lone JSON-RPC POST gets plain JSON", async () => {
  const server = await startTestServer();
  const headers = { "X-API-Key": await server.token("script") };
  const rpc = (method, params) =>
    send(server, encodeURI("/mcp?project=北區"), { headers, body: { jsonrpc: "2.0", id: 7, method, params } });
  const { body } = await rpc("tools/call", { name: "remember", arguments: { text: "plain" } });
  expect(body).toMatchObject({ id: 7, result: { structuredContent: { agent: "script", project: "北區" } } });
  expect((await rpc("nothing/here")).body.error.code).toBe(-32601);
  expect((await send(server, "/mcp", { headers, body: "{" })).body.error.code).toBe(-32700);
  for (const odd of ["null", "[]", "5", "{}"])
    expect((await send(server, "/mcp", { headers, body: odd })).status).toBe(400);
  expect((await send(server, "/mcp", { headers })).status).toBe(405);
});

test("a read-only token, or one given that set, is offered no tool that writes", async () => {
  const server = await startTestServer();
  for (const options of [{ access: "read" }, { tools: ["read-only"] }]) {
    const token = await server.token("reader", options);
    const { body } = await send(server, "/mcp?tools=default", {
      token,
      body: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    });
    const names = body.result.tools.map(({ name }) => name);
    expect([names.includes("search"), names.includes("remember")]).toEqual([true, false]);
  }
});

describe("with no sessions and no handshake", () => {
  const modern = async (transport) => {
    const client = new Client(info, { versionNegotiation: { mode: "auto" } });
    await client.connect(transport);
    onTestFinished(() => client.close());
    return (name, args) => client.callTool({ name, arguments: args });
  };

  test("a notice of drift reaches the conversation that read the memory, and no other of its token", async () => {
    const server = await startTestServer();
    const requestInit = { headers: { Authorization: `Bearer ${await server.token("scout")}` } };
    const call = await modern(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
    const handleIn = ({ content }) => /handle: "(\w+)"/.exec(content.at(-1).text)[1];
    const stored = await call("remember", { text: "The port is 7001" });
    const reader = handleIn(await call("search", { query: "port" }));
    const bystander = handleIn(await call("status", {}));
    const { id } = stored.structuredContent;
    await call("remember", { text: "The port is 7002", supersedes: [id], handle: handleIn(stored) });
    const notices = async (handle) => (await call("status", { handle })).structuredContent.notices;
    expect([await notices(bystander), await notices(handleIn(stored))]).toEqual([undefined, undefined]);
    expect(await notices(reader)).toMatchObject([{ id }]);
  });

  test("a write over stdio carries the client's name", async () => {
    const env = freshEnvironment();
    const call = await modern(
      new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], env, cwd: env.HOME }),
    );
    expect((await call("remember", { text: "mine" })).structuredContent.agent).toBe("scout");
  });
});
