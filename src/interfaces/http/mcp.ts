import {
  createMcpHandler,
  isLegacyRequest,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { refuseEndUser } from "../app/end-users.ts";
import type { Tool } from "../client/tool.ts";
import { HEADERS } from "../client/wire.ts";
import { withHandle } from "../mcp/conversations.ts";
import { createMcpServer } from "../mcp/server.ts";
import { toolsOf } from "../mcp/sets.ts";
import type { Env } from "./env.ts";
import { originOf } from "./oauth/addresses.ts";
import { jsonBody } from "./operations.ts";

const toolsBySets = new LRUCache<string, Tool[]>({ max: 64, fetchMethod: (sets) => toolsOf(sets.split(",")) });

interface Message {
  method?: string;
  params?: { name?: unknown; clientInfo?: { name?: unknown }; _meta?: { progressToken?: unknown } };
}

function refusal(c: Context, status: 400 | 405, code: number, message: string): Response {
  return c.json({ jsonrpc: "2.0", id: null, error: { code, message } }, status);
}

/** Keeps no session, so any of several servers can take any request. */
export async function serveMcp(c: Context<Env>): Promise<Response> {
  if (c.req.method !== "POST") {
    c.header("Allow", "POST");
    return refusal(c, 405, ProtocolErrorCode.InvalidRequest, say("Send JSON-RPC by POST."));
  }
  const parsedBody = (await jsonBody(c.req).catch(() => undefined)) as Message | null | undefined;
  if (parsedBody === undefined)
    return refusal(c, 400, ProtocolErrorCode.ParseError, say("The body is not JSON in UTF-8."));

  const { token, session } = c.var;
  // palace-daemon's clients call their tools without listing any first.
  const implied = String(parsedBody?.params?.name).startsWith("mempalace_") ? "mempalace" : "default";
  const sets = token.tools ?? (c.req.query("tools") || implied).split(",");
  // Other systems' tools keep files of their own on the server.
  const foreign = sets.find((set) => set !== "default" && set !== "read-only");
  if (foreign && session.caller.user !== undefined) refuseEndUser(foreign.slice(0, 100));
  const isReadOnly = session.caller.access === "read";
  const tools = await toolsBySets.forceFetch([...sets, ...(isReadOnly ? ["read-only"] : [])].join());
  const options = {
    client: c.req.header("mcp-session-id")?.split(".")[1],
    textOnly: c.req.query("text_only") !== undefined,
  };
  const createServer = (offered = tools): ReturnType<typeof createMcpServer> =>
    createMcpServer(offered, () => ({ ...session, origin: originOf(c.req) }), options);

  // The protocol demands these two headers, which a script's plain POST lacks.
  const headers = new Headers(c.req.raw.headers);
  headers.set("Accept", "application/json, text/event-stream");
  headers.set("Content-Type", "application/json");
  const request = new Request(c.req.url, { method: "POST", headers });
  if (!(await isLegacyRequest(request, parsedBody))) {
    // Other systems' tools keep their own arguments, and a client that names its conversation needs no handle.
    const needsHandle = (tool: Tool): boolean => tool.isOwn === true && !c.req.header(HEADERS.connection);
    const offered = tools.map((tool) => (needsHandle(tool) ? withHandle(tool) : tool));
    return createMcpHandler(() => createServer(offered), { legacy: "reject" }).fetch(request, { parsedBody });
  }

  const wantsProgress = parsedBody?.params?._meta?.progressToken !== undefined;
  const enableJsonResponse = !(wantsProgress && c.req.header("accept")?.includes("text/event-stream"));
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse });
  await createServer().connect(transport);
  const response = await transport.handleRequest(request, { parsedBody });
  // Clients send it back, which tells two conversations of one agent apart and names the client. Nothing is kept for it.
  if (parsedBody?.method === "initialize") {
    const client = /^[\w-]{0,40}/.exec(String(parsedBody.params?.clientInfo?.name))![0];
    response.headers.set("Mcp-Session-Id", `${randomId("s")}.${client}`);
  }
  return response;
}
