import { describe, expect, it } from "vitest";
import { WAYS } from "./client.ts";

describe.each(WAYS)("over $name", (way) => {
  it("mem's eight tools answer in its plain text", async () => {
    const { text, names, memory } = await way.connect("mem", "mem_");
    expect(await names()).toHaveLength(8);
    expect(await text("list_wings")).toBe("No wings");
    expect(await text("search", { query: "茶" })).toBe("No results");

    const drawer = { content: "烏龍茶每斤 350 元", wing: "茶行", room: "pricing" };
    expect(await text("add_drawer", drawer)).toMatch(/^Stored in 茶行\/pricing \(#\w+\)$/);
    expect(await text("add_drawer", drawer)).toBe("Duplicate");
    await memory.remember({ text: "烏龍茶 was ordered", project: "kiln", topic: "orders", source: "/logs/s1" });
    expect(await text("search", { query: "乌龙茶", wing: "茶行" })).toMatch(
      /^\[1\] 茶行\/pricing \(\d+\.\d{3}\)\n\n烏龍茶每斤 350 元\n\n$/,
    );
    expect(await text("search", { query: "烏龍茶", session_ids: ["/logs/s1"] })).toMatch(
      /^\[1\] kiln\/orders .*\ns1\n.*\n\n$/,
    );
    expect(await text("search", { query: "烏龍茶", wing: "unknown" })).toBe("No results");
    expect(await text("search", { query: "茶", mode: "vector" })).toMatch(/^Error/);
    expect(await text("search")).toMatch(/^Error.*query/);
    expect(await text("status")).toBe("Wings: 2, Rooms: 2, Drawers: 2");
    expect((await text("list_wings")).split("\n").sort()).toEqual(["- kiln (project)", "- 茶行 (project)"]);
    expect(await text("list_rooms", { wing: "茶行" })).toBe("- pricing");
    expect(await text("list_rooms", { wing: "unknown" })).toBe("Wing not found");
    expect(await text("wake_up", { wing: "茶行" })).toContain(
      "## L1 — CRITICAL FACTS\n茶行: pricing\nRECENT:\n- 茶行/pricing",
    );

    const fact = { subject: "Mei", predicate: "owns", object: "Kiln" };
    expect(await text("kg_add", { ...fact, from: "2024-01-01" })).toMatch(/^Added: Mei → owns → Kiln \(\w{12}\)$/);
    await memory.recordFact({ action: "invalidate", ...fact, ended: "2024-12-31" });
    expect(await text("kg_query", { entity: "kiln" })).toBe("Mei → owns → Kiln (2024-01-01)");
    expect(await text("kg_query", { entity: "Mei", as_of: "2025-01-01" })).toBe("No facts found");
  });

  it("a memory written through one shared set is found through the others", async () => {
    const { text } = await way.connect("default,mem,mempalace,memocean", "");
    await text("remember", { text: "海馬 from haima" });
    await text("mem_add_drawer", { content: "海馬 from mem", wing: "a" });
    await text("mempalace_add_drawer", { content: "海馬 from palace", wing: "b", room: "c" });
    await text("memocean_report_store", { title: "note", content: "海馬 from ocean" });
    for (const tool of ["search", "mem_search", "mempalace_search", "memocean_search", "memocean_radar_search"]) {
      const found = await text(tool, { query: "海馬" });
      for (const origin of ["haima", "mem", "palace", "ocean"]) expect(found, tool).toContain(`from ${origin}`);
    }
  });
});

it("warns, in a second block, that a memory which it showed was corrected", async () => {
  const { raw, memory } = await WAYS[1].connect("mem", "mem_");
  const { id } = await memory.remember({ text: "The port is 7001" });
  await raw("search", { query: "port" });
  await memory.remember({ text: "The port is 7002", supersedes: [id] });
  const { content } = await raw("search", { query: "zebras" });
  expect(content).toMatchObject([{ text: "No results" }, { text: expect.stringContaining(id) }]);
});
