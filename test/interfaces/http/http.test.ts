import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publicOperations } from "../../../src/interfaces/app/operations.ts";
import { folder } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { open } from "../../support/store.ts";
import { post, send } from "./requests.ts";

test("a token names the author, by either header, and is stored only as a hash", async () => {
  const server = await startTestServer();
  const token = await server.token("審查員");
  expect((await post(server, token, "remember", { text: "部署改用藍綠切換" })).body.agent).toBe("審查員");
  const found = await post(server, undefined, "search", { query: "蓝绿" }, { "X-API-Key": token });
  expect(found.body.results[0].text).toBe("部署改用藍綠切換");
  const listed = await post(server, await server.token("boss", { access: "owner" }), "tokens");
  expect(listed.body.tokens.map(({ agent, access }) => `${agent} ${access}`).sort()).toEqual([
    "boss owner",
    "審查員 write",
  ]);
  const files = readdirSync(server.home).filter((name) => name.startsWith("haima.db"));
  const seen = [
    listed.raw,
    JSON.stringify(server.logged),
    ...files.map((name) => readFileSync(join(server.home, name), "latin1")),
  ];
  expect(seen.join()).not.toContain(token.slice(6));
});

test("whoami names the zone that `local` stands for", async () => {
  const server = await startTestServer({ time_zone: "local" });
  const { time_zone } = (await post(server, await server.token("a"), "whoami")).body;
  expect(time_zone).toBe(Intl.DateTimeFormat().resolvedOptions().timeZone);
});

test("only /health answers without a token", async () => {
  const server = await startTestServer();
  expect((await send(server, "/health")).body.status).toBe("ok");
  for (const path of ["/metrics", "/openapi.json", "/mcp", "/search?q=x"]) {
    const { status, headers, body } = await send(server, path);
    expect([status, headers["www-authenticate"], body.detail]).toEqual([
      401,
      expect.stringMatching(/^Bearer realm="haima"/),
      "Invalid API key",
    ]);
  }
});

test("a foreign Host or Origin is refused even with a token", async () => {
  const server = await startTestServer({ server: { names: ["Memory.example"], origins: ["https://app.example/"] } });
  const token = await server.token("a");
  const status = async (headers) => (await post(server, token, "status", {}, headers)).status;
  for (const Host of ["other.example", "localhost.other.example", "127.0.0.1.other.example:8085"]) {
    expect(await status({ Host })).toBe(403);
  }
  for (const Origin of ["https://other.example", "null", "http://127.0.0.1:1"])
    expect(await status({ Origin })).toBe(403);
  expect(await status({ Host: "localhost:8085" })).toBe(200);
  expect(await status({ Origin: server.url })).toBe(200);
  expect(await status({ Host: "memory.example", Origin: "https://memory.example" })).toBe(200);
  const asked = await send(server, "/v1/status", { method: "OPTIONS", headers: { Origin: "https://app.example" } });
  expect([asked.status, asked.headers["access-control-allow-origin"]]).toEqual([204, "https://app.example"]);
});

test("a body over the limit is refused, with or without a length", async () => {
  const server = await startTestServer({ server: { max_body_mb: 0.1 } });
  const token = await server.token("a");
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }]) {
    const { status, body } = await post(server, token, "remember", { text: "x".repeat(200_000) }, headers);
    expect([status, body.error.message]).toEqual([413, "The request is over the server's limit of 0.1 MB."]);
  }
  expect((await post(server, token, "status")).body.memories).toBe(0);
});

test("each token has its own rate, which refills", async () => {
  let time = 0;
  const server = await startTestServer({ now: () => time, server: { requests_per_minute: 2 } });
  const token = await server.token("a");
  for (const _ of [1, 2]) expect((await post(server, token, "status")).status).toBe(200);
  const { status, headers, body } = await post(server, token, "status");
  expect([status, headers["retry-after"], body.error.code]).toEqual([429, "30", "RATE_LIMITED"]);
  expect((await post(server, await server.token("b"), "status")).status).toBe(200);
  time += 30_000;
  expect((await post(server, token, "status")).status).toBe(200);
});

test("bad requests name their cause", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  const cause = async (...request) => {
    const { status, body } = await post(server, token, ...request);
    return `${status} ${body.error.message}`;
  };
  expect(await cause("search", "{nope")).toBe("400 The body is not JSON.");
  expect(await cause("search", { query: "x", limit: -1 })).toMatch(/^400 limit: /);
  expect(await cause("search", "[]")).toMatch(/^400 /);
  expect(await cause("constructor")).toBe('404 There is no operation "constructor".');
  expect(await cause("status", {}, { "Haima-Place": "%zz" })).toMatch(/^400 place: /);
  expect((await send(server, "/v1/search", { token })).body.error.next).toContain("POST /v1/");
});

test("a body that is not UTF-8 is refused, and a byte order mark is not", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  const body = Buffer.concat([Buffer.from('{"text":"'), Buffer.from("b2bfcaf0", "hex"), Buffer.from('"}')]);
  const gbk = await fetch(`${server.url}/v1/remember`, { method: "POST", headers: { "X-API-Key": token }, body });
  expect([gbk.status, (await gbk.json()).error.message]).toEqual([400, "The body is not UTF-8."]);
  expect((await post(server, token, "remember", '\ufeff{"text":"部署"}')).status).toBe(200);
  expect((await post(server, token, "status")).body.memories).toBe(1);
});

