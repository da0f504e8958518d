import { once } from "node:events";
import { chmodSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { folder, repository } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { haima, haimaJson } from "../../support/processes.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";
import { send } from "./requests.ts";

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** Passes requests to each server in turn, and loses the reply to every first attempt. */
function lossyProxy(...servers) {
  let count = 0;
  return listen(async (request, response) => {
    const turn = count++;
    const reply = await send(servers[turn % servers.length], request.url, {
      body: await text(request),
      headers: request.headers,
    });
    if (turn % 2 === 0) request.socket.destroy();
    else response.writeHead(reply.status, reply.headers).end(reply.raw);
  });
}

test("commands use the server, mine reads on the client, and no local store is made", async () => {
  const server = await startTestServer({ roots: [] });
  const env = server.clientEnvironment(await server.token("laptop"));
  const cwd = repository({ "notes/計畫.md": "# 計畫\n\n資料庫改用 PostgreSQL。" }, "git@example.com:north/api.git");
  expect((await haimaJson(env, ["mine", "notes"], { cwd })).added).toBe(1);
  expect((await haimaJson(env, ["mine", "notes"], { cwd })).files.unchanged).toBe(1);
  const note = await haimaJson({ ...env, HAIMA_AGENT: "someone else" }, ["remember", "a note"], { cwd });
  expect(note).toMatchObject({ agent: "laptop", project: "example.com/north/api" });
  expect((await haimaJson(env, ["search", "资料库"])).results[0].source).toBe(join(cwd, "notes/計畫.md"));
  expect(existsSync(join(env.HAIMA_HOME, "haima.db"))).toBe(false);
});

test.each([1, 2])("a write whose reply is lost is stored once, with %i server(s)", async (count) => {
  const first = await startTestServer();
  const servers = count === 1 ? [first] : [first, await startTestServer({}, first.environment)];
  const environment = first.clientEnvironment(await first.token("a"));
  const memory = await open(environment, { url: (await lossyProxy(...servers)).url });
  await memory.remember({ text: "first note" });
  await memory.remember({ text: "second note" });
  await memory.ingest({ paths: [folder({ "a.md": "mined note" })] });
  expect((await texts(memory, "note")).sort()).toEqual(["first note", "mined note", "second note"]);
  await memory.undo();
  expect((await texts(memory, "note")).sort()).toEqual(["first note", "second note"]);
});

test("a slow operation's result or error arrives after signs of life", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  const memory = await open(server.clientEnvironment(token));
  const { id } = await memory.remember({ text: "old" });
  await memory.remember({ text: "new", supersedes: [id] });
  let release = () => {};
  const lock = server.runtime.db.write(() => new Promise((resolve) => (release = resolve)));
  const calls = Promise.allSettled([
    memory.remember({ text: "slow" }),
    memory.remember({ text: "x", supersedes: [id] }),
  ]);
  await expect.poll(() => server.logged.filter(({ event }) => event === "request").length, { timeout: 60_000 }).toBe(4);
  release();
  await lock;
  expect(await calls).toMatchObject([{ value: { agent: "a" } }, { reason: { code: "CONFLICT" } }]);
});

test("progress reaches the caller, and a reply that is cut off is no success", async () => {
  const progress = { unit: "passages", done: 5 };
  const { url } = await listen((_request, response) => {
    response.writeHead(200, { "Content-Type": "application/x-ndjson" }).end(`{}\n${JSON.stringify({ progress })}\n`);
  });
  const memory = await open(freshEnvironment(), { url, token: "t", url_retry_seconds: 0 });
  const seen = [];
  await expect(memory.reindex({}, { onProgress: (step) => seen.push(step) })).rejects.toThrow("cut off");
  expect(seen).toEqual([progress]);
});

test("a server that is away, or something else in its place, is named and nothing is stored locally", async () => {
  const other = await listen((_request, response) => response.writeHead(302, { Location: "/login" }).end());
  const env = freshEnvironment({ HAIMA_URL: other.url, HAIMA_TOKEN: "t", HAIMA_URL_RETRY_SECONDS: "0" });
  await expect((await open(env)).status()).rejects.toThrow("something else answered, with status 302");
  await once(other.server.close(), "close");
  const { code, stderr } = await haima(env, ["remember", "x"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`${other.url}.*ECONNREFUSED.*haima serve.*SERVER_UNREACHABLE`));
  expect(existsSync(join(env.HAIMA_HOME, "haima.db"))).toBe(false);
});

test("an upload over the server's limit gets that answer", async () => {
  const server = await startTestServer({ server: { max_body_mb: 1 } });
  const memory = await open(server.clientEnvironment(await server.token("a")));
  const paths = [folder({ "big.txt": "a line of plain text\n".repeat(400_000) })];
  await expect(memory.ingest({ paths })).rejects.toMatchObject({ code: "TOO_LARGE" });
});

test("the address and token may come from a private config file, or from palace-daemon's variables", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  const palace = freshEnvironment({ PALACE_DAEMON_URL: `${server.url.slice(7)}/mcp/`, PALACE_API_KEY: token });
  expect((await (await open(palace)).status()).agent).toBe("a");

  const env = freshEnvironment();
  await (await open(env)).config({ key: "url", value: server.url });
  await expect((await open(env)).status()).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  await (await open(env)).config({ key: "token", value: token });
  expect((await (await open(env)).status()).agent).toBe("a");
  chmodSync(join(env.HAIMA_HOME, "config.yaml"), 0o644);
  await expect((await open(env)).status()).rejects.toThrow("others can read it");
});
