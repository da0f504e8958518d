import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { folder } from "../../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../../support/legs.ts";
import { texts } from "../../../support/store.ts";
import * as stores from "./stores.ts";

/** Around a file that the real chromadb wrote. */
function mempalace() {
  const tunnel = {
    source: { wing: "茶行", room: "pricing", drawer_id: "drawer_tea_pricing_1" },
    target: { wing: "kiln", room: "cache" },
    label: "prices are cached",
    created_at: "2026-02-04T00:00:00+00:00",
  };
  const root = folder({ "tunnels.json": JSON.stringify([tunnel, {}]), "config.json": "{}" });
  mkdirSync(join(root, "palace"));
  copyFileSync(
    new URL("../../../fixtures/stores/chroma.sqlite3", import.meta.url),
    join(root, "palace/chroma.sqlite3"),
  );
  const sources = { source_closet: null, source_drawer_id: "drawer_kiln_cache_1", extracted_at: "2025-02-02 00:00:00" };
  stores.database(join(root, "knowledge_graph.sqlite3"), stores.graph(sources));
  return root;
}

function snapshot(path) {
  const root = statSync(path).isFile() ? dirname(path) : path;
  const files = readdirSync(root, { recursive: true }).filter((name) => statSync(join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(root, name), "base64")]));
}

/** Imports twice, and checks what holds of every importer. */
async function imported(leg, path, rows, settings = {}) {
  const store = await leg.create(settings);
  const memory = await store.open();
  const before = snapshot(path);
  const { foreign: report } = await memory.import({ path });
  expect(report.rows).toBe(rows);
  for (const table of [report, ...report.tables])
    expect(table.added + table.unchanged + table.skipped).toBe(table.rows);
  const { memories } = await memory.status();
  expect((await memory.import({ path })).foreign).toMatchObject({ added: 0, unchanged: rows - report.skipped });
  expect((await memory.status()).memories).toBe(memories);
  expect(snapshot(path)).toEqual(before);
  return { store, memory, report };
}

async function only(memory, filter) {
  const { memories } = await memory.listMemories(filter);
  expect(memories).toHaveLength(1);
  return memories[0];
}

async function expectGraph(memory, report) {
  const employer = async (as_of) => (await memory.facts({ entity: "陳志明", as_of })).facts;
  expect(await employer("2021-12-31")).toEqual([]);
  expect(await employer("2024-06-30")).toMatchObject([
    { object: "O'Brien's Tea", valid_from: "2022-01-01", valid_to: "2024-06-30", confidence: 0.9 },
  ]);
  expect(await employer("2024-07-01")).toMatchObject([{ object: "kiln", recorded_at: "2025-02-02T00:00:00Z" }]);
  expect((await only(memory, { tags: ["entity"] })).text).toBe("陳志明 (person)\nrole: buyer");
  const triples = report.tables.find(({ name }) => name.endsWith("triples"));
  expect(Object.keys(triples.reasons)).toEqual([expect.stringContaining("some day")]);
}

