import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { REFERENCE_PATH, reference } from "../../scripts/reference.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { ENGINES, sqliteLeg } from "../support/legs.ts";
import { texts } from "../support/store.ts";

const RELEASES = fileURLToPath(new URL("../fixtures/releases", import.meta.url));

/** What scripts/release.ts stored. */
async function expectWhole(store) {
  const memory = await store.open({ agent: "planner", project: "kiln" });
  expect(await texts(memory, "埠号")).toEqual(["埠號改用 7002"]);
  expect(await texts(memory, "7001", { history: true })).toEqual(["埠號用 7001"]);
  expect((await texts(memory, "缓存 延迟"))[0]).toContain("延遲降了一半");
  expect((await memory.search({ query: "배포를" })).results[0]).toMatchObject({
    speaker: "user",
    time: "2026-03-02T01:10:00Z",
  });
  expect(await texts(memory, "중복 청구")).toEqual([]);
  expect((await memory.browse({ view: "forgotten" })).items).toMatchObject([{ text: "a forgotten note" }]);
  expect((await memory.facts({ entity: "kiln" })).facts).toMatchObject([{ object: "支付組" }]);
  expect((await memory.facts({ entity: "kiln", as_of: "2025-03-31" })).facts).toMatchObject([{ object: "平台組" }]);
  expect((await memory.task({ action: "list" })).tasks).toMatchObject([{ title: "升級快取", assignee: "builder" }]);
  expect(JSON.stringify(await memory.links())).toContain("applies to");
  expect((await memory.wakeUp()).text).toContain("7002");
  expect(await texts(memory, "diary")).toEqual([]);
  expect(await memory.status()).toMatchObject({ health: "ok" });
  return memory;
}

async function expectPrivateAndPages(store, memory) {
  expect(await texts(await store.open({ agent: "builder" }), "diary")).toEqual(["a private diary entry"]);
  expect((await memory.get({ id: "發版流程" })).text).toMatch(/週二發版，週五凍結。[\s\S]*\[\[快取\]\]/);
}

describe.each(readdirSync(RELEASES))("release %s", (version) => {
  const release = join(RELEASES, version);

  it("opens its store and vault whole, and writes on", async () => {
    const store = await sqliteLeg.create();
    writeFiles(store.home, { "haima.db": gunzipSync(readFileSync(join(release, "haima.db.gz"))) });
    cpSync(join(release, "Ocean"), join(store.home, "Ocean"), { recursive: true });
    const memory = await expectWhole(store);
    await expectPrivateAndPages(store, memory);
    await memory.remember({ text: "埠號之後不再改" });
    expect(await texts(memory, "埠號")).toHaveLength(2);
  });

  it("undoes the batches that it wrote", async () => {
    const store = await sqliteLeg.create();
    writeFiles(store.home, { "haima.db": gunzipSync(readFileSync(join(release, "haima.db.gz"))) });
    cpSync(join(release, "Ocean"), join(store.home, "Ocean"), { recursive: true });
    const memory = await store.open({ agent: "planner", project: "kiln" });
    const { items } = await memory.browse({ view: "batches" });
    const kinds = ["write_page", "task", "link", "record_fact", "remember"];
    const batches = items.filter(({ details }) => details.agent === "planner" && kinds.includes(details.operation));
    for (const { name } of batches.slice(0, -1)) await memory.undo({ batch: name });
    expect(await texts(memory, "埠號")).toEqual(["埠號用 7001"]);
    expect([(await memory.task({})).tasks, (await memory.links()).links]).toEqual([[], []]);
    expect((await memory.facts({ entity: "kiln" })).facts).toEqual([]);
    await expect(memory.get({ id: "發版流程" })).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  it.each(ENGINES)("restores its backup on $name", async (engine) => {
    const store = await engine.create();
    const path = join(folder({ backup: gunzipSync(readFileSync(join(release, "backup.gz"))) }), "backup");
    await (await store.open()).restore({ path, yes: true });
    await expectPrivateAndPages(store, await expectWhole(store));
  });

  it.each(ENGINES)("imports its export on $name", async (engine) => {
    const store = await engine.create();
    await (await store.open()).import({ path: join(release, "export.jsonl") });
    await expectWhole(store);
  });
});

it("has a reference that matches the operations; `npm run reference` rewrites it", () => {
  expect(readFileSync(REFERENCE_PATH, "utf8")).toBe(reference());
});
