import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { sqliteLeg } from "../../support/legs.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = Date.parse("2026-03-02T09:00:00Z");

/** A server on loopback that keeps each request's path and JSON body. `answer` may return a status. */
export async function listener(answer = () => ({})) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    requests.push({ path: request.url, body });
    const reply = await answer(body);
    response.writeHead(typeof reply === "number" ? reply : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A chat model whose `script(input)` gives an object, raw text, a status, or `{ cut: text }`. */
export async function scriptedModel(script) {
  const calls = [];
  const { url } = await listener(async ({ messages: [system, user] }) => {
    const input = JSON.parse(user.content);
    calls.push({ system: system.content, input });
    const reply = await script(input);
    if (typeof reply === "number") return reply;
    const content = reply.cut ?? (typeof reply === "string" ? reply : JSON.stringify(reply));
    return {
      choices: [{ message: { content }, finish_reason: reply.cut ? "length" : "stop" }],
      usage: { prompt_tokens: 900, completion_tokens: 100 },
    };
  });
  return { llm: { url, model: "scripted" }, calls };
}

/** An entry that repeats a message, as a faithful model would give it. */
export function entryFor({ n, text }, more = {}) {
  const opening = /\p{sc=Han}/u.test(text) ? text.slice(0, 24) : text.split(" ").slice(0, 8).join(" ");
  return {
    route: "project",
    page: "memory",
    tag: "lesson",
    topic: opening.slice(0, 8),
    gist: opening,
    text,
    source: n,
    quote: text,
    ...more,
  };
}

export function faithful({ messages = [] }) {
  return { entries: messages.filter(({ speaker }) => speaker === "user").map((message) => entryFor(message)) };
}

/** A store on a clock of its own. `say` logs a message a second after the last. */
export async function world(settings = {}, leg = sqliteLeg) {
  const clock = { time: START };
  const store = await leg.create({ now: () => clock.time, ...settings });
  const memory = await store.open();
  const say = async (chat, text, { by = memory, ...more } = {}) => {
    clock.time += 1_000;
    return (await by.remember({ text, chat, speaker: "user", ...more })).id;
  };
  const later = (ms) => {
    clock.time += ms;
    return memory.sleep({ if_due: true });
  };
  const entries = async (project = undefined) => (await memory.library({ project })).entries;
  const learnt = async (project = undefined) => (await entries(project)).map(({ text }) => text);
  const page = (path) => join(store.home, "Ocean", "Library", path);
  return { clock, store, memory, say, later, entries, learnt, page };
}

/** Every file under a folder, by its path there. */
export function filesIn(root, encoding = "utf8") {
  if (!existsSync(root)) return {};
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path.slice(root.length + 1), readFileSync(path, encoding)]));
}

export async function factsOf(memory, entity) {
  return (await memory.facts({ entity })).facts.map(({ predicate, object }) => `${predicate} ${object}`).sort();
}
