import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { httpLegs } from "../../support/http.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { failing, hanging, MODELS, mockServer, SMALL_MODEL, toyEndpoint, toyReply } from "../../support/models.ts";
import { CLI, haima, haimaJson, mcpClient, startNode } from "../../support/processes.ts";
import { freshEnvironment, texts } from "../../support/store.ts";

const talk = (count) =>
  folder({
    "talk.jsonl": jsonLines(...Array.from({ length: count }, (_, i) => ({ role: "user", content: `item n${i}` }))),
  });

describe.each(ENGINES)("embeddings on $name", (leg) => {
  it.each([
    ["hangs", hanging],
    ["answers 429", () => failing(429, "", { "retry-after-ms": "1" })],
    ["gives NaN", ({ body }) => failing(200, `{"data":[${body.input.map(() => '{"embedding":[NaN]}')}]}`)],
    ["gives too few vectors", () => ({ data: [] })],
  ])("when the endpoint %s, writes are kept, search says so, and the backlog is made up later", async (_, fault) => {
    const endpoint = await toyEndpoint();
    const store = await leg.create(endpoint.settings);
    const memory = await store.open({
      embeddings: { ...endpoint.settings.embeddings, timeout_seconds: 0.1, query_timeout_seconds: 0.1 },
    });
    endpoint.fault = fault;
    expect((await memory.ingest({ paths: [talk(2)], project: "a" })).warnings).toEqual([
      expect.stringContaining("degraded"),
    ]);
    expect((await memory.remember({ text: "car serviced" })).degraded).toContain("degraded");
    expect(await memory.search({ query: "car" })).toMatchObject({
      mode: "keyword",
      degraded: expect.stringContaining("Only keywords"),
      results: [{ text: "car serviced" }],
    });
    expect(await memory.status({})).toMatchObject({ health: "degraded", backlog: { embeddings: 3 } });

    endpoint.fault = undefined;
    const later = await store.open();
    expect((await texts(later, "automobile"))[0]).toBe("car serviced");
    expect(await later.status({})).toMatchObject({ health: "ok", backlog: { embeddings: 0 } });
  });

  it.each([400, 500])(
    "go on past a passage that always gets a %i, report it, and retry it at a reindex",
    async (status) => {
      const endpoint = await toyEndpoint();
      const memory = await (await leg.create(endpoint.settings)).open();
      endpoint.fault = ({ body }) =>
        body.input.includes("user: item n7") ? failing(status, "flagged", { "retry-after-ms": "1" }) : undefined;
      await memory.ingest({ paths: [talk(40)], project: "a" });
      const [{ id }] = (await memory.search({ query: "n7" })).results;
      expect(await memory.status({})).toMatchObject({
        backlog: { embeddings: 0 },
        embeddings: { refused: 1 },
        problems: [expect.stringMatching(`${id}.*flagged`)],
      });
      expect((await texts(memory, "n39", { mode: "vector" }))[0]).toBe("item n39");
      endpoint.fault = undefined;
      expect((await memory.reindex({})).embeddings.refused).toBe(0);
      expect((await texts(memory, "n7", { mode: "vector" }))[0]).toBe("item n7");
    },
  );

  it.each(["another name", "the same name"])("are never mixed with those of a model under %s", async (how) => {
    const endpoint = await toyEndpoint();
    const store = await leg.create(endpoint.settings);
    await (await store.open()).ingest({ paths: [talk(5)], project: "a" });
    endpoint.fault = ({ body }) => toyReply({ body: { ...body, model: "second" } });
    const model = how === "another name" ? "second" : "toy";
    const memory = await store.open({ embeddings: { ...endpoint.settings.embeddings, model } });
    await memory.remember({ text: "car serviced" });
    expect(await memory.search({ query: "n3" })).toMatchObject({
      mode: "keyword",
      degraded: expect.stringContaining("haima reindex"),
      results: [{ text: "item n3" }],
    });
    await memory.reindex({});
    expect((await texts(memory, "n3", { mode: "vector" }))[0]).toBe("item n3");
    expect((await texts(memory, "automobile"))[0]).toBe("car serviced");
  });
});

