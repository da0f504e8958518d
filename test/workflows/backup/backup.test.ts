import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, test } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { emptyPostgres, POSTGRES_URL } from "../../support/postgres.ts";
import { haima, haimaJson } from "../../support/processes.ts";
import { texts } from "../../support/store.ts";
import { fill, recordsOf } from "../import-export/filled.ts";

describe.each(LEGS)("backups on $name", (leg) => {
  test("restoring brings back the store and its pages, keeps what it replaced, and revives nothing purged", async () => {
    const store = await leg.create();
    const { memory, other } = await fill(store);
    const page = await memory.writePage({ page: "Kiln notes", text: "Fire at dawn.", mode: "create" });
    const { id } = await memory.remember({ text: "zq9later" });
    const [contents, records] = [readFileSync(page.source, "utf8"), await recordsOf(other)];
    const { path } = await memory.backup();
    expect(statSync(path).mode & 0o077).toBe(0);
    expect((await memory.backups()).backups.map(({ name }) => name)).toEqual([basename(path)]);

    await memory.remember({ text: "an afterthought" });
    rmSync(page.source);
    expect(await texts(other, "afterthought")).toHaveLength(1);
    await expect(memory.restore({ path })).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
    const { previous } = await memory.restore({ path: basename(path), yes: true });
    expect(await recordsOf(other)).toEqual(records);
    expect(readFileSync(page.source, "utf8")).toBe(contents);
    await memory.remember({ text: "a new beginning" });
    expect([await texts(other, "afterthought"), await texts(other, "beginning")]).toEqual([[], ["a new beginning"]]);

    await memory.forget({ id, purge: true });
    await memory.restore({ path: previous, yes: true });
    expect([await texts(other, "afterthought"), await texts(other, "zq9later")]).toEqual([["an afterthought"], []]);
  });
});

describe.each(ENGINES)("a backup from $name", (leg) => {
  test("taken during writes, it restores on each engine to one moment", async () => {
    const store = await leg.create();
    const [memory, writer] = [await store.open(), await store.open()];
    let written = 0;
    const write = () => writer.remember({ text: `entry ${written}` }).then(() => written++);
    while (written < 10) await write();
    let report = null;
    const taking = memory.backup({ path: folder() }).then((done) => (report = done));
    while (!report && written < 300) await write();
    await taking;
    expect(report.memories).toBeGreaterThanOrEqual(10);
    const expected = Array.from({ length: report.memories }, (_, n) => `entry ${n}`);
    for (const engine of ENGINES) {
      const copy = await (await engine.create()).open();
      await copy.restore({ path: report.path });
      expect((await recordsOf(copy)).flatMap(({ text }) => text ?? [])).toEqual(expected);
      expect((await texts(copy, expected.at(-1)))[0]).toBe(expected.at(-1));
    }
  });
});

test("what is not a whole backup is refused, and nothing changes", async () => {
  const memory = await (await sqliteLeg.create()).open();
  await memory.remember({ text: "still here" });
  const { path } = await memory.backup();
  const root = folder({
    cut: readFileSync(path).subarray(0, 100_000),
    text: "not a database, ".repeat(99),
    nothing: "",
  });
  for (const name of ["cut", "text", "nothing", "."]) {
    await expect(memory.restore({ path: join(root, name), yes: true })).rejects.toThrow("is not a whole backup");
  }
  await expect(memory.backup({ path })).rejects.toMatchObject({ code: "CONFLICT" });
  expect(await texts(memory, "still")).toEqual(["still here"]);
});

test("a backup's files never land outside the vault", async () => {
  const store = await sqliteLeg.create();
  const memory = await store.open();
  const { path } = await memory.backup();
  const backup = new DatabaseSync(path);
  for (const name of ["config.yaml", "vault/../config.yaml", `vault/${store.home}/config.yaml`]) {
    backup.prepare("insert into backup_files values (?, ?)").run(name, Buffer.from("changed"));
  }
  backup.exec("pragma wal_checkpoint(truncate)");
  backup.close();
  expect((await memory.restore({ path, yes: true })).warnings).toHaveLength(3);
  expect(readFileSync(join(store.home, "config.yaml"), "utf8")).not.toBe("changed");
});

test("a damaged store is set aside and restored", async () => {
  const { environment, home } = await sqliteLeg.create();
  await haimaJson(environment, ["remember", "worth keeping"]);
  const { path } = await haimaJson(environment, ["backup"]);
  writeFileSync(join(home, "haima.db"), "ruined ".repeat(2_000));
  expect((await haima(environment, ["status"])).stderr).toContain("haima restore");
  expect((await haima(environment, ["restore", path])).stderr).toContain("--yes");
  const { previous, memories } = await haimaJson(environment, ["restore", path, "--yes"]);
  expect([memories, readFileSync(previous, "utf8").slice(0, 6)]).toEqual([1, "ruined"]);
});

test.runIf(POSTGRES_URL)("one command moves a store to PostgreSQL, and one moves it back", async () => {
  const store = await sqliteLeg.create();
  const { memory, other } = await fill(store);
  const ranking = async (handle) => (await handle.search({ query: "port 快取 報價" })).results.map(({ id }) => id);
  await haimaJson(store.environment, ["move", await emptyPostgres()]);
  const moved = await store.open({ agent: "reviewer" });
  expect([await recordsOf(moved), await ranking(moved)]).toEqual([await recordsOf(other), await ranking(other)]);
  await moved.remember({ text: "written on PostgreSQL" });
  expect(await texts(memory, "PostgreSQL")).toEqual([]);

  expect((await haima(store.environment, ["move", "sqlite"])).stderr).toContain("already holds a store");
  await haimaJson(store.environment, ["move", "sqlite", "--yes"]);
  expect(readFileSync(join(store.home, "config.yaml"), "utf8")).not.toContain("postgres://");
  expect(await texts(memory, "PostgreSQL")).toEqual(["written on PostgreSQL"]);
});

test("a path that ends in a separator is a folder, made if need be", async () => {
  const memory = await (await sqliteLeg.create()).open();
  const root = folder({ taken: "a file" });
  const { path } = await memory.backup({ path: `${root}/new/deep/` });
  expect(path).toBe(join(root, "new", "deep", basename(path)));
  expect((await memory.export({ path: `${root}/out/` })).path).toMatch(/out.haima-export-.*\.jsonl$/);
  await expect(memory.backup({ path: `${root}/taken/` })).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
});
