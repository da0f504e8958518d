import { mkdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { listBackups, openSqlite } from "../../../src/store/db/backup-file.ts";
import { allocate } from "../../../src/store/db/counters.ts";
import { column, scalar } from "../../../src/store/db/database.ts";
import { MIGRATIONS, versionOf } from "../../../src/store/db/migrate.ts";
import { openDatabase } from "../../../src/store/db/open.ts";
import { oneOf, sql } from "../../../src/store/db/sql.ts";
import { ENGINES } from "../../support/legs.ts";
import { administer, emptyPostgres, POSTGRES_URL } from "../../support/postgres.ts";
import { freshEnvironment, open } from "../../support/store.ts";

async function connect(store, migrations = MIGRATIONS) {
  mkdirSync(store.home, { recursive: true });
  const db = await openDatabase({ home: store.home, database_url: store.environment.HAIMA_DATABASE_URL }, migrations);
  onTestFinished(() => db.close());
  return db;
}

const counters = (db) => column(db, sql`select name from counters order by name`);

test.runIf(process.env.HAIMA_TEST_REQUIRE_POSTGRES)("the PostgreSQL leg is present", () => {
  expect(ENGINES.map((leg) => leg.name)).toContain("PostgreSQL");
});

describe.each(ENGINES)("the database on $name", (leg) => {
  test("gives back numbers, bytes and text as they went in", async () => {
    const db = await connect(await leg.create());
    await db.insert("blocks", [{ key: 2 ** 50, data: Uint8Array.of(0, 255) }]);
    const [block] = await db.all(sql`select key, data from blocks where key > ${0.5} and key ${oneOf([2 ** 50])}`);
    expect([block.key, [...block.data]]).toEqual([2 ** 50, [0, 255]]);
    expect(await db.all(sql`select sum(key) as a, ${7} as b, count(*) > 0 as c from blocks`)).toEqual([
      { a: 2 ** 50, b: 7, c: 1 },
    ]);
    const names = ["B", "NULL", "a", 'q"\\{,}', "快取", "𠮷"];
    await db.insert(
      "counters",
      names.toReversed().map((name) => ({ name, value: 1 })),
    );
    expect(await column(db, sql`select name from counters where name ${oneOf([...names, "\0"])} order by 1`)).toEqual(
      names,
    );
    expect(await db.all(sql`select name from counters where name ${oneOf([])}`)).toEqual([]);
  });

  test("inserts any number of rows, the later winning a conflict", async () => {
    const db = await connect(await leg.create());
    const rows = Array.from({ length: 40_000 }, (_, value) => ({ name: `n${Math.min(value, 39_997)}`, value }));
    await db.insert("counters", rows, sql`on conflict (name) do update set value = excluded.value`);
    expect(await db.all(sql`select count(*) as n, max(value) as last from counters`)).toEqual([
      { n: 39_998, last: 39_999 },
    ]);
  });

  test("lets one writer in at a time, and keeps nothing of one that fails", async () => {
    const store = await leg.create();
    const handles = await Promise.all([connect(store), connect(store), connect(store)]);
    await handles[0].insert("counters", [{ name: "n", value: 0 }]);
    const increment = (db) =>
      db.write(async (tx) =>
        tx.run(sql`update counters set value = ${(await scalar(tx, sql`select value from counters`)) + 1}`),
      );
    await Promise.all(Array.from({ length: 30 }, (_, turn) => increment(handles[turn % 3])));
    const failing = handles[1].write(async (tx) => {
      await allocate(tx, "n", 100);
      expect(await handles[2].tryWrite((other) => allocate(other, "n", 100))).toBe(false);
      throw new Error("changed my mind");
    });
    await expect(failing).rejects.toThrow("changed my mind");
    expect(await handles[2].tryWrite((tx) => allocate(tx, "n", 1))).toBe(true);
    expect(await scalar(handles[0], sql`select value from counters`)).toBe(31);
  });

  test("a write whose last insert is refused fails for that reason, and keeps nothing", async () => {
    const db = await connect(await leg.create());
    const twice = db.write(async (tx) => {
      for (const value of [1, 2]) await tx.insert("counters", [{ name: "n", value }]);
    });
    await expect(twice).rejects.toThrow(/unique/i);
    expect(await counters(db)).toEqual([]);
  });

  test("a snapshot sees one moment and holds up no writer", async () => {
    const db = await connect(await leg.create());
    await db.snapshot(async (moment) => {
      expect(await counters(moment)).toEqual([]);
      await db.insert("counters", [{ name: "later", value: 1 }]);
      expect([await counters(moment), await counters(db)]).toEqual([[], ["later"]]);
    });
  });

  test("an older store is backed up and migrated once, however many open it; a newer one is refused", async () => {
    const store = await leg.create();
    await (await connect(store, MIGRATIONS.slice(0, 1))).insert("counters", [{ name: "kept", value: 1 }]);
    expect(listBackups(store.home)).toEqual([]);
    const [db] = await Promise.all([connect(store), connect(store), connect(store)]);
    expect([await versionOf(db), await counters(db)]).toEqual([MIGRATIONS.length, ["kept"]]);
    expect(listBackups(store.home)).toEqual([expect.stringMatching(/format-1-.*\.db$/)]);
    const backup = await openSqlite(listBackups(store.home)[0]);
    expect([await versionOf(backup), await counters(backup)]).toEqual([1, ["kept"]]);
    await backup.close();
    await expect(connect(store, MIGRATIONS.slice(0, 1))).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  });
});

test("a URL of another kind is refused without being repeated", async () => {
  const memory = await open(freshEnvironment({ HAIMA_DATABASE_URL: "mysql://me:hunter2@localhost/db" }));
  const error = await memory.status().catch((thrown) => thrown);
  expect(error.code).toBe("INVALID_CONFIG");
  expect(error.message).not.toContain("hunter2");
});

describe.runIf(POSTGRES_URL)("PostgreSQL", () => {
  test("a missing database is named, and the password is not", async () => {
    const url = Object.assign(new URL(POSTGRES_URL), { pathname: "/haima_missing", password: "hunter2" });
    const error = await (await open(freshEnvironment({ HAIMA_DATABASE_URL: url.href })))
      .status()
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "STORE_UNAVAILABLE", message: expect.stringContaining("haima_missing") });
    expect(error.message).not.toContain("hunter2");
  });

  test("after losing its connections it goes on, and fails only the write that was under way", async () => {
    const name = `haima-${process.pid}-${Date.now()}`;
    const environment = freshEnvironment({ HAIMA_DATABASE_URL: `${await emptyPostgres()}&application_name=${name}` });
    const db = await connect({ home: environment.HAIMA_HOME, environment });
    const cut = () =>
      administer(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = '${name}'`);
    await cut();
    await db.insert("counters", [{ name: "kept", value: 1 }]);
    const interrupted = db.write(async (tx) => {
      await allocate(tx, "lost", 1);
      await cut();
    });
    await expect(interrupted).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
    expect(await counters(db)).toEqual(["kept"]);
  });

  test("a write that swallowed a failed statement is not acknowledged", async () => {
    const db = await connect(await ENGINES[1].create());
    const careless = db.write((tx) => tx.run(sql`insert into counters (name) values ('x')`).catch(() => 0));
    await expect(careless).rejects.toThrow("not-null");
  });
});