describe("a search with an endpoint", () => {
  it("tells no agent what the endpoint quoted of another's private note or query", async () => {
    const endpoint = await toyEndpoint();
    const { open } = await httpLegs[0].create(endpoint.settings);
    const [alice, bob] = [await open({ agent: "alice" }), await open({ agent: "bob" })];
    await bob.remember({ text: "car serviced" });
    await bob.search({ query: "car" });
    endpoint.fault = ({ body }) => (/biopsy/.test(body.input) ? failing(503, `${body.input}`) : undefined);
    await alice.remember({ text: "my biopsy", private: true });
    await alice.search({ query: "biopsy result" });
    const seen = [await bob.status(), await bob.remember({ text: "tea" }), await bob.search({ query: "car" })];
    expect(seen.map(({ degraded, health }) => degraded ?? health)).toMatchObject(
      [/degraded/, /503/, /keywords/].map((text) => expect.stringMatching(text)),
    );
    expect(JSON.stringify(seen)).not.toContain("biopsy");
  });

  it("still uses the old vectors when a new note fails", async () => {
    const endpoint = await toyEndpoint();
    const memory = await (await sqliteLeg.create(endpoint.settings)).open();
    await memory.remember({ text: "car serviced" });
    await memory.reindex({});
    endpoint.fault = ({ body }) => (body.input.includes("poison") ? failing(500) : undefined);
    await memory.remember({ text: "poison" });
    expect(await texts(memory, "automobile")).toEqual(["car serviced"]);
  });

  it("sends no secret in a query to any model, and rests one that failed", async () => {
    const endpoint = await toyEndpoint();
    const down = await mockServer(() => failing(429, "", { "retry-after": "30" }));
    const others = { rerank: { url: down.url, model: "m" }, llm: { url: down.url, model: "m", expand_queries: true } };
    const memory = await (await sqliteLeg.create({ ...endpoint.settings, ...others })).open();
    for (const text of ["deploy with a token", "the token for deploy"]) await memory.remember({ text });
    const query = `deploy token ghp_${"a1B2".repeat(9)}`;
    for (const _ of [1, 2]) expect((await memory.search({ query })).degraded).toMatch(/not expanded.*Not reranked/);
    expect(down.requests).toHaveLength(2);
    expect(JSON.stringify([...endpoint.requests, ...down.requests].map(({ body }) => body))).not.toContain("ghp_");
  });

  it("notices within a minute that the model behind a name has changed", async () => {
    const endpoint = await toyEndpoint();
    let time = Date.now();
    const memory = await (await sqliteLeg.create({ ...endpoint.settings, now: () => time })).open();
    await memory.remember({ text: "car serviced" });
    await memory.reindex({});
    expect((await memory.search({ query: "car" })).mode).toBe("hybrid");
    endpoint.fault = ({ body }) => toyReply({ body: { ...body, model: "second" } });
    time += 61_000;
    expect((await memory.search({ query: "car" })).degraded).toContain("another model");
  });

  it("does not wait for another writer", async () => {
    const store = await sqliteLeg.create((await toyEndpoint()).settings);
    const memory = await store.open();
    await memory.remember({ text: "car serviced" });
    await memory.reindex({});
    await memory.remember({ text: "tea ordered" });
    const other = new DatabaseSync(join(store.home, "haima.db"));
    other.exec("begin immediate");
    const found = await memory.search({ query: "automobile" }).finally(() => other.close());
    expect(found).toMatchObject({
      results: [{ text: "car serviced" }],
      degraded: expect.stringContaining("not embedded yet"),
    });
  });

  it("follows a running server's settings, on and off", async () => {
    const endpoint = await toyEndpoint();
    const memory = await (await httpLegs[0].create()).open();
    await memory.remember({ text: "car serviced" });
    expect(await texts(memory, "automobile")).toEqual([]);
    await memory.enableEmbeddings({ model: "toy", url: endpoint.url });
    expect(await texts(memory, "automobile")).toEqual(["car serviced"]);
    await memory.config({ key: "embeddings.model", unset: true });
    endpoint.requests.length = 0;
    expect([await texts(memory, "automobile"), endpoint.requests]).toEqual([[], []]);
  });

  it("keeps one provider's key from the next", async () => {
    const [first, second] = [await toyEndpoint(), await toyEndpoint()];
    const memory = await (
      await sqliteLeg.create({ embeddings: { ...first.settings.embeddings, api_key: "k" } })
    ).open();
    await expect(memory.enableEmbeddings({ model: "toy", url: second.url })).rejects.toMatchObject({
      code: "INVALID_CONFIG",
    });
    expect(second.requests).toEqual([]);
  });
});

