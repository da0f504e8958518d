import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { column } from "../../../src/store/db/database.ts";
import { openDatabase } from "../../../src/store/db/open.ts";
import { sql } from "../../../src/store/db/sql.ts";
import { listChanges } from "../../../src/store/records/log.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { folder } from "../../support/folders.ts";
import { POSTGRES_URL, postgresLegs } from "../../support/postgres.ts";
import { LIBRARY, startNode } from "../../support/processes.ts";
import { open, texts } from "../../support/store.ts";

async function databaseOf(store) {
  const db = await openDatabase(await loadConfig(store.environment));
  onTestFinished(() => db.close());
  return db;
}

/**
 * A handle that reaches the store through a relay. `stallAt(text)` resolves when the server has answered a request
 * that holds the text. That connection's answers are kept back from then on, as if the writer had frozen.
 */
async function throughRelay(store) {
  const url = new URL(store.environment.HAIMA_DATABASE_URL);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  let trap = null;
  const relay = createServer((client) => {
    const server = connect(target);
    for (const socket of [client, server]) socket.on("error", () => undefined);
    client.pipe(server).pipe(client);
    client.on("data", async (bytes) => {
      if (!trap || !bytes.includes(trap.text)) return;
      const { resolve } = trap;
      trap = null;
      server.unpipe(client);
      await once(server, "readable");
      resolve({ resume: () => server.pipe(client), cut: () => [client, server].map((socket) => socket.destroy()) });
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  url.host = `127.0.0.1:${relay.address().port}`;
  const memory = await open({ ...store.environment, HAIMA_DATABASE_URL: url.href });
  await memory.status();
  return { memory, stallAt: (text) => new Promise((resolve) => (trap = { text, resolve })) };
}

/** Resolves once this many connections wait for one of the store's locks. */
function untilWaiting(db, count) {
  const waiting = sql`select pid from pg_locks where locktype = 'advisory' and not granted
    and objid = hashtext(current_schema())::oid`;
  return expect.poll(() => db.all(waiting), { timeout: 30_000 }).toHaveLength(count);
}

/** Starts the calls while the store is locked, each when the last waits for a lock, and then lets them go. */
async function queued(db, ...calls) {
  const started = [];
  await db.write(async () => {
    for (const call of calls) await untilWaiting(db, started.push(Promise.allSettled([call()])));
  });
  return (await Promise.all(started)).flat();
}

describe.skipIf(!POSTGRES_URL)("writers side by side on PostgreSQL", () => {
  const [leg] = postgresLegs;

  it("a note whose answer was lost is stored once when it is sent again", async () => {
    const store = await leg.create();
    const [other, { memory, stallAt }] = [await store.open(), await throughRelay(store)];
    const send = () => memory.remember({ text: "only walrus" }, { requestId: "once" });
    const stall = stallAt("commit\0");
    const writing = Promise.allSettled([send()]);
    const { cut } = await stall;
    await expect.poll(() => texts(other, "walrus")).toHaveLength(1);
    cut();
    expect(await writing).toMatchObject([{ reason: { code: "STORE_UNAVAILABLE" } }]);
    const { id } = await send();
    expect((await other.search({ query: "walrus" })).results).toMatchObject([{ id }]);
    expect(await other.status()).toMatchObject({ memories: 1, health: "ok" });
  });

  it("the same request at two servers is stored once, and a note in its group is not lost", async () => {
    const store = await leg.create();
    const [one, two, db] = [await store.open(), await store.open(), await databaseOf(store)];
    const repeat = (memory) => memory.remember({ text: "twice told" }, { requestId: "same" });
    const [first, second] = await queued(
      db,
      () => repeat(one),
      () => Promise.all([repeat(two), two.remember({ text: "once told" })]),
    );
    expect(second.value[0].id).toBe(first.value.id);
    expect((await texts(one, "told")).sort()).toEqual(["once told", "twice told"]);
    expect((await listChanges(db, {}, "oldest", 10)).map(({ seq }) => seq)).toEqual([1, 2]);
    expect(await one.status()).toMatchObject({ memories: 2, health: "ok" });
  });

  it("the same text mined by two at once is stored once", async () => {
    const store = await leg.create();
    const [one, two, db] = [await store.open(), await store.open(), await databaseOf(store)];
    const path = folder({ "walrus.md": "A walrus sleeps afloat." });
    const results = await queued(db, ...[one, two].map((memory) => () => memory.ingest({ paths: [path] })));
    expect(results.map(({ value }) => value.added).sort()).toEqual([0, 1]);
    expect(await texts(two, "walrus")).toEqual(["A walrus sleeps afloat."]);
  });

  it("a message that is purged while it is being sent again stays purged", async () => {
    const store = await leg.create();
    const [one, { memory, stallAt }, db] = [await store.open(), await throughRelay(store), await databaseOf(store)];
    const message = { text: "the walrus code", speaker: "Mei", chat: "ops", time: "2026-01-01T10:00:00Z" };
    const { id } = await one.remember(message);
    const stall = stallAt("insert into tombstones");
    const purging = memory.forget({ id, purge: true });
    const { resume } = await stall;
    const again = Promise.allSettled([one.remember(message)]);
    await untilWaiting(db, 1).finally(resume);
    await purging;
    expect(await again).toMatchObject([{ reason: { code: "CONFLICT" } }]);
    expect(await texts(one, "walrus")).toEqual([]);
    expect(await one.status()).toMatchObject({ memories: 0, health: "ok" });
  });

  it("of two corrections at once one wins, and a retry of the old note does not bring it back", async () => {
    const store = await leg.create();
    const [one, two, three, db] = [await store.open(), await store.open(), await store.open(), await databaseOf(store)];
    const original = (memory) => memory.remember({ text: "port is 80" }, { requestId: "old" });
    const { id } = await original(one);
    const results = await queued(
      db,
      () => one.remember({ text: "port is 81", supersedes: [id] }),
      () => original(two),
      () => three.remember({ text: "port is 82", supersedes: [id] }),
    );
    expect(results).toMatchObject([{ status: "fulfilled" }, { value: { id } }, { reason: { code: "CONFLICT" } }]);
    expect(await texts(two, "port")).toEqual(["port is 81"]);
  });

  it("a reader that follows the log while three processes write misses nothing, and finds each note", async () => {
    const store = await leg.create();
    const [memory, db] = [await store.open(), await databaseOf(store)];
    const writer = (name) => `
      const memory = await (await import("${LIBRARY}")).openMemory({ agent: "${name}" });
      await Promise.all([0, 1, 2, 3].map(async (lane) => {
        for (let n = 0; n < 15; n++) {
          const text = "${name}x" + lane + "x" + n + "x";
          console.log((await memory.remember({ text, ...(lane < 2 && { chat: "shared" }) })).id);
        }
      }));
      await memory.close();`;
    let runs = null;
    const writing = Promise.all(
      ["a", "b", "c"].map((name) => startNode(store.environment, ["--input-type=module", "-e", writer(name)]).finished),
    ).then((finished) => (runs = finished));
    const followed = [];
    for (let isLast = false; !isLast; ) {
      isLast = runs !== null;
      for (const change of await listChanges(db, { after: followed.at(-1)?.seq ?? 0 }, "oldest", 1_000)) {
        followed.push(change);
        const [text] = await column(db, sql`select text from memories where id = ${change.target}`);
        expect(await texts(memory, text)).toContain(text);
      }
    }
    await writing;
    for (const run of runs) expect(run.code, run.stderr).toBe(0);
    const acknowledged = runs.flatMap(({ stdout }) => stdout.trim().split("\n"));
    expect(followed.map(({ target }) => target).sort()).toEqual(acknowledged.sort());
    expect(followed.map(({ seq }) => seq)).toEqual(Array.from({ length: 180 }, (_, at) => at + 1));
    const ticks = followed.map(({ clock }) => clock.slice(0, 14));
    expect([...new Set(ticks)].sort()).toEqual(ticks);
    expect(await column(db, sql`select position from memories where conversation is not null order by num`)).toEqual([
      ...Array(90).keys(),
    ]);
    expect(await memory.status()).toMatchObject({ memories: 180, health: "ok" });
  });
});
