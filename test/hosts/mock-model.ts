import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const REPLY = "Noted by the mock.";

/** A prompt holding `LOOK UP <word>` makes the model call haima's search tool, once. */
async function toolCall(body) {
  const turns = body.messages ?? body.input ?? [];
  const query = /LOOK UP ([\p{L}\d]+)/u.exec(JSON.stringify(turns.filter((turn) => turn.role === "user")))?.[1];
  const calls = JSON.stringify(turns.map((turn) => turn.tool_calls ?? (turn.type === "function_call" && turn)));
  if (!query || calls.includes("search")) return undefined;
  const call = (name, input, namespace = undefined) => ({ name, namespace, arguments: JSON.stringify(input) });
  const tools = (body.tools ?? []).map((tool) => tool.function?.name ?? tool.name ?? "");
  const direct = tools.find((name) => /haima_+search$/.test(name));
  const namespace = tools.find((name) => /haima_*$/.test(name));
  if (direct || namespace) return call(direct ?? "search", { query }, namespace);
  if (!tools.includes("execute")) return undefined;
  // OpenCode 2 offers MCP tools inside a script, and starts the turn before they are connected.
  if (JSON.stringify(turns).includes("tools.haima")) {
    return call("execute", { code: `return await tools.haima.search(${JSON.stringify({ query })})` });
  }
  return setTimeout(2000, call("execute", { code: `return ${turns.length}` }));
}

function chatEvents(call) {
  const chunk = (delta, finish_reason = null) => ({
    id: "c",
    object: "chat.completion.chunk",
    model: "mock",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const delta = call
    ? { tool_calls: [{ index: 0, id: randomUUID(), type: "function", function: call }] }
    : { content: REPLY };
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  return [chunk({ role: "assistant", ...delta }), { ...chunk({}, call ? "tool_calls" : "stop"), usage }, "[DONE]"];
}

function responseEvents(call, n) {
  const item = call
    ? { type: "function_call", call_id: "call_1", ...call }
    : { type: "message", id: `msg_${n}`, role: "assistant", content: [{ type: "output_text", text: REPLY }] };
  return [
    { type: "response.created", response: { id: `r${n}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `r${n}` } },
  ];
}

/** A streaming model on loopback. It refuses all else, so a host that uses it as its proxy reaches nothing. */
export async function mockModel() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const chat = request.url.endsWith("/chat/completions");
    if (!chat && !request.url.endsWith("/responses")) return response.writeHead(404).end();
    requests.push(JSON.parse(body));
    const call = await toolCall(requests.at(-1));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of chat ? chatEvents(call) : responseEvents(call, requests.length)) {
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1,localhost", npm_config_registry: url };
  return { url, env, requests, close: () => server.close().closeAllConnections() };
}