describe("a model that is not downloaded", () => {
  async function withHub(answer) {
    const models = { hub_url: (await mockServer(answer)).url, directory: folder() };
    const memory = await (
      await sqliteLeg.create({ models, embeddings: { model: "a/b", query_timeout_seconds: 0.1 } })
    ).open();
    await memory.remember({ text: "car serviced" });
    return { memory, models };
  }

  it("does not hold up a search", async () => {
    expect(await (await withHub(hanging)).memory.search({ query: "car" })).toMatchObject({
      degraded: expect.stringContaining("not downloaded yet"),
      results: [{ text: "car serviced" }],
    });
  });

  it("is not replaced by a portal's page", async () => {
    const { memory, models } = await withHub(() => failing(200, "<html>", { "content-type": "text/html" }));
    await expect(memory.reindex({})).rejects.toMatchObject({ message: expect.stringContaining("a web page") });
    expect(readdirSync(models.directory)).toEqual([]);
  });
});

describe("in processes", () => {
  const backlog = async (env) => (await haimaJson(env, ["status"])).backlog.embeddings;

  it("mine finishes its vectors unless told not to, and remember makes its own", async () => {
    const env = freshEnvironment((await toyEndpoint()).variables);
    await haimaJson(env, ["mine", talk(3), "--no-embed"]);
    expect(await backlog(env)).toBe(3);
    await haimaJson(env, ["mine", talk(50)]);
    await haimaJson(env, ["remember", "car serviced"]);
    expect(await backlog(env)).toBe(0);
  });

  it("a change of model resumes after a kill, without the source files", async () => {
    const endpoint = await toyEndpoint();
    const env = freshEnvironment(endpoint.variables);
    const files = talk(200);
    await haimaJson(env, ["mine", files]);
    rmSync(files, { recursive: true });
    env.HAIMA_EMBEDDINGS_MODEL = "second";
    const { child, finished } = startNode(env, [CLI, "reindex"]);
    endpoint.fault = ({ body }) =>
      body.input.includes("user: item n50") && child.kill("SIGKILL") ? hanging() : undefined;
    await finished;
    endpoint.fault = undefined;
    expect(await backlog(env)).toBe(72);
    endpoint.requests.length = 0;
    expect((await haima(env, ["reindex"])).code).toBe(0);
    expect(endpoint.requests.flatMap(({ body }) => body.input).filter((text) => text.includes("item"))).toHaveLength(
      72,
    );
    expect((await haimaJson(env, ["search", "n199", "--mode", "vector"])).results[0].text).toBe("item n199");
  });

  it("an MCP server replies to remember first, and embeds in the background", async () => {
    const endpoint = await toyEndpoint();
    let open: (value?: unknown) => void;
    const gate = new Promise((resolve) => {
      open = resolve;
    });
    endpoint.fault = () => gate;
    const client = await mcpClient(freshEnvironment(endpoint.variables));
    const waiting = async () =>
      (await client.callTool({ name: "status", arguments: {} })).structuredContent.backlog.embeddings;
    await client.callTool({ name: "remember", arguments: { text: "car serviced" } });
    expect(await waiting()).toBe(1);
    open();
    await expect.poll(waiting, { timeout: 60_000, interval: 300 }).toBe(0);
  });

  it("a search of an MCP server does not wait for the backlog", async () => {
    const endpoint = await toyEndpoint();
    const env = freshEnvironment(endpoint.variables);
    await haimaJson(env, ["remember", "car serviced"]);
    await haimaJson(env, ["mine", talk(10), "--no-embed"]);
    endpoint.fault = ({ body }) => (body.input.join().includes("item") ? hanging() : undefined);
    const client = await mcpClient(env);
    const { structuredContent } = await client.callTool({ name: "search", arguments: { query: "automobile" } });
    expect(structuredContent.results[0].text).toBe("car serviced");
  });

  it("an idle MCP server holds no model", async () => {
    const store = await sqliteLeg.create({ models: MODELS });
    const memory = await store.open();
    await memory.remember({ text: "I am allergic to peanuts" });
    await memory.enableEmbeddings({ model: SMALL_MODEL });
    await memory.config({ key: "models.idle_seconds", value: 0.2 });
    const client = await mcpClient({ ...store.environment, HAIMA_MODELS_DIRECTORY: MODELS.directory });
    const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
    const isLoaded = async () => (await call("status", {})).embeddings.loaded;
    expect(await isLoaded()).toBe(false);
    expect((await call("search", { query: "food to avoid" })).results).toHaveLength(1);
    await expect.poll(isLoaded, { timeout: 60_000 }).toBe(false);
  });
});
