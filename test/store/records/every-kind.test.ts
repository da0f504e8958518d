import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { invoke } from "../../../src/interfaces/app/invoke.ts";
import { CATALOGUE } from "../../../src/interfaces/app/kinds.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { lessonNoteRecord } from "../../../src/knowledge/lessons/record.ts";
import { column } from "../../../src/store/db/database.ts";
import { raw } from "../../../src/store/db/sql.ts";
import { idOf, useCatalogue } from "../../../src/store/records/kind.ts";
import { isPurgeable } from "../../../src/store/records/purge.ts";
import { selectRecords } from "../../../src/store/records/rows.ts";
import { addRecords, amendOne } from "../../../src/store/records/write.ts";
import { closeRuntime, createContext } from "../../../src/store/runtime/context.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { ENGINES } from "../../support/legs.ts";
import { BOOKMARKS, bookmark } from "./bookmark.ts";

const KINDS = [...CATALOGUE.kinds, bookmark];
const OWNER = { agent: "user", access: "owner", connection: "test", place: {} };
const SECRET = "zorblax";
/** These point at other records, or are kept by the store, so a value chosen by chance means nothing. */
const DERIVED = /^(?:supersededBy|mergedInto|agent|context|source|touched|holder|heldUntil|claimedUntil|leaseUntil)$/;
const steps = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(50)), { minLength: 2, maxLength: 6 });

async function storeOn(leg) {
  const { environment, home } = await leg.create();
  const runtime = await openStore(await loadConfig(environment));
  onTestFinished(() => closeRuntime(runtime));
  useCatalogue(runtime, async () => ({ kinds: KINDS, dependents: [...CATALOGUE.dependents, bookmark] }));
  await runtime.db.run(raw(BOOKMARKS));
  const call = (name, input = {}) => invoke(runtime, OWNER, name, input);
  const write = async (work) => {
    const context = createContext(runtime, OWNER, "test");
    await runtime.db.write((tx) => work(context, tx));
    return context.batch.id;
  };
  const exported = async (cursor) => {
    const { records, next } = await call("export_records", { cursor });
    return next ? [...records, ...(await exported(next))] : records;
  };
  const contents = async () =>
    (await exported())
      // A project's name stays known once it was used, and when a record last changed is no part of its value.
      .filter(({ type, isolated }) => type !== "project" || isolated)
      .map(({ clocks, updated_at, seen_at, earlier, history, ...record }) =>
        JSON.stringify(record.type === "entity_merge" ? { ...record, time: 0 } : record),
      )
      .sort();
  const recordsOf = (kind) => selectRecords(runtime.db, kind, raw("1 = 1"));
  const take = (records) => call("import_records", { records });
  return { runtime, home, call, write, exported, contents, recordsOf, take };
}

/** At least one record of every kind. Only those of `secretIn` hold the secret. */
async function fill({ call, write }, secretIn) {
  const text = (kind, plain) => (kind === secretIn ? `${plain} ${SECRET}` : plain);
  const { id } = await call("remember", { text: text("memory", "快取用 Valkey"), project: "shop" });
  await call("remember", { text: "Always answer in short sentences, remember that.", speaker: "user", chat: "c1" });
  await call("sleep");
  await call("isolate_project", { project: "attic" });
  await call("upload", { files: [], roots: ["/journal"], private: true });
  await call("register_agent", { name: "builder", personality: text("agent", "careful") });
  await call("working_state", { text: "halfway" });
  await call("record_fact", { subject: "Kiln", predicate: "colour", object: text("fact", "red"), project: "shop" });
  await call("record_fact", { action: "merge", subject: text("merge", "Oven"), object: "Kiln" });
  await call("link", { from: id, to: { project: "blog", topic: "ops" }, label: text("link", "see") });
  await call("task", { title: text("task", "rotate"), description: text("task", "the keys"), project: "shop" });
  await call("write_page", { page: "Runbook", text: "Drain first." });
  await call("dismiss", { id });
  const note = { id: "w1", state: "active", lesson: "key", dropped: false, step: id, agent: "user", project: "shop" };
  const wording = text("lesson_note", "Warm it first");
  await write((context, tx) =>
    addRecords(context, tx, lessonNoteRecord, [{ ...note, wording, private: false, time: 0 }]),
  );
  const mark = { id: "k1", state: "active", agent: "user", project: "shop", private: false, stars: 0.5, memory: id };
  await write((context, tx) => addRecords(context, tx, bookmark, [{ ...mark, label: text("bookmark", "read") }]));
}

const optionsOf = (schema) => schema.options ?? (schema.unwrap && optionsOf(schema.unwrap()));

function valueFor({ name, schema, isProject, isText, stored }, seed) {
  const options = optionsOf(schema());
  if (options)
    return options.filter((option) => option !== "superseded")[
      (seed % (options.length - 1)) + (options.length === 2 ? seed % 2 : 0)
    ];
  if (isProject) return ["shop", "blog", "wiki"][seed % 3];
  if (stored === "flag") return seed % 2 === 0;
  if (stored === "time") return Date.UTC(2025, 0, 1 + seed);
  if (stored === "json") return name === "criteria" ? [`done ${seed}`] : { seed };
  return isText || !schema().safeParse(0.5).success ? `value ${seed}` : seed / 50;
}

