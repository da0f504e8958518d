import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { post } from "../../interfaces/http/requests.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { MODELS, SMALL_MODEL } from "../../support/models.ts";
import { haimaJson, mcpClient, serve } from "../../support/processes.ts";

const NOTE = "I am allergic to peanuts";

async function served(variables = {}) {
  const store = await sqliteLeg.create({ models: MODELS });
  const memory = await store.open();
  await memory.remember({ text: NOTE });
  await memory.enableEmbeddings({ model: SMALL_MODEL });
  const env = { ...store.environment, HAIMA_MODELS_DIRECTORY: MODELS.directory };
  const server = await serve({ ...env, ...variables });
  const client = await mcpClient(env);
  const call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).structuredContent;
  const best = async (query) => {
    const { mode, degraded, results } = await call("search", { query });
    return [mode, degraded, results[0]?.text];
  };
  return { env, server, call, best, holdsModel: async () => (await call("status")).embeddings.loaded };
}

describe("where serve runs", () => {
  it("embeds the queries and the notes of an MCP server on the same folder, which loads no model", async () => {
    const { env, server, call, best, holdsModel } = await served();
    expect(statSync(join(env.HAIMA_HOME, "model.sock")).mode & 0o777).toBe(0o600);
    expect(await best("food to avoid")).toEqual(["hybrid", undefined, NOTE]);
    await call("remember", { text: "The cat is called Miso" });
    expect(await best("name of my pet")).toEqual(["hybrid", undefined, "The cat is called Miso"]);
    await call("remember", { text: "The certificate expired" });
    await expect.poll(async () => (await call("status")).backlog.embeddings, { timeout: 60_000 }).toBe(0);
    expect(await holdsModel()).toBe(false);
    const { token } = await haimaJson(env, ["token", "create", "a"]);
    expect((await post(server, token, "status")).body.embeddings.loaded).toBe(true);
  });

  it("goes on doing so after another server on the folder has stopped", async () => {
    const { env, server, best, holdsModel } = await served();
    await serve(env);
    server.child.kill("SIGTERM");
    await once(server.child, "exit");
    await expect.poll(() => existsSync(join(env.HAIMA_HOME, "model.sock")), { timeout: 60_000 }).toBe(true);
    expect([await best("food to avoid"), await holdsModel()]).toEqual([["hybrid", undefined, NOTE], false]);
  });

  it("an MCP server turns to its own copy when the server is killed", async () => {
    const { server, best, holdsModel } = await served();
    server.child.kill("SIGKILL");
    await once(server.child, "exit");
    expect(await best("food to avoid")).toEqual(["hybrid", undefined, NOTE]);
    expect(await holdsModel()).toBe(true);
  });

  it("and when the server has another model", async () => {
    const { best, holdsModel } = await served({ HAIMA_EMBEDDINGS_MODEL: "someone/another-model" });
    expect(await best("food to avoid")).toEqual(["hybrid", undefined, NOTE]);
    expect(await holdsModel()).toBe(true);
  });
});
