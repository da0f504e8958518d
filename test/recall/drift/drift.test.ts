import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { invoke } from "../../../src/interfaces/app/invoke.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { timesShown } from "../../../src/memory/memories/times-shown.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { writeBehindOf } from "../../../src/store/runtime/write-behind.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { add } from "../../knowledge/facts/support.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";

const noticesOf = async (memory) => (await memory.browse({})).notices;

async function twoAgents(leg) {
  const store = await leg.create();
  return { store, a: await store.open({ agent: "a" }), b: await store.open({ agent: "b" }) };
}

describe.each(LEGS)("drift on $name", (leg) => {
  test("the connection that read a memory is told once of its last correction", async () => {
    const { store, a, b } = await twoAgents(leg);
    const namesake = await store.open({ agent: "a" });
    const first = await b.remember({ text: "埠號用 7001" });
    await a.search({ query: "埠號" });
    await noticesOf(namesake);
    const second = await b.remember({ text: "埠號改用 7002", supersedes: [first.id] });
    const third = await b.remember({ text: "埠號改用 7003", supersedes: [second.id] });
    await expect(a.get({ id: "nothing" })).rejects.toThrow();
    const told = await Promise.all([noticesOf(a), noticesOf(a)]);
    expect(told.filter(Boolean)).toMatchObject([
      [{ id: first.id, change: "superseded", by: "b", was: "埠號用 7001", now: "埠號改用 7003", now_id: third.id }],
    ]);
    for (const memory of [a, b, namesake]) expect(await noticesOf(memory)).toBeUndefined();
    await b.forget({ id: [third.id] });
    expect(await noticesOf(a)).toMatchObject([{ id: third.id, change: "forgotten" }]);
  });

  test("nothing is said of what was pinned, restored, or already stale when read", async () => {
    const { a, b } = await twoAgents(leg);
    const { id } = await b.remember({ text: "Deploy on Tuesdays." });
    await a.get({ id });
    await b.revise({ id, pinned: true });
    await b.undo({ batch: (await b.forget({ id: [id] })).batch });
    expect(await noticesOf(a)).toBeUndefined();
    const old = await b.remember({ text: "Lunch is at one." });
    await b.remember({ text: "Lunch is at noon.", supersedes: [old.id] });
    await a.get({ id: old.id });
    expect(await noticesOf(a)).toBeUndefined();
  });

  test("facts that are replaced, ended, or lose their source", async () => {
    const { a, b } = await twoAgents(leg);
    const note = await b.remember({ text: "Heard at the stand-up." });
    await add(b, "Kiln owner Mei");
    await add(b, "Kiln needs Nginx", { source: note.id });
    const { id } = await add(b, "Kiln uses Redis");
    await a.facts({ entity: "Kiln" });
    await add(b, "Kiln owner Ravi", { replace: true });
    await b.recordFact({ action: "invalidate", id });
    await b.forget({ id: [note.id] });
    expect(await noticesOf(a)).toMatchObject([
      { kind: "fact", change: "superseded", was: expect.stringContaining("Mei"), now: expect.stringContaining("Ravi") },
      { id, change: "invalidated", by: "b" },
      { kind: "fact", change: "forgotten" },
    ]);
  });

  test("a tide's new truth is told, and a new timeline entry is not", async () => {
    const { a, b } = await twoAgents(leg);
    await b.writePage({ page: "Cache", mode: "truth", text: "We run Redis." });
    await a.get({ id: "Cache" });
    await b.writePage({ page: "Cache", text: "Load test passed." });
    expect(await noticesOf(a)).toBeUndefined();
    await b.writePage({ page: "Cache", mode: "truth", text: "We run Valkey." });
    expect(await noticesOf(a)).toMatchObject([
      { change: "rewritten", by: "b", was: expect.stringContaining("Redis"), now: expect.stringContaining("Valkey") },
    ]);
  });

  test("a mass change is told ten at a time", async () => {
    const { a, b } = await twoAgents(leg);
    for (let number = 0; number < 12; number++) await b.remember({ text: `Shelf ${number}`, project: "old" });
    await a.browse({ view: "recent" });
    await b.forget({ project: "old", yes: true });
    const told = [await noticesOf(a), await noticesOf(a), await noticesOf(a)];
    expect(told.map((notices) => notices?.length)).toEqual([10, 2, undefined]);
  });

  test("remember names what a note probably replaces, and changes nothing until told", async () => {
    const memory = await (await leg.create()).open({ project: "shop" });
    const similar = async (text, more) => (await memory.remember({ text, ...more })).similar.map((note) => note.text);
    await similar("逾時設 30 秒");
    await similar("We use Redis for the session cache.");
    await similar("We use Redis for the session cache!", { project: "bank" });
    expect(await similar("We use Figma for the mock-ups.")).toEqual([]);
    expect(await similar("逾时设 300 秒")).toEqual(["逾時設 30 秒"]);
    expect((await memory.search({ query: "逾時" })).results).toHaveLength(2);

    const text = "Switched the session cache to Valkey after the licence change.";
    const first = await memory.remember({ text });
    expect(first.similar).toMatchObject([{ text: "We use Redis for the session cache." }]);
    expect(await memory.remember({ text, supersedes: [first.similar[0].id] })).toMatchObject({
      id: first.id,
      similar: [],
    });
    expect((await memory.search({ query: "session cache", project: "shop" })).results).toMatchObject([{ text }]);
  });
});

async function runtimeOn({ environment }) {
  const runtime = await openStore(await loadConfig(environment));
  onTestFinished(() => closeRuntime(runtime));
  const caller = { agent: "a", access: "write", connection: "one", place: {} };
  return { runtime, call: (name, input) => invoke(runtime, caller, name, input) };
}

test.each(ENGINES)("a connection that moves between servers on $name is told once", async (leg) => {
  const { store, b } = await twoAgents(leg);
  const { id } = await b.remember({ text: "Deploy on Tuesdays." });
  const [one, two] = [await runtimeOn(store), await runtimeOn(store)];
  await one.call("get", { id });
  await one.call("search", { query: "deploy" });
  await writeBehindOf(one.runtime).flush();
  expect((await timesShown(two.runtime.db, [id])).get(id).count).toBe(2);
  await b.forget({ id: [id] });
  expect((await two.call("browse", {})).notices).toMatchObject([{ id }]);
  await writeBehindOf(two.runtime).flush();
  expect((await one.call("browse", {})).notices).toBeUndefined();
});

test("while another process holds the write lock, a search answers and closes, and its use is saved later", async () => {
  const { store, a, b } = await twoAgents(sqliteLeg);
  const { id } = await b.remember({ text: "Deploy on Tuesdays." });
  const { runtime, call } = await runtimeOn(store);
  const holder = new DatabaseSync(join(store.home, "haima.db"));
  holder.exec("begin immediate");
  expect((await a.search({ query: "deploy" })).results).toHaveLength(1);
  await a.close();
  await call("search", { query: "deploy" });
  await writeBehindOf(runtime).flush();
  holder.close();
  await writeBehindOf(runtime).flush();
  expect((await timesShown(runtime.db, [id])).get(id).count).toBe(1);
});