test("an Idempotency-Key is refused for another input, unless its first use failed", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  const remember = (input, as = token) => post(server, as, "remember", input, { "Idempotency-Key": "k" });
  expect((await remember({ text: " " })).status).toBe(400);
  const { id } = (await remember({ text: "one", topic: "t" })).body;
  for (const as of [token, await server.token("a")]) {
    const { status, body } = await remember({ text: "two" }, as);
    expect([status, body.error.message]).toEqual([409, expect.stringContaining("Idempotency-Key")]);
  }
  expect((await remember({ topic: "t", text: "one" })).body.id).toBe(id);
  expect((await remember({ text: "two" }, await server.token("b"))).status).toBe(200);
  expect((await post(server, token, "status")).body.memories).toBe(2);
});

test("a job that is sent in parts may share one Idempotency-Key", async () => {
  const server = await startTestServer();
  const memory = await open(server.clientEnvironment(await server.token("a")));
  const files = Object.fromEntries(
    Array.from({ length: 3 }, (_, n) => [`${n}.md`, `This is note ${n}.\n\n`.repeat(36_000)]),
  );
  expect((await memory.ingest({ paths: [folder(files)] })).added).toBe(3);
  expect(server.logged.filter(({ path }) => path === "/v1/upload").length).toBeGreaterThan(1);
});

test("the server reads only inside its roots, for an owner too", async () => {
  const [inside, outside] = [folder({ "a.md": "inside note" }), folder({ "b.md": "outside note" })];
  symlinkSync(outside, join(inside, "link"));
  const server = await startTestServer({ roots: [inside] });
  const token = await server.token("a", { access: "owner" });
  expect((await post(server, token, "ingest", { paths: [inside] })).body.added).toBe(1);
  const place = { "Haima-Place": encodeURIComponent(JSON.stringify({ directory: outside })) };
  for (const path of [outside, "b.md", join(inside, "link/b.md"), `${inside}/..`, "~"]) {
    expect((await post(server, token, "ingest", { paths: [path] }, place)).status).toBe(403);
  }
  expect((await post(server, token, "ingest", { source: "codex" })).status).toBe(403);
});

test("a remote owner cannot reach outside the roots through a setting", async () => {
  const [inside, outside] = [folder(), folder()];
  const server = await startTestServer({ roots: [inside] });
  const token = await server.token("a", { access: "owner" });
  const set = async (key, value) => (await post(server, token, "config", { key, value })).status;
  expect(await set("roots", [outside])).toBe(403);
  expect(await set("llm.command", "cat")).toBe(403);
  expect(await set("vault.path", outside)).toBe(403);
  expect(await set("embeddings.model", outside)).toBe(403);
  expect(await set("vault.attached", [{ name: "a", path: outside }])).toBe(403);
  expect((await post(server, token, "settings_file", { text: `vault: { path: ${outside} }` })).status).toBe(403);
  expect(await set("vault.path", inside)).toBe(200);
  expect(await set("sleep.enabled", false)).toBe(200);
});

test("changed settings apply at once, but for those that guard the server; a broken file changes none", async () => {
  const server = await startTestServer();
  const token = await server.token("a", { access: "owner" });
  const change = async (text) => {
    writeFileSync(join(server.home, "config.yaml"), text);
    expect((await post(server, token, "status")).status).toBe(200);
    return [server.runtime.config.mine.max_mb, server.runtime.config.server.max_body_mb];
  };
  expect(await change("mine: { max_mb: 7 }\nserver: { max_body_mb: 1 }")).toEqual([7, 128]);
  expect(await change("mine: [")).toEqual([7, 128]);
  expect(server.logged.some(({ event }) => event === "settings kept")).toBe(true);
});

test("the OpenAPI document describes every operation", async () => {
  const server = await startTestServer();
  const { body, raw } = await send(server, "/openapi.json", { token: await server.token("a") });
  expect(Object.keys(body.paths)).toEqual(publicOperations().map(([name]) => `/v1/${name}`));
  const { requestBody, responses } = body.paths["/v1/remember"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["text"]);
  expect(responses[200].content["application/json"].schema.properties).toHaveProperty("id");
  for (const [, path] of raw.matchAll(/"\$ref":"#\/?([^"]*)"/g)) expect(body).toHaveProperty(path.split("/"));
});

test("metrics and logs count requests, and hold none of their text", async () => {
  const server = await startTestServer();
  const token = await server.token("a");
  await post(server, token, "search", { query: "kumquat" });
  await post(server, token, "search", {});
  await send(server, "/made-up?q=kumquat", { token });
  const { raw } = await send(server, "/metrics", { token });
  expect(raw).toContain('haima_operations_total{operation="search",outcome="ok"} 1\n');
  expect(raw).toContain('haima_operation_duration_seconds_bucket{le="+Inf",operation="search"} 2\n');
  expect(raw).toContain('haima_http_requests_total{route="/v1/:name",status="400"} 1\n');
  expect(raw).not.toContain("made-up");
  for (const line of raw.trimEnd().split(/\n+/)) expect(line).toMatch(/^(# (HELP|TYPE) .+|\w+(\{.+\})? [\d.e-]+)$/);
  expect(server.logged).toContainEqual(
    expect.objectContaining({ path: "/v1/search", agent: "a", code: "INVALID_INPUT" }),
  );
  expect(JSON.stringify(server.logged)).not.toContain("kumquat");
});
