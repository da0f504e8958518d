import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const REPLY = "Noted by the mock.";

/** The words that make the model call a tool, once. */
export const calling = (name, input) => `CALL ${Buffer.from(JSON.stringify({ name, input })).toString("hex")}`;

/** A `callFor` that has the model run these commands one after another, in a tool of this name and field. */
export function running(name, field, commands) {
  return (body) => {
    const made = JSON.stringify(turnsOf(body)).match(/"(?:tool_use|function_call|functionCall)"|"tool_calls":/g) ?? [];
    const command = body.tools?.length ? commands()[made.length] : undefined;
    const input = { [field]: command, ...(field === "command" && { description: "Build the report" }) };
    return command && { name, arguments: JSON.stringify(input) };
  };
}

/** Points Claude Code at a mock. By default it begins without a server that is slow to start, as on a busy machine. */
export const claudeVariables = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "120000",
  MCP_CONNECT_TIMEOUT_MS: "120000",
  MCP_TIMEOUT: "120000",
});

export const turnsOf = (body) => body.messages ?? body.input ?? body.contents ?? [];

function scriptedCall(body) {
  // Wake-up quotes earlier prompts, cut short, and those are no orders.
  const turns = JSON.stringify(turnsOf(body)).replace(/<haima>.*?<\/haima>/g, "");
  const hex = /CALL ([\da-f]+)/.exec(turns)?.[1];
  if (!hex || !body.tools?.length || /"(?:tool_use|tool_calls|function_call|functionCall)"/.test(turns))
    return undefined;
  const { name, input } = JSON.parse(Buffer.from(hex, "hex").toString());
  const [namespace, short] = name.includes(".") ? name.split(".") : [undefined, name];
  return { name: short, namespace, arguments: JSON.stringify(input) };
}

/** A prompt holding `LOOK UP <word>` makes the model call haima's search tool, once. */
async function toolCall(body) {
  const turns = turnsOf(body);
  const query = /LOOK UP ([\p{L}\d]+)/u.exec(JSON.stringify(turns.filter((turn) => turn.role === "user")))?.[1];
  const calls = JSON.stringify(
    turns.map(
      (turn) =>
        turn.tool_calls ??
        (turn.role === "model" ? turn.parts : undefined) ??
        (turn.type === "function_call" ? turn : turn.role === "assistant" && turn.content),
    ),
  );
  if (!query || calls.includes("search")) return undefined;
  const call = (name, input, namespace = undefined) => ({ name, namespace, arguments: JSON.stringify(input) });
  const tools = (body.tools ?? [])
    .flatMap((tool) => tool.functionDeclarations ?? tool)
    .map((tool) => tool.function?.name ?? tool.name ?? "");
  const direct = tools.find((name) => /haima[_-]+search$/.test(name));
  const namespace = tools.find((name) => /haima_*$/.test(name));
  if (direct || namespace) return call(direct ?? "search", { query }, namespace);
  // OpenClaw keeps MCP tools in a catalogue, behind one tool that calls them.
  if (tools.includes("tool_call")) return call("tool_call", { id: "haima__search", args: { query } });
  if (!tools.includes("execute")) return undefined;
  // OpenCode 2 offers MCP tools inside a script, and starts the turn before they are connected.
  if (JSON.stringify(turns).includes("tools.haima")) {
    return call("execute", { code: `return await tools.haima.search(${JSON.stringify({ query })})` });
  }
  return setTimeout(2000, call("execute", { code: `return ${turns.length}` }));
}

function chatEvents(call, reply) {
  const chunk = (delta, finish_reason = null) => ({
    id: "c",
    object: "chat.completion.chunk",
    model: "mock",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const delta = call
    ? { tool_calls: [{ index: 0, id: randomUUID(), type: "function", function: call }] }
    : { content: reply };
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  return [chunk({ role: "assistant", ...delta }), { ...chunk({}, call ? "tool_calls" : "stop"), usage }, "[DONE]"];
}

function responseEvents(call, reply, n) {
  const item = call
    ? { type: "function_call", call_id: `call_${randomUUID()}`, ...call }
    : { type: "message", id: `msg_${n}`, role: "assistant", content: [{ type: "output_text", text: reply }] };
  return [
    { type: "response.created", response: { id: `r${n}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `r${n}` } },
  ];
}

function messageEvents(call, reply) {
  const id = randomUUID();
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = call ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call ? { type: "input_json_delta", partial_json: call.arguments } : { type: "text_delta", text: reply };
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "m", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function geminiEvents(call, reply) {
  const part = call ? { functionCall: { name: call.name, args: JSON.parse(call.arguments) } } : { text: reply };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const PROTOCOLS = {
  streamGenerateContent: geminiEvents,
  completions: chatEvents,
  responses: responseEvents,
  messages: messageEvents,
};

/** A streaming model on loopback. It refuses all else, so a host that uses it as its proxy reaches nothing. */
export async function mockModel(replyTo = (_body) => REPLY, callFor = (_body) => undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const eventsOf = PROTOCOLS[request.url.split("?")[0].split(/[/:]/).at(-1)];
    if (!eventsOf) return response.writeHead(404).end();
    requests.push(JSON.parse(body));
    const asked = requests.at(-1);
    const call = callFor(asked) ?? scriptedCall(asked) ?? (await toolCall(asked));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(call, replyTo(asked), requests.length)) {
      if (eventsOf === messageEvents) response.write(`event: ${event.type}\n`);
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
