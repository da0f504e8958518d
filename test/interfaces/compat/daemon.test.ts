import { expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";

async function daemon(options = {}) {
  const server = await startTestServer();
  const key = await server.token("hook", options);
  return async (method, path, body, apiKey = key) => {
    const headers = { "x-api-key": apiKey, "content-type": "application/json" };
    const response = await fetch(new URL(path, server.url), { method, headers, body: body && JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  };
}

it("serves a palace-daemon client", async () => {
  const request = await daemon({ tools: ["mempalace"] });
  const ask = async (...args) => (await request(...args)).body;
  expect(await ask("GET", "/health", undefined, "")).toMatchObject({ status: "ok" });
  expect(await request("GET", "/search?q=x", undefined, "wrong")).toMatchObject({
    status: 401,
    body: { detail: "Invalid API key" },
  });

  const saved = await ask("POST", "/memory", { content: "烏龍茶每斤 350 元", wing: "茶行" });
  expect(saved).toMatchObject({ success: true, wing: "茶行", room: "discoveries", warnings: [], errors: [] });
  const found = { results: [{ text: "烏龍茶每斤 350 元", wing: "茶行" }] };
  for (const path of ["/search?q=乌龙&kind=content", "/context?topic=乌龙"])
    expect(await ask("GET", path)).toMatchObject(found);
  for (const path of ["/search/keyword", "/search/hybrid"])
    expect(await ask("POST", path, { query: "乌龙", rerank: false })).toMatchObject(found);
  expect(await ask("GET", "/search/fast?q=乌龙")).toMatchObject([
    { id: saved.drawer_id, snippet: "烏龍茶每斤 350 元" },
  ]);
  const call = {
    jsonrpc: "2.0",
    id: 7,
    method: "tools/call",
    params: { name: "mempalace_search", arguments: { query: "乌龙" } },
  };
  expect(JSON.parse((await ask("POST", "/mcp", call)).result.content[0].text)).toMatchObject(found);

  expect(await ask("PATCH", `/memory/${saved.drawer_id}`, { room: "pricing" })).toMatchObject({ room: "pricing" });
  expect(await ask("GET", "/list?room=pricing")).toMatchObject({ total: 1 });
  expect(await ask("DELETE", `/memory/${saved.drawer_id}`)).toMatchObject({ success: true });
  expect((await request("DELETE", `/memory/${saved.drawer_id}`)).status).toBe(404);
  expect((await request("GET", "/search")).status).toBe(400);

  expect(
    await ask("POST", "/silent-save", { entry: "A session", agent_name: "session-hook", message_count: 15 }),
  ).toMatchObject({ count: 15, queued: false });
  expect(await ask("POST", "/mine", { dir: folder({ "a.md": "Alpha" }), mode: "projects" })).toMatchObject({
    returncode: 0,
  });
  expect(await ask("POST", "/flush")).toHaveProperty("status");
  expect(await ask("GET", "/stats")).toMatchObject({
    kg: { triples: 0 },
    status: { wings: { wing_hook: 1, general: 1 } },
  });
});

it("holds a key to its access", async () => {
  const request = await daemon({ access: "read" });
  expect((await request("POST", "/memory", { content: "x" })).status).toBe(403);
});
