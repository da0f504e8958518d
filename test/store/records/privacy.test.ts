import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { add, objects } from "../../knowledge/facts/support.ts";
import { LEGS } from "../../support/legs.ts";

async function everything(memory) {
  return JSON.stringify([
    await memory.facts({ entity: "Kiln", hops: 2 }),
    await memory.facts({ view: "timeline" }),
    await memory.facts({ view: "stats" }),
    await memory.search({ query: "Kiln", sonar: true }),
    await memory.sonar({}),
    await memory.links({ all_topics: true }),
    await memory.browse({ view: "links" }),
    await memory.task({}),
    await memory.workingState({}),
    await memory.wakeUp({}),
  ]);
}

async function derive(memory, options) {
  const note = await memory.remember({ text: "Kiln's code name is zq9canary77.", ...options });
  const other = await memory.remember({ text: "Kiln ships in spring.", global: true });
  const fact = await add(memory, "Kiln called zq9canary77", { source: note.id });
  const { link } = await memory.link({ from: note.id, to: other.id, label: "about zq9canary77" });
  return { note, fact, link };
}

describe.each(LEGS)("what is derived from a memory, on $name", (leg) => {
  test("is private when the memory is", async () => {
    const store = await leg.create();
    const [mei, ravi] = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
    const { note, fact, link } = await derive(mei, { private: true });
    await mei.workingState({ text: "zq9canary77" });
    expect(await everything(mei)).toContain("zq9canary77");
    expect(await everything(ravi)).not.toContain("zq9canary77");
    for (const id of [note.id, fact.id, link.id])
      await expect(ravi.get({ id, sonar: true })).rejects.toMatchObject({ code: "NOT_FOUND" });
    await expect(ravi.recordFact({ action: "invalidate", id: fact.id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    await expect(ravi.link({ from: link.id, remove: true })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect((await ravi.entities({ text: note.id })).entities).toEqual([]);
    expect(JSON.stringify(await ravi.remember({ text: "Kiln's code name is now Ember." }))).not.toContain("zq9");
  });

  test("a private fact neither conflicts for others nor ends theirs", async () => {
    const store = await leg.create();
    const [mei, ravi] = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
    await add(ravi, "Kiln owner Ravi", { from: "2020-01-01" });
    await add(mei, "Kiln owner Mei", { from: "2024-01-01", private: true, replace: true });
    expect(await objects(ravi, "Kiln")).toEqual(["Ravi"]);
    expect((await add(ravi, "Kiln owner Ola")).conflicts).toMatchObject([{ object: "Ravi" }]);
  });

  test("stays in an isolated project, and moves with a merged one", async () => {
    const store = await leg.create();
    const inside = await store.open({ project: "north" });
    await derive(inside, {});
    await inside.task({ title: "Rename zq9canary77" });
    await inside.isolateProject({ project: "north" });
    expect(await everything(await store.open({ project: "south" }))).not.toContain("zq9canary77");
    await inside.mergeProject({ from: "north", into: "east" });
    const moved = await store.open({ project: "east" });
    expect(await objects(moved, "Kiln", { project: "east" })).toEqual(["zq9canary77"]);
    expect((await moved.task({ project: "east" })).tasks).toHaveLength(1);
    expect((await moved.links({ project: "east" })).links).toHaveLength(1);
  });

  test("is hidden while the memory is forgotten, and erased by a purge", async () => {
    const store = await leg.create();
    const memory = await store.open();
    const reader = await store.open({ agent: "reader" });
    const { note, fact } = await derive(memory, {});
    await memory.recordFact({ action: "merge", subject: "zq9canary77", object: "Ember" });
    const { batch } = await memory.forget({ id: [note.id] });
    expect(await everything(memory)).not.toContain("zq9canary77");
    await memory.undo({ batch });
    expect(await objects(reader, "Kiln")).toEqual(["zq9canary77"]);

    await memory.forget({ id: [note.id], purge: true });
    const told = await everything(reader);
    expect(told).toContain('"change":"purged"');
    expect(told).not.toContain("zq9canary77");
    await expect(memory.get({ id: fact.id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    for (const name of readdirSync(store.home).filter((file) => file.startsWith("haima.db")))
      expect(readFileSync(join(store.home, name)).includes("zq9canary77"), name).toBe(false);
  });

  test("a fact can be purged on its own, and secrets never reach one", async () => {
    const memory = await (await leg.create()).open();
    const { id } = await add(memory, "Kiln called zq9canary77");
    await memory.recordFact({ action: "retract", id, purge: true });
    await memory.undo({});
    expect(await everything(memory)).not.toContain("zq9canary77");
    await add(memory, "Kiln 密碼 範例值9x");
    await memory.task({ title: "Rotate it", description: "密碼：範例值9x" });
    await memory.workingState({ text: "密碼：範例值9x" });
    expect(await everything(memory)).not.toContain("範例值9x");
  });
});
