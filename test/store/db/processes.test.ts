import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { CLI, haima, haimaJson, LIBRARY, startNode } from "../../support/processes.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";

function chats(files, messages) {
  const chat = (file) =>
    Array.from({ length: messages }, (_, n) => ({ role: "user", content: `mined${file}x${n} 第${n}句話` }));
  return folder(
    Object.fromEntries(Array.from({ length: files }, (_, file) => [`${file}.jsonl`, jsonLines(...chat(file))])),
  );
}

describe.each(ENGINES)("processes on $name", (engine) => {
  it("loses nothing when ten write at once beside an import, starting from no store", async () => {
    const store = await engine.create();
    const writer = (name) => `
      const memory = await (await import("${LIBRARY}")).openMemory({ agent: "${name}" });
      for (let n = 0; n < 200; n++) await memory.remember({ text: "${name} note" + n });
      await memory.close();`;
    const names = Array.from({ length: 10 }, (_, n) => `writer${n}`);
    const runs = names.map(
      (name) => startNode(store.environment, ["--input-type=module", "-e", writer(name)]).finished,
    );
    for (const run of await Promise.all([...runs, haima(store.environment, ["mine", chats(40, 100)])])) {
      expect(run.code, run.stderr).toBe(0);
    }
    const memory = await store.open();
    expect(await memory.status()).toMatchObject({ memories: 6_000, health: "ok" });
    for (let n = 0; n < 200; n++)
      expect((await texts(memory, `note${n}`)).sort()).toEqual(names.map((name) => `${name} note${n}`));
    if (engine.name !== "SQLite") return;
    const database = new DatabaseSync(join(store.home, "haima.db"), { readOnly: true });
    expect(database.prepare("pragma integrity_check").get().integrity_check).toBe("ok");
    database.close();
  });

  it("keeps what a killed import had committed, and finishes it without duplicates", async () => {
    const store = await engine.create();
    const memory = await store.open();
    const root = chats(300, 100);
    const { child, finished } = startNode(store.environment, [CLI, "mine", root]);
    while (child.exitCode === null && (await memory.status()).memories === 0) await sleep(10);
    child.kill("SIGKILL");
    await finished;
    const { memories: kept, health } = await memory.status();
    expect(health).toBe("ok");
    expect(kept).toBeLessThan(30_000);
    expect(await texts(memory, "mined0x0")).toHaveLength(1);
    expect(await haimaJson(store.environment, ["mine", root])).toMatchObject({ added: 30_000 - kept, unchanged: kept });
    expect(await memory.status()).toMatchObject({ memories: 30_000, health: "ok" });
  });
});

it("refuses a store from a newer version, and leaves it alone", async () => {
  const environment = freshEnvironment();
  await haimaJson(environment, ["init"]);
  const database = new DatabaseSync(join(environment.HAIMA_HOME, "haima.db"));
  database.exec("insert into migrations values (9999)");
  const { code, stderr } = await haima(environment, ["remember", "x"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("STORE_TOO_NEW") });
  expect(database.prepare("select count(*) as rows from memories").get().rows).toBe(0);
  database.close();
});

it("says that search failed when the index is damaged, and mends it by reindexing", async () => {
  const environment = freshEnvironment();
  await haimaJson(environment, ["remember", "快取"]);
  const database = new DatabaseSync(join(environment.HAIMA_HOME, "haima.db"));
  database.exec("delete from blocks");
  const memory = await open(environment);
  await expect(memory.search({ query: "快取" })).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  database.exec("delete from segments");
  database.close();
  expect(await memory.status()).toMatchObject({ health: "degraded" });
  await memory.reindex();
  expect(await texts(memory, "快取")).toEqual(["快取"]);
});
