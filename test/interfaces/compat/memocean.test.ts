import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { mcpClient } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";
import { memocean } from "../../workflows/import-export/foreign/stores.ts";
import { caller, WAYS } from "./client.ts";

describe.each(WAYS)("MemOcean's tools over $name", (way) => {
  const connect = (files) => way.connect("memocean", "memocean_", files);

  it("answer from an imported store, under old and new names", async () => {
    const { json, raw, names, memory } = await connect();
    expect(await names()).toHaveLength(12);
    await memory.import({ path: memocean() });
    for (const tool of ["fts_search", "messages_search"]) {
      const { results, count } = await json(tool, { query: "烏龍茶", limit: "5", bot: "anna" });
      expect(count).toBe(1);
      expect(results[0]).toMatchObject({
        bot_name: "anna",
        ts: "2026-01-05T10:00:00Z",
        source: "telegram",
        chat_id: "-100",
        user: "小林",
        message_id: "1",
        snippet: "«烏龍茶»下週到貨",
      });
      expect(results[0].rank).toBeLessThan(0);
      expect((await json(tool, { query: "烏龍茶 NOT 到貨" })).count).toBe(0);
    }
    for (const tool of ["seabed_search", "radar_search"]) {
      expect(await json(tool, { query: "延遲" })).toMatchObject({
        count: 1,
        results: [{ slug: "Chart-cache", clsc: expect.stringContaining("Redis"), tokens: expect.any(Number) }],
      });
    }
    expect((await json("search", { query: "烏龍茶 延遲" })).results.map(({ source }) => source).sort()).toEqual([
      "messages",
      "radar",
    ]);
    expect(await json("search", { query: "延遲", source: "messages" })).toEqual({
      query: "延遲",
      source: "messages",
      count: 0,
      results: [],
    });
    expect(await json("search", { query: " " })).toEqual({ error: expect.any(String), results: [] });
    await expect(raw("search")).rejects.toMatchObject({ code: -32000 });

    expect(await json("seabed_get", { slug: "file:plan-1a2b3c" })).toEqual({
      slug: "file:plan-1a2b3c",
      mode: "verbatim",
      content: "The whole converted plan.",
    });
    expect((await json("seabed_get", { slug: "Chart-cache", mode: "sonar" })).content).toMatch(/^\[.*Redis/);
    expect((await json("seabed_get", { slug: "unknown" })).content).toMatch(/^\[.*\]$/);

    expect(await json("kg_query", { entity: "陈志明" })).toMatchObject({
      as_of: null,
      direction: "outgoing",
      count: 1,
      facts: [{ object: "kiln", source_ref: "meeting", current: true }],
    });
    expect((await json("kg_query", { entity: "kiln" })).count).toBe(0);
    expect(await json("kg_query", { entity: "x", as_of: "2024-02-30" })).toEqual({
      error: expect.any(String),
      facts: [],
    });
    expect(await json("skill_list")).toEqual({ count: 2, skills: ["deploying", "quoting"] });
    expect((await json("skill_list", { name: "pearl:quoting" })).content).toContain("three suppliers");
    expect((await json("skill_list", { name: "unknown" })).content).toMatch(/^\[.*\]$/);
    for (const name of ["../config.yaml", "/etc/hosts", "file:../../x"]) {
      expect(await json("seabed_get", { slug: name })).toEqual({ error: expect.any(String) });
      expect(await json("skill_list", { name })).toEqual({ error: expect.any(String) });
    }
  });

  it("ingest a file under its slug, with their error codes", async () => {
    const files = folder({ "Price 表.csv": "品項,單價\n烏龍茶,350\n", "empty.txt": "", "broken.docx": "not a zip" });
    const { json } = await connect(files);
    const ingest = (name) => json("ingest_file", { file_path: join(files, name) });
    const stored = await ingest("Price 表.csv");
    expect(stored).toMatchObject({
      slug: expect.stringMatching(/^file:price---[0-9a-f]{6}$/),
      group: "files",
      format: "csv",
      truncated: false,
    });
    expect((await ingest("Price 表.csv")).radar_id).toBe(stored.radar_id);
    expect((await json("radar_search", { query: "烏龍茶" })).results).toMatchObject([{ slug: stored.slug }]);
    expect((await json("seabed_get", { slug: stored.slug })).content).toHaveLength(stored.chars);
    expect((await ingest("missing.pdf")).code).toBe("FILE_NOT_FOUND");
    expect((await ingest("empty.txt")).code).toBe("EMPTY_CONTENT");
    expect((await ingest("broken.docx")).code).toBe("MARKITDOWN_FAIL");
    expect((await ingest("../elsewhere.txt")).code).toBe("FORBIDDEN");
  });

  it("create tasks and reports, with their files", async () => {
    const { json, memory, home } = await connect();
    await memory.registerAgent({ name: "builder" });
    const asked = {
      title: "../比價 / Quotes",
      description: "Ask three",
      assigned_to: "Builder",
      acceptance_criteria: ["A table"],
    };
    const task = await json("task_create", asked);
    expect(task).toMatchObject({
      task_id: expect.stringMatching(/^\d{8}-\d{6}-[0-9a-f]{4}$/),
      status: "pending",
      assigned_to: "Builder",
    });
    expect(task.file_path).toBe(join(home, "tasks/pending", `${task.task_id}--比價-quotes.json`));
    expect(JSON.parse(readFileSync(task.file_path, "utf8"))).toMatchObject({
      priority: "medium",
      spec: { description: "Ask three", acceptance_criteria: ["A table"] },
      flow: "pending → in_progress → review → done",
    });
    expect((await memory.task({})).tasks).toMatchObject([
      { assignee: "builder", agent: "scout", criteria: ["A table"] },
    ]);
    const purged = await memory.forget({ id: [(await memory.task({})).tasks[0].id], purge: true });
    expect(purged.copies).toMatchObject([{ path: task.file_path }]);
    expect(await json("task_create", { ...asked, assigned_to: "nobody" })).toEqual({ error: expect.any(String) });
    expect(await json("task_create", { ...asked, priority: "soon" })).toEqual({ error: expect.any(String) });

    const report = await json("report_store", { title: "延遲報告", content: "Latency halved.", ttl_days: 7 });
    expect(report).toMatchObject({ size_bytes: 15, expires_at: expect.any(String) });
    expect(report.relative_path).toMatch(/^Ocean\/Chart\/MemOcean\/Reports\/subagent-reports\/[\d-]{16}延遲報告\.md$/);
    expect(readFileSync(report.path, "utf8")).toMatch(/type: subagent-report\n.*bot: scout\n.*Latency halved/s);
    expect((await json("report_store", { title: "延遲報告", content: "Another." })).path).not.toBe(report.path);
    expect((await json("ocean_search", { query: "halved" })).results).toMatchObject([
      { path: report.path, title: "延遲報告", wikilink: `[[${report.slug}]]` },
    ]);
    expect((await json("seabed_get", { slug: report.slug })).content).toContain("Latency halved.");
    expect((await json("report_store", { title: "a", content: "b", group: "../x" })).code).toBe("INVALID_GROUP");
    expect((await json("report_store", { title: "a", content: "茶".repeat(171_000) })).code).toBe("CONTENT_TOO_LARGE");
  });
});

it("writes task files under CHANNELLAB_BOTS_ROOT, for the team listed there", async () => {
  const root = folder({
    "shared/team-config.json": '{"assistants":[],"shared_pools":{"build":[{"state_dir":"Anna"}]}}',
  });
  const client = await mcpClient(freshEnvironment({ CHANNELLAB_BOTS_ROOT: root }), ["--tools", "memocean"]);
  const create = (assigned_to) =>
    caller(client, "memocean_").json("task_create", { title: "a", description: "b", assigned_to });
  expect((await create("anna")).file_path).toContain(join(root, "tasks", "pending"));
  expect(await create("nobody")).toHaveProperty("error");
});
