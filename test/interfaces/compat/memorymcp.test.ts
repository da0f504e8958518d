import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { copiesSince } from "../../../src/store/records/copies.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { WAYS } from "./client.ts";

const [stdio, server] = WAYS;
const agent_id = "scout";

describe.each(WAYS)("MemoryMCP's tools over $name", (way) => {
  it("keep an agent's own memories, with their context", async () => {
    const { home, text, json, raw, names, memory } = await way.connect("memorymcp", "");
    expect(await names()).toHaveLength(8);
    expect(await text("initialize_agent", { agent_id, personality: "Curious", metadata: { team: "a" } })).toContain(
      "scout",
    );
    expect(await json("list_agents")).toContainEqual({
      agent_id,
      personality: "Curious",
      metadata: { team: "a" },
      created_at: expect.any(String),
      last_connected: expect.any(String),
    });

    const context = {
      system: { cwd: "/code/kiln" },
      inferred: { detected_languages: ["go", "rust"] },
      related_files: ["a.go"],
    };
    expect(
      await text("observe", { agent_id, content: "快取用 Redis", importance: 0.9, tags: ["infra"], context }),
    ).toMatch(/^Memory #\w+ stored for agent 'scout'$/);
    await text("observe", { agent_id, content: "快取用 Redis", importance: 0.2, tags: ["infra", "old"] });
    expect((await memory.search({ query: "快取" })).results).toEqual([]);
    expect((await raw("observe", { agent_id, content: "x", importance: 2 })).isError).toBe(true);

    // Equally similar and both of today, so each score is its strength.
    expect(await json("recall", { agent_id, query: "快取" })).toMatchObject([
      { content: "快取用 Redis", importance: 0.9, tags: ["infra"], context, score: expect.closeTo(0.9, 1) },
      { importance: 0.2, score: expect.closeTo(0.2, 1) },
    ]);
    expect(await json("recall", { agent_id, limit: 1 })).toMatchObject([{ importance: 0.2, score: 0 }]);

    const byLanguage = (languages) =>
      json("search_by_context", {
        agent_id,
        context_filters: { "inferred.detected_languages": languages },
        text_query: "REDIS",
      });
    expect(await byLanguage(["rust", "java"])).toMatchObject([
      { context_summary: { cwd: "/code/kiln", languages: ["go", "rust"], frameworks: [], files: 1 } },
    ]);
    expect(await byLanguage(["java"])).toEqual([]);
    expect(await json("get_context_summary", { agent_id })).toMatchObject({
      total_memories: 2,
      contexts: { working_directories: { "/code/kiln": 1 }, languages: { go: 1, rust: 1 }, file_types: { ".go": 1 } },
      time_range: { earliest: expect.any(String), latest: expect.any(String) },
    });

    expect(await text("reflect", { agent_id, topic: "快取" })).toContain("- infra: 2\n- old: 1");
    expect(await json("recall", { agent_id, limit: 1 })).toMatchObject([
      { importance: 0.8, tags: ["reflection", "快取"] },
    ]);
    expect(await text("reflect", { agent_id, topic: "zebras" })).toMatch(/^No memories/);

    expect(readFileSync(await text("export_memories", { agent_id, format: "markdown" }), "utf8")).toContain(
      "快取用 Redis",
    );
    const elsewhere = await (await sqliteLeg.create()).open({ agent: agent_id });
    const path = await text("export_memories", { agent_id });
    expect(await elsewhere.import({ path })).toMatchObject({ added: 3 });
    expect(copiesSince(home, 0)).toContainEqual({ path, what: "export" });
  });
});

it("weighs recency at three tenths, over thirty days", async () => {
  const { json, memory } = await stdio.connect("memorymcp", "");
  const time = new Date(Date.now() - 30.5 * 86_400_000).toISOString();
  await memory.remember({ text: "Redis", importance: 0.5, time });
  const score = async (recency_bias) =>
    (await json("recall", { agent_id: "user", query: "redis", recency_bias }))[0].score;
  expect(await score(true)).toBeCloseTo((0.7 + 0.3 / Math.E) * 0.5, 2);
  expect(await score(false)).toBeCloseTo(0.5, 1);
});

it("keeps local agents apart, and their names out of paths", async () => {
  const { text, json, home } = await stdio.connect("memorymcp", "");
  await text("observe", { agent_id: "../../outside", content: "Redis" });
  expect(await json("recall", { agent_id, query: "Redis" })).toEqual([]);
  expect(await text("export_memories", { agent_id: "../../outside" })).toContain(join(home, "exports", "-outside-"));
});

it("refuses an agent_id that is not the token's", async () => {
  const { raw } = await server.connect("memorymcp", "");
  for (const [tool, args] of [["observe", { content: "x" }], ["recall"], ["initialize_agent"], ["export_memories"]]) {
    expect((await raw(tool, { agent_id: "other", ...args })).structuredContent.error.code).toBe("FORBIDDEN");
  }
});
