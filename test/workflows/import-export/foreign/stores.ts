import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { folder, jsonLines } from "../../../support/folders.ts";

/** Writes a database whose tables take their columns from their first row, unless `schema` creates them. */
export function database(path, tables, schema = "") {
  mkdirSync(dirname(path), { recursive: true });
  const sqlite = new DatabaseSync(path);
  sqlite.exec(schema);
  for (const [table, rows] of Object.entries(tables)) {
    sqlite.exec(`create table if not exists ${table} (${Object.keys(Object.assign({}, ...rows))})`);
    for (const row of rows) {
      const names = Object.keys(row);
      sqlite.prepare(`insert into ${table} (${names}) values (${names.map((name) => `@${name}`)})`).run(row);
    }
  }
  // Last, since the driver leaves the -wal file of a connection that has used it.
  sqlite.exec("pragma journal_mode = wal");
  sqlite.close();
}

/** The two tables that MemOcean, mem and MemPalace share, with each one's own columns in `extra`. */
export function graph(extra) {
  const triple = { subject: "陳志明", predicate: "works_at", confidence: 0.9, ...extra };
  return {
    entities: [
      {
        id: "陳志明",
        name: "陳志明",
        type: "person",
        properties: '{"role":"buyer"}',
        created_at: "2025-01-01 00:00:00",
      },
      {
        id: "obriens_tea",
        name: "O'Brien's Tea",
        type: "unknown",
        properties: "{}",
        created_at: "2025-01-01 00:00:00",
      },
    ],
    triples: [
      { ...triple, id: "t1", object: "obriens_tea", valid_from: "2022-01-01", valid_to: "2024-06-30" },
      { ...triple, id: "t2", object: "kiln", valid_from: "2024-07-01", valid_to: null },
      { ...triple, id: "t3", object: "nowhere", valid_from: "some day", valid_to: null },
    ],
  };
}

export function memocean() {
  const task = {
    task_id: "20260301-093000-ab12",
    title: "比價",
    assigned_to: "builder",
    assigned_by: "anna",
    status: "pending",
    priority: "high",
    created_at: "2026-03-01T09:30:00+00:00",
    spec: { description: "Compare three quotes", acceptance_criteria: ["A table"] },
    history: [{ status: "pending", at: "2026-03-01T09:30:00+00:00", by: "anna", note: "created" }],
  };
  const root = folder({
    "tasks/review/20260301-093000-ab12-比價.json": JSON.stringify(task),
    "tasks/pending/broken.json": "{",
    "shared/learned-skills/approved/quoting.md": "# Quoting\nAsk three suppliers.",
    "shared/learned-skills/approved/deploying/SKILL.md": "# Deploying\nNever on Friday.",
    "shared/learned-skills/approved/deploying/USAGE.md": "Run the checklist.",
    "seabed/wiki-notes.clsc.md": "[a|A] KEY:x\n[b|B] KEY:y\n",
    "notes/cache.md": "快取在週五改成 Redis，延遲降了一半。",
  });
  const message = { bot_name: "anna", source: "telegram", chat_id: "-100", user: "小林" };
  const encoded_at = "2026-02-01 08:00:00";
  database(
    join(root, "memory.db"),
    {
      messages: [
        { ...message, ts: "2026-01-05T10:00:00Z", message_id: "1", text: "烏龍茶下週到貨" },
        { ...message, ts: "2026-01-05T10:01:00Z", message_id: "2", text: " " },
      ],
      seen: [{ key: "anna|telegram|-100|1" }],
      radar: [
        {
          slug: "Chart-cache",
          clsc: "[Chart-cache|快取] KEY:Redis",
          drawer_path: join(root, "notes/cache.md"),
          encoded_at,
        },
        { slug: "file:plan-1a2b3c", clsc: "The whole converted plan.", drawer_path: "/gone/plan.pdf", encoded_at },
        { slug: "lost", clsc: "[lost|Lost] KEY:only a digest", drawer_path: "/gone/lost.md", encoded_at },
      ],
    },
    `create virtual table messages using fts5(bot_name unindexed, ts unindexed, source unindexed, chat_id unindexed,
       user unindexed, message_id unindexed, text, tokenize = 'trigram')`,
  );
  database(
    join(root, "kg.db"),
    graph({ source_ref: "meeting", source_file: null, extracted_at: "2025-02-02 00:00:00" }),
  );
  return root;
}

export function mem() {
  const root = folder();
  const drawer = { wing_id: 1, room_id: 1, hall: "facts", source_type: "file", created_at: "2025-12-24 23:30:00" };
  database(join(root, "palace.db"), {
    wings: [{ id: 1, name: "茶行", type: "project" }],
    rooms: [{ id: 1, name: "pricing", wing_id: 1 }],
    drawers: [
      { ...drawer, id: 1, content: "烏龍茶每斤 350 元", source_file: "/notes/a.md" },
      { ...drawer, id: 2, content: "烏龍茶每斤 350 元", source_file: "/notes/b.md" },
    ],
    search_terms: [{ id: 1, term: "tea" }],
    ...graph({ source_drawer_id: 1, created_at: "2025-02-02 00:00:00" }),
  });
  return root;
}

export function memorymcp() {
  const row = {
    id: 1,
    content: "The user prefers tabs",
    strength: 0.9,
    access_count: 3,
    created_at: "2025-06-01 12:00:00",
    context: '{"cwd":"/code/kiln"}',
    metadata: '{"importance":0.7,"tags":["style"],"type":"observation"}',
  };
  const config = {
    agent_id: "scout",
    created_at: "2025-05-01T00:00:00",
    personality: "Curious",
    metadata: { team: "a" },
  };
  const root = folder({
    "agents/scout/config.json": JSON.stringify(config),
    "agents/scout/exports/memories_20250602_000000.json": JSON.stringify({ agent_id: "scout", memories: [row] }),
  });
  database(join(root, "agents/scout/memories.db"), {
    memories: [{ ...row, agent_id: "scout", embedding: Buffer.of(0) }],
  });
  database(join(root, "agents/elder/memories.db"), {
    memories: [{ id: 1, content: "From the older layout", timestamp: "2025-01-01 00:00:00", metadata: null }],
  });
  return root;
}

export function shoucang() {
  return folder({
    "PRINCIPLES.md": "- 改配置前先备份 ← 源: notes/lessons.md §备份\n",
    "MEMORY.md": "[lesson] 备份 · 改配置/先备份 → notes/lessons.md §备份\n",
    "notes/lessons.md": "## 备份\n改配置前先复制一份，上次没有备份丢了半天。\n",
    "pending/idea.md": "也许每周五清理日志",
  });
}

export function memoryServer() {
  const lines = jsonLines(
    { type: "entity", name: "小林", entityType: "person", observations: ["喜歡烏龍茶", "Speaks Japanese"] },
    { type: "entity", name: "Kiln", entityType: "project", observations: [] },
    { type: "relation", from: "小林", to: "Kiln", relationType: "maintains" },
    { type: "other" },
  );
  return join(folder({ "memory.jsonl": lines.trimEnd() }), "memory.jsonl");
}