/** Makes one change to a record of the kind, and returns its batch. */
async function change(store, kind, [which, what, seed]) {
  if (kind.name === "page") return (await store.call("write_page", { page: "Runbook", text: `Step ${which}.` })).batch;
  const records = (await store.recordsOf(kind)).filter(
    (record) => record.kind !== "page" && !(kind.name === "memory" && record.kind === "message"),
  );
  const columns = kind.columns.filter(({ isChanging, name }) => isChanging && !DERIVED.test(name));
  const chosen = columns[what % columns.length];
  const record = records.toSorted((a, b) => idOf(kind, a).localeCompare(idOf(kind, b)))[which % records.length];
  const patch = { [chosen.name]: valueFor(chosen, seed) };
  if (JSON.stringify(record[chosen.name]) === JSON.stringify(patch[chosen.name])) return undefined;
  return store.write((context, tx) => amendOne(context, tx, kind, record, "update", patch));
}

const CHANGING = KINDS.filter(
  ({ name, isLogged, columns }) => name === "page" || (isLogged && columns.some(({ isChanging }) => isChanging)),
);

describe.each(ENGINES)("every kind of record on $name", (leg) => {
  it("is in the sample, and arrives whole in another store", async () => {
    const [from, to] = [await storeOn(leg), await storeOn(leg)];
    await fill(from);
    const records = await from.exported();
    expect([...new Set(records.map(({ type }) => type))]).toEqual(KINDS.map(({ type }) => type));
    await to.take(records);
    expect(await to.contents()).toEqual(await from.contents());
  });

  it("comes back to each earlier state by undo, and to each later one by redo", async () => {
    const store = await storeOn(leg);
    await fill(store);
    for (const kind of CHANGING) {
      const property = fc.asyncProperty(steps, async (chosen) => {
        const trail = [];
        for (const step of chosen) {
          const [before, batch] = [await store.contents(), await change(store, kind, step)];
          if (batch) trail.push({ before, batch, after: await store.contents() });
        }
        for (const entry of trail.toReversed()) {
          entry.undo = (await store.call("undo", { batch: entry.batch })).batch;
          expect(await store.contents(), kind.name).toEqual(entry.before);
        }
        for (const { undo, after } of trail) {
          await store.call("undo", { batch: undo });
          expect(await store.contents(), kind.name).toEqual(after);
        }
      });
      await fc.assert(property, { seed: 15, numRuns: 2, endOnFailure: true });
    }
  });

  it("merges to the same store in any order, and when repeated", async () => {
    const stores = [await storeOn(leg), await storeOn(leg), await storeOn(leg)];
    await fill(stores[0]);
    for (const store of stores.slice(1)) await store.take(await stores[0].exported());
    const property = fc.asyncProperty(fc.array(steps, { minLength: 3, maxLength: 3 }), async (plans) => {
      // Two edits of one page at once leave a conflict copy, which has tests of its own.
      for (const [at, store] of stores.entries())
        for (const kind of CHANGING.filter(({ name }) => name !== "page" || at === 1))
          for (const step of plans[at].slice(0, 2)) await change(store, kind, step);
      const exports = await Promise.all(stores.map((store) => store.exported()));
      const orders = [
        [1, 2],
        [2, 0],
        [1, 0, 1],
      ];
      for (const [at, store] of stores.entries()) for (const other of orders[at]) await store.take(exports[other]);
      const [first, ...rest] = await Promise.all(stores.map((store) => store.contents()));
      expect(rest).toEqual([first, first]);
      for (const records of exports) expect(await stores[0].take(records)).toMatchObject({ added: 0, updated: 0 });
    });
    await fc.assert(property, { seed: 15, numRuns: 4, endOnFailure: true });
  });

  it.each(KINDS.filter(isPurgeable).map((kind) => [kind.name, kind]))(
    "keeps no byte of a purged %s, and does not take it back",
    async (name, kind) => {
      const store = await storeOn(leg);
      await fill(store, name);
      const secret = name === "library" ? "short sentences" : SECRET;
      const holders = (await store.recordsOf(kind)).filter((record) => JSON.stringify(record).includes(secret));
      const sources = name === "library" ? (await store.call("list_memories", { kind: "message" })).memories : [];
      const earlier = await store.exported();
      for (const step of fc.sample(steps, { seed: 15, numRuns: 1 })[0]) await change(store, kind, step);
      await store.call("forget", {
        id: [...holders.map((record) => idOf(kind, record)), ...sources.map(({ id }) => id)],
        purge: true,
      });
      await store.take(earlier);
      const { db } = store.runtime;
      const tables =
        db.engine === "postgres"
          ? await column(db, raw("select tablename from pg_tables where schemaname = current_schema()"))
          : [];
      const rows = await Promise.all(tables.map((table) => column(db, raw(`select t::text from ${table} t`))));
      const files = readdirSync(store.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const places = [
        ...rows.flat().map((row) => [row, row]),
        ...files.map((file) => [file.name, readFileSync(join(file.parentPath, file.name), "latin1")]),
      ];
      expect(places.filter(([, text]) => text.includes(secret)).map(([place]) => place)).toEqual([]);
    },
  );
});
