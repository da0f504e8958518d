import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LEGS } from "../../support/legs.ts";
import { add, objects } from "./support.ts";

describe.each(LEGS)("facts on $name", (leg) => {
  test("a wrong fact that is purged, or replaced from today, leaves the right one", async () => {
    let time = Date.parse("2026-03-02T09:00:00Z");
    const memory = await (await leg.create({ now: () => time++ })).open();
    await add(memory, "Pot owner Mei", { from: "2022-01-01" });
    await add(memory, "Pot owner Wrong", { from: "2025-01-01" });
    await add(memory, "Pot owner Wrong", { action: "retract", purge: true });
    expect(await objects(memory, "Pot")).toEqual(["Mei"]);
    await add(memory, "Build status red", { replace: true });
    await add(memory, "Build status green", { replace: true, from: "today" });
    expect(await objects(memory, "Build")).toEqual(["green"]);
  });

  test("neither a private fact nor another project's agent ends a fact", async () => {
    const store = await leg.create();
    const [alice, bob] = [
      await store.open({ agent: "alice", project: "api" }),
      await store.open({ agent: "bob", project: "hr" }),
    ];
    await add(alice, "Kiln owner Ravi", { from: "2025-03-01", private: true });
    await add(alice, "Kiln owner Mei", { from: "2022-01-01" });
    await expect(add(bob, "Kiln owner Mei", { action: "invalidate" })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await objects(bob, "Kiln")).toEqual(["Mei"]);
    await add(bob, "Kiln owner Mei", { action: "invalidate", project: "api", ended: "2024-01-01" });
    expect(await objects(bob, "Kiln")).toEqual([]);
  });

  test("only a single-valued predicate of the same subject conflicts", async () => {
    const memory = await (await leg.create()).open();
    await add(memory, "Kiln uses Redis");
    expect((await add(memory, "Kiln uses Nginx")).conflicts).toEqual([]);
    await add(memory, "Kiln owner Mei");
    expect((await add(memory, "Forge owner Ravi")).conflicts).toEqual([]);
    expect((await add(memory, "kiln Owner Ravi")).conflicts).toMatchObject([{ object: "Mei", outcome: "unresolved" }]);
    const backfilled = await add(memory, "Forge owner Ola", { from: "2019-01-01" });
    expect(backfilled.conflicts).toMatchObject([{ object: "Ravi", outcome: "unresolved", current: true }]);
    expect(await objects(memory, "Kiln")).toEqual(["Mei", "Nginx", "Ravi", "Redis"]);

    const settled = await add(memory, "Kiln owner Ravi", { replace: true });
    expect(settled).toMatchObject({ changed: false, conflicts: [{ object: "Mei", outcome: "ended" }] });
    expect(await objects(memory, "Kiln", { predicate: "owner" })).toEqual(["Ravi"]);
  });

  test("a backfilled owner does not displace the later one, and one holds on the handover day", async () => {
    const memory = await (await leg.create()).open();
    await add(memory, "Kiln owner Ravi", { from: "2025-03-01" });
    const earlier = await add(memory, "Kiln owner Mei", { from: "2022-01-01" });
    expect(earlier.conflicts).toMatchObject([{ object: "Ravi", outcome: "later" }]);
    await add(memory, "Kiln owner Ola", { from: "2023/6/1" });
    expect(await objects(memory, "Kiln")).toEqual(["Ravi"]);
    expect(await objects(memory, "Kiln", { as_of: "2025-03-01" })).toEqual(["Ravi"]);
    expect(await objects(memory, "Kiln", { as_of: "2025年2月28日" })).toEqual(["Ola"]);
    expect(await objects(memory, "Kiln", { as_of: "2023" })).toEqual(["Mei", "Ola"]);
    expect((await memory.facts({ entity: "Kiln", view: "timeline" })).facts).toMatchObject([
      { object: "Mei", valid_from: "2022-01-01", valid_to: "2023-05-31", current: false },
      { object: "Ola", valid_from: "2023-06-01", valid_to: "2025-02-28", current: false },
      { object: "Ravi", valid_from: "2025-03-01", valid_to: null, current: true },
    ]);
    expect((await add(memory, "Kiln owner Mei", { from: "2022-01-01" })).changed).toBe(false);
  });

  test("the last day counts, unless a successor starts on it", async () => {
    const memory = await (await leg.create({ time_zone: "Asia/Taipei" })).open();
    await add(memory, "Kiln owner Mei", { from: "2022-01-01", to: "2025-03-01" });
    expect(await objects(memory, "Kiln", { as_of: "2025-03-01" })).toEqual(["Mei"]);
    expect(await objects(memory, "Kiln", { as_of: "2025-03-01T16:00:00Z" })).toEqual([]);
    expect((await add(memory, "Kiln owner Ravi", { from: "2025-03-01" })).conflicts).toEqual([]);
    expect(await objects(memory, "Kiln", { as_of: "2025-03-01" })).toEqual(["Ravi"]);
  });

  test("a date is resolved and echoed, or refused", async () => {
    const memory = await (await leg.create({ now: () => Date.parse("2026-03-11T08:00:00Z") })).open();
    expect((await memory.facts({ entity: "x", as_of: "上週" })).as_of).toEqual({
      from: "2026-03-02",
      to: "2026-03-08",
    });
    await expect(memory.facts({ entity: "x", as_of: "2026-02-30" })).rejects.toThrow(/as_of/);
    await expect(add(memory, "a b c", { from: "2025-03-02", to: "2025-03-01" })).rejects.toThrow(/before/);
    await add(memory, "a b c", { from: "2025-03-02" });
    const early = { action: "invalidate", subject: "a", predicate: "b", object: "c", ended: "2025-03-01" };
    await expect(memory.recordFact(early)).rejects.toThrow(/before the fact began/);
  });

  test("invalidating keeps history and can be undone; retracting brings back what was superseded", async () => {
    const memory = await (await leg.create()).open();
    await add(memory, "Kiln uses Redis", { from: "2024-01-01" });
    const claim = { action: "invalidate", subject: "KILN", predicate: "uses", object: "redis" };
    const { batch } = await memory.recordFact({ ...claim, ended: "today" });
    expect(await objects(memory, "Kiln")).toEqual([]);
    expect(await objects(memory, "Kiln", { as_of: "2024-06-01" })).toEqual(["Redis"]);
    expect((await memory.recordFact(claim)).changed).toBe(false);
    await memory.undo({ batch });
    expect(await objects(memory, "Kiln")).toEqual(["Redis"]);
    await expect(memory.recordFact({ ...claim, object: "Rediss" })).rejects.toMatchObject({ code: "NOT_FOUND" });

    await add(memory, "Forge owner Mei", { from: "2022-01-01" });
    const { id } = await add(memory, "Forge owner Ravi", { from: "2025-01-01" });
    await memory.recordFact({ action: "retract", id });
    expect(await objects(memory, "Forge")).toEqual(["Mei"]);
    await add(memory, "Forge owner Ola", { replace: true });
    await memory.undo({});
    expect(await objects(memory, "Forge")).toEqual(["Mei"]);
  });

  test("entities resolve across scripts, aliases and merges, but not by sound", async () => {
    const store = await leg.create();
    const memory = await store.open();
    await add(memory, "臺北辦公室 負責人 陳立", { source: "人事公告", confidence: 0.8 });
    await add(memory, "陳麗 喜歡 烏龍茶");
    expect((await memory.facts({ entity: "台北办公室" })).facts).toMatchObject([
      { subject: "臺北辦公室", source: "人事公告", confidence: 0.8, agent: "user" },
    ]);
    expect(await objects(memory, "陈立")).toEqual(["陳立"]);

    writeFileSync(join(store.home, "aliases.yaml"), "\ufeff臺北辦公室: [Taipei Office, 101]\r\n陳麗: Lily、小麗\r\n");
    expect(await objects(memory, "taipei_office")).toEqual(["陳立"]);
    expect(await memory.facts({ entity: "小丽" })).toMatchObject({ entity: "陳麗", facts: [{ object: "烏龍茶" }] });

    const { batch } = await memory.recordFact({ action: "merge", subject: "Lily", object: "陳立" });
    expect(await objects(memory, "陳立")).toEqual(["烏龍茶", "陳立"]);
    await memory.undo({ batch });
    expect(await objects(memory, "陳立")).toEqual(["陳立"]);
    await memory.recordFact({ action: "merge", subject: "Lily", object: "陳立" });
    expect((await memory.facts({ view: "stats" })).stats).toMatchObject({
      entities: 3,
      facts: 2,
      current: 2,
      ended: 0,
    });
    await memory.recordFact({ action: "unmerge", subject: "lily" });
    expect((await memory.facts({ view: "stats" })).stats.entities).toBe(4);

    writeFileSync(join(store.home, "aliases.yaml"), "a: [b\n");
    await expect(memory.facts({ entity: "a" })).rejects.toThrow(/aliases\.yaml/);
    await memory.remember({ text: "The office moved." });
    expect((await memory.search({ query: "office" })).results).toHaveLength(1);
  });

  test("direction, neighbours and pages", async () => {
    const memory = await (await leg.create()).open();
    for (const claim of ["a calls b", "b calls c", "c calls a", "c calls d", "d calls e"]) await add(memory, claim);
    expect(await objects(memory, "a", { direction: "outgoing" })).toEqual(["b"]);
    expect((await memory.facts({ entity: "a", direction: "incoming" })).facts).toMatchObject([{ subject: "c" }]);
    const { facts } = await memory.facts({ entity: "a", direction: "outgoing", hops: 3 });
    expect(facts.map(({ object, hop }) => `${hop}${object}`).sort()).toEqual(["1b", "2c", "3a", "3d"]);
    const first = await memory.facts({ entity: "c", limit: 2 });
    const rest = await memory.facts({ entity: "c", offset: first.next_offset });
    expect(new Set([...first.facts, ...rest.facts].map(({ id }) => id)).size).toBe(3);
    expect(rest.next_offset).toBeNull();
  });

  test("search shows the current facts of the entities that it names", async () => {
    const memory = await (await leg.create()).open();
    await add(memory, "臺北辦公室 負責人 陳立", { from: "2022-01-01" });
    await add(memory, "臺北辦公室 負責人 林芳", { from: "2025-01-01" });
    await add(memory, "Kiln uses Redis");
    await memory.recordFact({ action: "merge", subject: "the oven", object: "Kiln" });
    const named = async (query) => (await memory.search({ query })).facts?.map(({ object }) => object);
    expect(await named("請問台北办公室現在是誰管的？")).toEqual(["林芳"]);
    expect(await named("What is in Kiln's stack?")).toEqual(["Redis"]);
    expect(await named("誰在用Redis呢")).toEqual(["Redis"]);
    expect(await named("is The Oven down")).toEqual(["Redis"]);
    expect(await named("kilns in 台北")).toBeUndefined();
  });

  test("agents that add one fact at once store it once", async () => {
    const store = await leg.create();
    const handles = [];
    for (const agent of ["a", "b", "c"]) handles.push(await store.open({ agent }));
    const results = await Promise.all(handles.map((memory) => add(memory, "Kiln uses Redis")));
    expect(results.filter(({ changed }) => changed)).toHaveLength(1);
  });
});
