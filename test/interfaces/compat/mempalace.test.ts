import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { WAYS } from "./client.ts";

const PRICE = { wing: "茶行", room: "pricing", content: "烏龍茶的報價改成每斤 350 元" };

describe.each(WAYS)("MemPalace's tools over $name", (way) => {
  const connect = (files) => way.connect("mempalace", "mempalace_", files);

  it("file, find, update and delete drawers", async () => {
    const { json, raw, names } = await connect();
    expect(await names()).toHaveLength(47);
    const added = await json("add_drawer", { ...PRICE, source_file: "/notes/報價.md", wait_for_previous: true });
    expect(added).toMatchObject({ success: true, wing: "茶行", room: "pricing", chunks: 1 });
    const { drawer_id } = added;
    expect(await json("add_drawer", PRICE)).toEqual({ success: true, reason: "already_exists", drawer_id });
    await json("add_drawer", { wing: "kiln", room: "cache", content: "The cache is Redis" });

    expect(await json("search", { query: "报价", limit: "3" })).toMatchObject({
      query: "报价",
      filters: { wing: null, room: null },
      total_before_filter: 1,
      results: [
        { text: PRICE.content, wing: "茶行", room: "pricing", source_file: "報價.md", similarity: 1, distance: 0 },
      ],
    });
    expect((await json("search", { query: "報價", wing: "kiln" })).results).toEqual([]);
    expect(await json("check_duplicate", { content: `${PRICE.content}。` })).toMatchObject({
      is_duplicate: true,
      matches: [{ id: drawer_id }],
    });
    expect(await json("check_duplicate", { content: "烏龍茶缺貨" })).toEqual({ is_duplicate: false, matches: [] });

    const wings = { 茶行: 1, kiln: 1 };
    expect(await json("status")).toEqual({
      total_drawers: 2,
      wings,
      rooms: { pricing: 1, cache: 1 },
      backend: "haima",
      protocol: expect.any(String),
      aaak_dialect: expect.any(String),
    });
    expect(await json("list_wings")).toEqual({ wings });
    expect(await json("list_rooms", { wing: "kiln" })).toEqual({ wing: "kiln", rooms: { cache: 1 } });
    expect(await json("get_taxonomy")).toEqual({ taxonomy: { 茶行: { pricing: 1 }, kiln: { cache: 1 } } });
    expect(await json("list_drawers", { limit: 1, offset: 1 })).toMatchObject({
      drawers: [{ drawer_id, wing: "茶行", room: "pricing", content_preview: PRICE.content }],
      total: 2,
      count: 1,
      offset: 1,
      limit: 1,
    });

    expect(await json("update_drawer", { drawer_id })).toEqual({ success: true, drawer_id, noop: true });
    await json("update_drawer", { drawer_id, content: "改成 380 元" });
    expect(await json("update_drawer", { drawer_id, room: "quotes" })).toMatchObject({
      success: true,
      drawer_id,
      wing: "茶行",
      room: "quotes",
    });
    expect(await json("get_drawer", { drawer_id })).toMatchObject({
      content: "改成 380 元",
      room: "quotes",
      metadata: { source_file: "/notes/報價.md", added_by: "scout" },
    });
    expect(await json("delete_drawer", { drawer_id })).toMatchObject({ success: true, drawer_id });
    expect(await json("get_drawer", { drawer_id })).toEqual({ error: expect.stringContaining("not found") });
    expect(await json("delete_drawer", { drawer_id })).toEqual({ success: false, error: expect.any(String) });
    await expect(raw("search", { query: "x", colour: "red" })).rejects.toMatchObject({ code: -32602 });
  });

  it("work on many drawers at once, by date and by source", async () => {
    const { json, memory } = await connect();
    await memory.remember({ text: "old price", time: "2024-03-01T12:00:00Z", source: "/notes/a.md" });
    const found = async (filter) => (await json("search", { query: "price", ...filter })).results.length;
    const filters = [
      { before: "2024-03-01" },
      { before: "2024-03-03" },
      { since: "2024-03-03" },
      { source_file: "/notes/b.md" },
    ];
    expect(await Promise.all(filters.map(found))).toEqual([0, 1, 0, 0]);
    const saved = await json("checkpoint", {
      items: [PRICE, PRICE, { wing: "茶行" }],
      diary: { agent_name: "scout", entry: "收工" },
    });
    expect(saved).toMatchObject({
      added: [{}],
      duplicates: [{ room: "pricing" }],
      errors: [{}],
      diary: { success: true },
    });
    const drawer_ids = [saved.added[0].drawer_id, "missing"];
    expect(await json("get_drawers", { drawer_ids })).toMatchObject({
      results: [{ content: PRICE.content }, {}],
      errors: 1,
    });
    expect(await json("delete_drawers", { drawer_ids })).toMatchObject({ deleted: 1, errors: 1 });
    expect([(await json("delete_by_source", { source_file: "/notes/a.md" })).match_count, await found({})]).toEqual([
      1, 1,
    ]);
    expect([
      (await json("delete_by_source", { source_file: "/notes/a.md", dry_run: false })).deleted,
      await found({}),
    ]).toEqual([1, 0]);
    expect((await json("mesh_peers")).unsupported).toContain("haima sync");
  });

  it("pass events and patches between agents", async () => {
    const { json } = await connect();
    const work = { project: "Tea Shop", goal: "印標籤", branch: "labels", base_commit: "abc1234", done: "印得出來" };
    const { task } = await json("task_create", { ...work, from_agent: "scout", to_agent: "builder" });
    const waiting = json("event_wait", { since_event_id: task.id, type: "patch.ready" });
    const { event: ack } = await json("event_ack", { event_id: task.id, from_agent: "scout", status: "claimed" });
    expect(ack).toMatchObject({ seq: 2, body: "", stream: "project/tea_shop", correlation_id: task.correlation_id });
    const content = "--- a/a\r\n+++ b/a\n \n";
    const { event: patch } = await json("patch_submit", {
      content,
      from_agent: "scout",
      stream: task.stream,
      to_agent: "*",
    });
    expect((await waiting).events).toEqual([patch]);
    expect((await json("artifact_get", { artifact_id: patch.artifact_ids[0] })).artifact.content).toBe(content);
    const listed = async (filter) => (await json("event_list", filter)).events;
    expect(await listed({ to_agent: "builder" })).toEqual([patch, task]);
    expect(await listed({ since_event_id: task.id, limit: 1 })).toEqual([ack]);
    expect(await listed({ before_event_id: ack.id })).toEqual([task]);
  });

  it("replace a fact's value with no overlap", async () => {
    const { json } = await connect();
    const claim = { subject: "Mei", predicate: "owns" };
    await json("kg_add", { ...claim, object: "Kiln", valid_from: "2024-01-01" });
    await json("kg_supersede", { ...claim, old_object: "Kiln", new_object: "Shop", at: "2024-06-01" });
    expect((await json("kg_query", { entity: "Mei", as_of: "2024-06-01" })).facts).toMatchObject([{ object: "Shop" }]);
    expect(await json("kg_query", { entity: "Mei" })).toMatchObject({
      active_facts: [{ object: "Shop" }],
      historical_facts: [{ object: "Kiln" }],
    });
  });

  it("keep facts with their dates", async () => {
    const { json } = await connect();
    const fact = { subject: "Mei", predicate: "owns", object: "Kiln" };
    expect(await json("kg_add", { ...fact, valid_from: "2024-01-01", source_closet: "standup" })).toEqual({
      success: true,
      triple_id: expect.any(String),
      fact: "Mei → owns → Kiln",
    });
    expect(await json("kg_invalidate", { ...fact, ended: "2024-06-30" })).toEqual({
      success: true,
      fact: "Mei → owns → Kiln",
      ended: "2024-06-30",
    });
    const ended = { ...fact, valid_from: "2024-01-01", valid_to: "2024-06-30", current: false };
    expect(await json("kg_query", { entity: "Kiln" })).toMatchObject({
      entity: "Kiln",
      as_of: null,
      count: 1,
      facts: [{ ...ended, direction: "incoming", confidence: 1, source_closet: "standup" }],
    });
    expect((await json("kg_query", { entity: "Mei", as_of: "2024-06-30" })).count).toBe(1);
    expect((await json("kg_query", { entity: "Mei", as_of: "2024-07-01" })).count).toBe(0);
    expect(await json("kg_timeline")).toMatchObject({ entity: "all", count: 1, timeline: [ended] });
    expect(await json("kg_stats")).toEqual({
      entities: 2,
      triples: 1,
      current_facts: 0,
      expired_facts: 1,
      relationship_types: ["owns"],
    });
    expect(await json("kg_add", { ...fact, valid_from: "2024-02-30" })).toMatchObject({ success: false });
  });

  it("walk rooms and tunnels", async () => {
    const { json } = await connect();
    const { drawer_id } = await json("add_drawer", PRICE);
    for (const room of ["pricing", "cache"]) await json("add_drawer", { wing: "kiln", room, content: `About ${room}` });
    const pricing = { room: "pricing", wings: ["kiln", "茶行"], count: 2 };
    expect(await json("find_tunnels", { wing_a: "kiln", wing_b: "茶行" })).toMatchObject([pricing]);
    expect(await json("traverse", { start_room: "cache" })).toMatchObject([
      { room: "cache", hop: 0 },
      { ...pricing, hop: 1, connected_via: ["kiln"] },
    ]);
    expect(await json("traverse", { start_room: "pric" })).toEqual({
      error: expect.any(String),
      suggestions: ["pricing"],
    });
    expect(await json("graph_stats")).toMatchObject({
      total_rooms: 2,
      tunnel_rooms: 1,
      total_edges: 1,
      rooms_per_wing: { kiln: 2, 茶行: 1 },
      top_tunnels: [pricing],
    });

    const ends = { source_wing: "kiln", source_room: "cache", target_wing: "茶行", target_room: "pricing" };
    const tunnel = await json("create_tunnel", { ...ends, label: "cached", target_drawer_id: drawer_id });
    expect(tunnel).toMatchObject({
      source: { wing: "kiln", room: "cache" },
      target: { drawer_id },
      label: "cached",
      kind: "explicit",
    });
    expect(await json("list_tunnels", { wing: "茶行" })).toEqual([tunnel]);
    expect(await json("follow_tunnels", { wing: "kiln", room: "cache" })).toEqual([
      {
        direction: "outgoing",
        connected_wing: "茶行",
        connected_room: "pricing",
        label: "cached",
        drawer_id,
        tunnel_id: tunnel.id,
        drawer_preview: PRICE.content,
      },
    ]);
    expect(await json("delete_tunnel", { tunnel_id: tunnel.id })).toEqual({ deleted: tunnel.id });
    expect(await json("list_tunnels")).toEqual([]);
  });

  it("keep diaries, prune what is gone, and describe themselves", async () => {
    const files = folder({ "a.md": "Alpha", "b.md": "Beta", "c.md": "Gamma" });
    const { json, memory } = await connect(files);
    expect(await json("diary_read", { agent_name: "Scout" })).toEqual({
      agent: "scout",
      entries: [],
      message: expect.any(String),
    });
    expect(await json("diary_write", { agent_name: "Scout", entry: "追到慢查詢", topic: "debugging" })).toMatchObject({
      success: true,
      agent: "scout",
      topic: "debugging",
      chunks: 1,
    });
    expect(await json("diary_read", { agent_name: "scout", wing: "wing_scout" })).toMatchObject({
      entries: [{ topic: "debugging", content: "追到慢查詢" }],
      total: 1,
      showing: 1,
    });

    await json("mine", { source: files });
    rmSync(join(files, "a.md"));
    writeFileSync(join(files, ".gitignore"), "b.md");
    const counts = { success: true, scanned: 4, kept: 1, missing: 1, gitignored: 1, no_source: 1, out_of_scope: 0 };
    expect(await json("sync", { project_dir: files })).toMatchObject({ ...counts, removed_drawers: 0, dry_run: true });
    expect(await json("sync", { project_dir: files, apply: true })).toMatchObject({ ...counts, removed_drawers: 2 });
    expect(await json("sync", { project_dir: folder() })).toMatchObject({ success: false });

    expect(await json("reconnect")).toMatchObject({ success: true, drawers: 2, vector_disabled: true });
    expect((await json("get_aaak_spec")).aaak_spec).toContain("AAAK");

    const mined = async () => {
      await json("mine", { source: files, wing: "kiln" });
      return json("search", { query: "celadon" });
    };
    writeFileSync(join(files, "glaze.md"), "celadon");
    await mined();
    rmSync(join(files, "glaze.md"));
    expect(await json("sync", { project_dir: files, wing: "kiln", apply: true })).toMatchObject({ removed_drawers: 1 });
    writeFileSync(join(files, "glaze.md"), "celadon");
    expect((await mined()).results).toHaveLength(1);
    expect(await json("hook_settings")).toEqual({
      success: true,
      settings: { silent_save: true, desktop_toast: false },
    });
    expect(await json("memories_filed_away")).toMatchObject({ status: "quiet", count: 0 });
    await memory.remember({ text: "hello", speaker: "user" });
    expect(await json("memories_filed_away")).toMatchObject({ status: "ok", count: 1 });
  });
});
