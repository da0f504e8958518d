const PRICE = { wing: "shop", room: "pricing", content: "Oolong now costs 350 a catty" };
const OWNS = { subject: "Mei", predicate: "owns" };
const ROUTE = { from_agent: "scout", stream: "project/shop" };

/** What a user's script might do with MemPalace 3.11. It calls every tool. `folder` holds a file to mine. */
export async function script(call, folder) {
  const { drawer_id } = await call("add_drawer", { ...PRICE, source_file: "/notes/prices.md" });
  await call("add_drawer", PRICE);
  const other = await call("add_drawer", { wing: "kiln", room: "pricing", content: "Firing is billed by the shelf" });
  await call("checkpoint", {
    items: [PRICE, { wing: "kiln", room: "cache", content: "Glaze recipes sit in Redis" }, { wing: "kiln" }],
    diary: { agent_name: "scout", entry: "Priced the tea" },
  });
  for (const name of "status list_wings list_rooms get_taxonomy get_aaak_spec graph_stats".split(" ")) await call(name);
  await call("search", {
    query: "Oolong costs",
    since: "2020-01-01",
    before: "2999-01-01",
    candidate_strategy: "union",
  });
  await call("search", { query: "Oolong costs", source_file: "/notes/prices.md", query_task: "search" });
  await call("search", { query: "Oolong costs", cli_compatible: true });
  await call("check_duplicate", { content: PRICE.content });
  await call("list_drawers", { since: "2020-01-01", before: "2999-01-01" });
  await call("get_drawer", { drawer_id });
  await call("get_drawers", { drawer_ids: [drawer_id, "missing"] });
  await call("update_drawer", { drawer_id, room: "pricing" });
  await call("traverse", { start_room: "cache" });
  await call("find_tunnels");
  const tunnel = await call("create_tunnel", {
    source_wing: "kiln",
    source_room: "cache",
    target_wing: "shop",
    target_room: "pricing",
    label: "cached",
  });
  await call("list_tunnels");
  await call("follow_tunnels", { wing: "kiln", room: "cache" });
  await call("delete_tunnel", { tunnel_id: tunnel.id });
  await call("list_hallways");
  await call("delete_hallway", { hallway_id: "missing" });

  await call("kg_add", { ...OWNS, object: "Kiln", valid_from: "2024-01-01" });
  await call("kg_supersede", { ...OWNS, old_object: "Kiln", new_object: "Shop", at: "2024-06-01" });
  await call("kg_query", { entity: "Mei" });
  await call("kg_timeline", { limit: 1, offset: 1 });
  await call("kg_invalidate", { ...OWNS, object: "Shop" });
  await call("kg_stats");
  await call("diary_write", { agent_name: "scout", content: "Fired the kiln" });
  await call("diary_read", { agent_name: "scout" });

  const work = {
    project: "shop",
    goal: "Print labels",
    branch: "labels",
    base_commit: "a".repeat(40),
    done: "They print",
  };
  const { task } = await call("task_create", { ...work, from_agent: "scout", to_agent: "builder" });
  const { artifact } = await call("artifact_put", { kind: "log", content: "ok\n", created_by: "scout" });
  await call("artifact_get", { artifact_id: artifact.id });
  await call("event_append", {
    ...ROUTE,
    type: "status.update",
    room: "status",
    body: "x".repeat(500),
    artifact_ids: [artifact.id],
  });
  await call("event_ack", { event_id: task.id, from_agent: "scout", status: "claimed" });
  await call("patch_submit", { ...ROUTE, content: "diff --git a/a b/a\n" });
  await call("event_list", { since_event_id: task.id, preview: true });
  await call("event_wait", { type: "patch.ready", timeout_ms: 1 });
  await call("event_wait", { type: "never", timeout_ms: 1 });
  await call("mesh_peers");

  await call("mine", { source: folder, wing: "notes", dry_run: true });
  await call("mine", { source: folder, wing: "notes" });
  await call("sync", { project_dir: folder });
  await call("delete_by_source", { source_file: "/notes/prices.md" });
  await call("delete_by_source", { source_file: "/notes/prices.md", dry_run: false });
  await call("delete_drawers", { drawer_ids: [other.drawer_id, "missing"] });
  await call(
    "delete_drawer",
    await call("add_drawer", { ...PRICE, content: "Sold out" }).then(({ drawer_id }) => ({ drawer_id })),
  );
  for (const name of ["hook_settings", "memories_filed_away", "reconnect"]) await call(name);
}