describe.each(LEGS)("importing into $name", (leg) => {
  it("takes MemOcean's messages, notes, graph, tasks and skills", async () => {
    const { memory, report } = await imported(leg, stores.memocean(), 17);
    expect(await only(memory, { kind: "message" })).toMatchObject({
      text: "烏龍茶下週到貨",
      agent: "anna",
      speaker: "小林",
      time: "2026-01-05T10:00:00Z",
    });
    expect(await texts(memory, "延迟")).toEqual(["快取在週五改成 Redis，延遲降了一半。"]);
    expect((await texts(memory, "converted"))[0]).toBe("The whole converted plan.");
    expect(report.warnings).toEqual([expect.stringContaining("only their sonar line was kept: 1")]);
    await expectGraph(memory, report);
    expect((await memory.task({})).tasks).toMatchObject([
      {
        title: "比價",
        status: "review",
        priority: "high",
        agent: "anna",
        assignee: "builder",
        criteria: ["A table"],
        created_at: "2026-03-01T09:30:00Z",
      },
    ]);
    expect((await memory.skills({ name: "deploying" })).skills[0].text).toMatch(/Never on Friday.*checklist/s);
    expect((await memory.skills({})).skills).toHaveLength(2);
  });

  it("takes mem's palace, keeping equal text from two files apart", async () => {
    const { memory, report } = await imported(leg, stores.mem(), 10, { time_zone: "Asia/Taipei" });
    const drawer = await only(memory, { source: "/notes/a.md" });
    expect(drawer).toMatchObject({ project: "茶行", topic: "pricing", category: "fact", time: "2025-12-24T23:30:00Z" });
    expect((await memory.search({ query: "烏龍茶", project: "茶行" })).results).toMatchObject([{ copies: 1 }]);
    expect((await memory.facts({ entity: "陳志明" })).facts).toMatchObject([{ memory: drawer.id }]);
    await expectGraph(memory, report);
  });

  it("takes a palace that chromadb wrote, with its graph and tunnels", async () => {
    const { memory, report } = await imported(leg, mempalace(), 14, { time_zone: "Asia/Taipei" });
    const drawer = await only(memory, { project: "茶行" });
    expect(drawer).toMatchObject({
      text: "烏龍茶的報價改成每斤 350 元",
      topic: "pricing",
      agent: "mei",
      source: "/notes/報價.md",
    });
    expect(drawer.time).toBe("2026-02-03T01:30:00.123Z");
    expect((await only(memory, { topic: "cache", project: "kiln" })).time).toBe("2025-11-06T16:00:00Z");
    expect((await only(memory, { topic: "plan", project: "kiln" })).text).toBe(
      "The first half of a long plan and the second half.",
    );
    expect(await only(memory, { kind: "diary" })).toMatchObject({ agent: "scout", context: { topic: "debugging" } });
    expect(await texts(memory, "deleted registry")).toEqual([]);
    expect((await memory.links({})).links).toMatchObject([
      {
        from: { memory: drawer.id },
        to: { project: "kiln", topic: "cache" },
        label: "prices are cached",
        created_at: "2026-02-04T00:00:00Z",
      },
    ]);
    await expectGraph(memory, report);
  });

  it("keeps each MemoryMCP agent's memories private, and an export adds no copy", async () => {
    const { store, memory } = await imported(leg, stores.memorymcp(), 4);
    expect((await memory.listMemories({})).memories).toEqual([]);
    expect(await only(await store.open({ agent: "scout" }), {})).toMatchObject({
      text: "The user prefers tabs",
      importance: 0.7,
      tags: ["style"],
      time: "2025-06-01T12:00:00Z",
      context: { cwd: "/code/kiln" },
    });
    expect((await only(await store.open({ agent: "elder" }), {})).time).toBe("2025-01-01T00:00:00Z");
    expect((await memory.agents({ name: "scout" })).agents).toMatchObject([
      { personality: "Curious", metadata: { team: "a" }, created_at: "2025-05-01T00:00:00Z" },
    ]);
  });

  it("puts a Shoucang library into wake-up, but not its candidates", async () => {
    const { memory } = await imported(leg, stores.shoucang(), 4);
    const { text } = await memory.wakeUp({});
    expect(text).toContain("改配置前先备份");
    expect(text).not.toContain("清理日志");
    expect((await texts(memory, "丢了半天"))[0]).toContain("上次没有备份");
    expect((await only(memory, { tags: ["pending"] })).text).toBe("也许每周五清理日志");
  });

  it("brings back facts, links and tasks when an undone import is run again", async () => {
    for (const path of [stores.memocean(), mempalace(), stores.memoryServer()]) {
      const memory = await (await leg.create()).open();
      const held = async () => {
        const lists = [await memory.facts({ view: "timeline" }), await memory.links({}), await memory.task({})];
        return [lists[0].facts, lists[1].links, lists[2].tasks].flat().map(({ id }) => id);
      };
      const { foreign } = await memory.import({ path });
      const first = await held();
      expect(first).not.toEqual([]);
      await memory.undo({ batch: foreign.batch });
      const again = (await memory.import({ path, project: "kiln" })).foreign;
      expect([await held(), again.added]).toEqual([first, foreign.added]);
      for (const task of (await memory.task({})).tasks) expect(task.project).toBe("kiln");
      await memory.undo({ batch: again.batch });
      expect(await held()).toEqual([]);
    }
  });

  it("takes the reference memory server's graph", async () => {
    const { memory } = await imported(leg, stores.memoryServer(), 6);
    expect(await texts(memory, "烏龍茶")).toEqual(["小林 (person): 喜歡烏龍茶"]);
    expect(await texts(memory, "kiln")).toEqual(["Kiln (project)"]);
    expect((await memory.facts({ entity: "Kiln" })).facts).toMatchObject([{ subject: "小林", predicate: "maintains" }]);
  });
});

describe("importing", () => {
  const open = async () => (await sqliteLeg.create()).open();

  it("finds the graph and tunnels from the palace's folder or its file", async () => {
    for (const path of ["palace", "palace/chroma.sqlite3"]) {
      expect((await (await open()).import({ path: join(mempalace(), path) })).foreign.rows).toBe(14);
    }
  });

  it("takes a drawer that Chroma logged but never applied, and supersedes an edited one", async () => {
    const [memory, path] = [await open(), mempalace()];
    await memory.import({ path });
    const chroma = new DatabaseSync(join(path, "palace/chroma.sqlite3"));
    chroma.exec(`
      update embedding_metadata set string_value = 'The cache is Valkey now.' where string_value like 'We moved%';
      insert into embeddings_queue (operation, topic, id, metadata)
      select 2, topic, 'drawer_late', '{"chroma:document":"Logged just before a crash","wing":"kiln"}'
      from embeddings_queue where id = 'drawer_kiln_cache_1'`);
    chroma.close();
    expect(await memory.import({ path })).toMatchObject({ added: 2 });
    expect(await texts(memory, "crash")).toHaveLength(1);
    expect((await only(memory, { topic: "cache", project: "kiln" })).text).toBe("The cache is Valkey now.");
  });

  it("leaves a skill as it was edited here", async () => {
    const [memory, path] = [await open(), stores.memocean()];
    await memory.import({ path });
    const page = (await memory.search({ query: "suppliers" })).results[0].source;
    writeFileSync(page, "# Quoting\nAsk five suppliers.");
    expect((await memory.import({ path })).foreign.added).toBe(0);
    expect(readFileSync(page, "utf8")).toBe("# Quoting\nAsk five suppliers.");
  });

  it("stores nothing in a dry run, and can be undone", async () => {
    const [memory, path] = [await open(), stores.mem()];
    expect((await memory.import({ path, dry_run: true })).added).toBeGreaterThan(0);
    expect((await memory.status()).memories).toBe(0);
    const { foreign } = await memory.import({ path });
    await memory.undo({ batch: foreign.batch });
    expect((await memory.status()).memories).toBe(0);
    expect((await memory.facts({ view: "timeline" })).facts).toEqual([]);
  });

  it("names a damaged database, and a folder that holds no store", async () => {
    const [memory, path] = [await open(), stores.mem()];
    truncateSync(join(path, "palace.db"), 5_000);
    await expect(memory.import({ path })).rejects.toMatchObject({ code: "FILE_CORRUPT" });
    writeFileSync(join(path, "palace.db"), "not a database");
    await expect(memory.import({ path })).rejects.toMatchObject({ code: "UNKNOWN_FORMAT" });
  });
});
