import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Decrypter } from "age-encryption";
import { describe, expect, test } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { freshEnvironment, storeAt, texts } from "../../support/store.ts";
import { CHAT, fill } from "../import-export/filled.ts";
import { bytesOf, filesOf, holdings, pagesOf, pair, replica, settle } from "./support.ts";

const [HOUR, YEAR] = [3_600_000, 31_536_000_000];

test.for(ENGINES)("every kind of record reaches $name, with other agents' private ones", async (leg) => {
  const { path, a, b } = await pair({}, { leg });
  const { other } = await fill(a.store);
  await a.memory.writePage({ page: "Pearl/glaze", text: "Celadon needs reduction." });
  await a.memory.createToken({ agent: "visitor" });
  const { sent } = await a.sync();
  expect(await b.sync()).toMatchObject({ sent: 0, refused: 0 });
  expect(sent).toBeGreaterThan(15);
  expect(await holdings(b.memory)).toEqual(await holdings(a.memory));
  expect(await texts(await b.store.open({ agent: "reviewer" }), "hidden doubt")).toEqual(
    await texts(other, "hidden doubt"),
  );
  expect(await texts(b.memory, "hidden doubt")).not.toContain("reviewer's hidden doubt");
  expect((await b.memory.tokens()).tokens).toEqual([]);
  const before = filesOf(path);
  for (const { memory } of [a, b]) expect(await memory.sync()).toMatchObject({ sent: 0, received: 0, conflicts: 0 });
  expect(filesOf(path)).toEqual(before);
  expect((await a.memory.status()).sync[0].replicas.map(({ self }) => self).sort()).toEqual([false, true]);
});

test("a folder is encrypted in the age format, and a wrong passphrase changes nothing", async () => {
  const { path, a, b } = await pair();
  await a.memory.remember({ text: "The kiln code is tenmoku" });
  await expect(a.memory.sync({ folder: path })).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  await a.memory.sync({ folder: path, passphrase: "海馬 horse" });
  const before = filesOf(path);
  expect(bytesOf(path)).not.toContain("tenmoku");
  await expect(b.memory.sync({ folder: path, passphrase: "wrong" })).rejects.toThrow(/passphrase is wrong/);
  await expect(b.sync()).rejects.toThrow(/is encrypted/);
  expect([filesOf(path), (await b.memory.replicas()).folders]).toEqual([before, []]);

  await b.memory.sync({ folder: path, passphrase: "海馬 horse" });
  await b.memory.remember({ text: "The second code is shino" });
  await b.memory.sync();
  await expect(a.memory.sync({ folder: path, passphrase: "wrong" })).rejects.toThrow(/passphrase is wrong/);
  expect((await a.memory.status()).health).toBe("ok");
  expect(await a.memory.sync()).toMatchObject({ received: 1 });
  expect(await texts(b.memory, "tenmoku")).toHaveLength(1);

  const keys = readdirSync(a.store.home).find((name) => name.endsWith(".key"));
  const decrypter = new Decrypter();
  decrypter.addIdentity(Object.values(JSON.parse(readFileSync(join(a.store.home, keys), "utf8")).identities)[0]);
  const parcel = Object.keys(before).find((name) => name.endsWith(".gz.age"));
  expect(gunzipSync(await decrypter.decrypt(readFileSync(join(path, parcel)))).toString()).toContain("tenmoku");
});

test("two corrections of one memory both stay, and count as a conflict", async () => {
  const { a, b } = await pair();
  const { id } = await a.memory.remember({ text: "The port is 7001" });
  await settle(a, b);
  await a.memory.remember({ text: "The port is 7002", supersedes: id });
  await b.memory.remember({ text: "The port is 7003", supersedes: id });
  await a.sync();
  expect([(await b.sync()).conflicts, (await a.sync()).conflicts, (await a.sync()).conflicts]).toEqual([1, 1, 0]);
  expect((await texts(a.memory, "port")).sort()).toEqual(["The port is 7002", "The port is 7003"]);
});

test.for(ENGINES)(
  "a conflict is listed and marked, however often a side was corrected, until one side settles it, on $name",
  async (leg) => {
    const { a, b } = await pair({ leg }, {});
    const correct = async ({ memory }, port, supersedes) =>
      (await memory.remember({ text: `The port is ${port}`, supersedes })).id;
    const first = await correct(a, 7001);
    await settle(a, b);
    const [ours, theirs] = [await correct(a, 7002, first), await correct(b, 7004, await correct(b, 7003, first))];
    await settle(a, b);
    const sides = [
      { id: ours, text: "The port is 7002" },
      { id: theirs, text: "The port is 7004" },
    ];
    expect(await a.memory.conflicts()).toMatchObject({ total: 1, conflicts: [{ kind: "memory", sides }] });
    expect((await a.memory.wakeUp()).text).toContain(`In conflict with ${theirs}, unsettled: The port is 7002`);
    await correct(a, 7005, ours);
    await settle(a, b);
    for (const { memory } of [a, b]) {
      expect([await texts(memory, "port"), (await memory.conflicts()).total]).toEqual([["The port is 7005"], 0]);
      expect((await memory.wakeUp()).text).not.toContain("conflict");
    }
  },
);

test("a conversation that both machines captured is stored once, and distilled by one", async () => {
  const { a, b } = await pair();
  const said = JSON.stringify({
    role: "user",
    content: "We decided to deploy from the main branch only.",
    timestamp: "2025-03-01T09:02:00Z",
  });
  const chat = folder({ "chat.jsonl": `${CHAT}${said}\n` });
  for (const { memory } of [a, b]) await memory.ingest({ paths: [chat], project: "kiln" });
  await settle(a, b);
  const runs = [await a.memory.sleep(), await b.memory.sleep()];
  expect(runs.map(({ run }) => run?.counts.read ?? 0).sort()).toEqual([0, 4]);
  await settle(a, b);
  for (const { memory } of [a, b]) {
    expect((await memory.status()).memories).toBe(4);
    expect((await memory.library({ project: "kiln" })).entries).toHaveLength(1);
  }
});

test("a purge leaves the folder's files though their writer never comes back, and keeps the rest of them", async () => {
  const { path, a, b } = await pair();
  const { id } = await a.memory.remember({ text: "canary zq9" });
  await a.memory.remember({ text: "an innocent neighbour" });
  await a.memory.recordFact({ subject: "zq9", predicate: "is", object: "secret", source: id });
  await settle(a, b);
  const stale = filesOf(path);
  await b.memory.forget({ id, purge: true });
  await b.sync();
  expect(bytesOf(path)).not.toContain("zq9");
  for (const [name, text] of Object.entries(stale)) writeFileSync(join(path, name), text, "latin1");
  const c = await replica(path);
  await settle(c, a);
  for (const { memory } of [a, c]) expect(await texts(memory, "zq9 neighbour")).toEqual(["an innocent neighbour"]);
  expect(bytesOf(path)).not.toContain("zq9");
});

test("a memory is not left pointing at a correction that was purged before it arrived", async () => {
  const { a, b } = await pair();
  const { id } = await a.memory.remember({ text: "The port is 7001" });
  const correction = await a.memory.remember({ text: "The port is zq9", supersedes: id });
  await a.sync();
  await a.memory.forget({ id: correction.id, purge: true });
  await settle(a, b);
  expect(await holdings(b.memory)).toEqual(await holdings(a.memory));
});

test("a fact that arrives before its memory waits for it", async () => {
  const { path, a, b } = await pair();
  await settle(a, b);
  const { id } = await a.memory.remember({ text: "The kiln is gas fired" });
  await a.sync();
  const late = Object.entries(filesOf(path)).find(([, text]) => text.includes("gas fired"))[0];
  await a.memory.recordFact({ subject: "Kiln", predicate: "burns", object: "gas", source: id });
  await a.sync();
  const aside = join(folder(), late);
  renameSync(join(path, late), aside);
  expect(await b.sync()).toMatchObject({ received: 0 });
  renameSync(aside, join(path, late));
  expect(await b.sync()).toMatchObject({ received: 2 });
  expect(await holdings(b.memory)).toEqual(await holdings(a.memory));
});

describe("pages", () => {
  async function withPage() {
    const { path, a, b } = await pair();
    const { id } = await a.memory.writePage({ page: "Pearl/glaze", text: "First line." });
    await settle(a, b);
    return { path, a, b, id };
  }

  test("both edits are kept, also one made in an editor", async () => {
    const { a, b } = await withPage();
    await a.memory.writePage({ page: "Pearl/glaze", text: "From the laptop." });
    writeFileSync(join(b.store.home, "Ocean/Pearl/glaze.md"), "# Glaze\n\nFrom the desktop.\n");
    await b.memory.syncVault();
    await a.sync();
    expect((await b.sync()).conflicts).toBe(1);
    await settle(a, b);
    const pages = await pagesOf(a.memory);
    expect(Object.values(pages).join()).toMatch(/(?=.*From the laptop)(?=.*From the desktop)/s);
    expect(await pagesOf(b.memory)).toEqual(pages);
  });

  test("a move, a deletion, its undoing and forgetting all travel", async () => {
    const { a, b } = await withPage();
    const paths = async () => Object.keys(await settle(a, b).then(() => pagesOf(b.memory)));
    await a.memory.movePage({ page: "Pearl/glaze", to: "Chart/glaze" });
    expect(await paths()).toEqual(["Chart/glaze.md"]);
    const { batch } = await a.memory.deletePage({ page: "Chart/glaze" });
    expect(await paths()).toEqual([]);
    await a.memory.undo({ batch });
    expect(await paths()).toEqual(["Chart/glaze.md"]);
    const { id } = (await a.memory.readPage({ page: "Chart/glaze" })).memory;
    await a.memory.forget({ id });
    expect(await paths()).toEqual([]);
    await a.memory.revise({ id, recover: true });
    expect(await paths()).toEqual(["Chart/glaze.md"]);
  });

  test("purging a memory strikes the line that cites it everywhere, and leaves the page", async () => {
    const { path, a, b } = await withPage();
    const { id } = await a.memory.remember({ text: "canary zq9" });
    await a.memory.writePage({ page: "Pearl/glaze", text: `- canary zq9 [${id}]\n- Last line.` });
    await settle(a, b);
    await a.memory.forget({ id, purge: true });
    await settle(a, b);
    const pages = await pagesOf(b.memory);
    expect(pages).toEqual({ "Pearl/glaze.md": expect.stringMatching(/First line.*Last line/s) });
    expect(await pagesOf(a.memory)).toEqual(pages);
    expect(JSON.stringify(pages) + bytesOf(path)).not.toContain("zq9");
  });
});

test("old files are joined, and a replica that was away for years catches up", async () => {
  let time = Date.UTC(2026, 0, 1);
  const { path, a, b } = await pair({ now: () => time++ });
  const { id } = await a.memory.remember({ text: "the first note" });
  await settle(a, b);
  const others = Object.entries(filesOf(path)).filter(([, text]) => !text.includes("first note"));
  for (let round = 0; round < 30; round++) {
    time += YEAR / 10;
    await a.memory.revise({ id, importance: round / 100 });
    await a.memory.remember({ text: `note number ${round}` });
    await a.sync();
  }
  expect(readdirSync(path).length).toBeLessThan(15);
  expect(filesOf(path)).toMatchObject(Object.fromEntries(others));
  await b.sync();
  expect(await holdings(b.memory)).toEqual(await holdings(a.memory));
});

test("lost files are sent again, and a missing folder is reported and not made anew", async () => {
  let time = Date.UTC(2026, 0, 1);
  const path = join(folder(), "drive");
  const a = await replica(path, { now: () => time++ });
  await a.memory.remember({ text: "the only note" });
  await a.sync();
  rmSync(path, { recursive: true });
  await expect(a.memory.sync()).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  expect((await a.memory.status()).problems.join()).toContain(path);
  mkdirSync(path);
  expect(await a.sync()).toMatchObject({ sent: 1 });
  for (const name of readdirSync(path)) if (name.endsWith(".jsonl")) rmSync(join(path, name));
  expect(await a.sync()).toMatchObject({ sent: 0 });
  time += 2 * HOUR;
  expect(await a.sync()).toMatchObject({ sent: 1 });
  await a.memory.stopSync({ folder: path });
  await expect(a.memory.sync()).rejects.toThrow(/No folder/);
});

describe("accidents", () => {
  test("a copied data folder becomes a new replica", async () => {
    const path = folder();
    const a = await replica(path);
    await a.memory.remember({ text: "before the copy" });
    await a.sync();
    await a.memory.close();
    const store = await sqliteLeg.create();
    cpSync(a.store.home, store.home, { recursive: true });
    const twins = [await a.store.open(), await store.open()];
    for (const [at, memory] of twins.entries()) await memory.remember({ text: `twin ${at}` });
    for (const memory of [...twins, ...twins]) await memory.sync();
    expect(await holdings(twins[0])).toEqual(await holdings(twins[1]));
    expect((await twins[0].replicas()).folders[0].replicas).toHaveLength(2);
  });

  test.for([1, 500])("a clock that is %i years fast wins nothing that is changed afterwards", async (years) => {
    const { a, b } = await pair({ now: () => Date.now() + years * YEAR }, {});
    const notes = folder({ "plan.md": "Fire on Monday" });
    const { id } = await a.memory.remember({ text: "a note", importance: 0.9 });
    await a.memory.ingest({ paths: [notes] });
    await a.memory.writePage({ page: "Pearl/secret", text: "canary zq9" });
    await settle(a, b);
    await b.memory.revise({ id, importance: 0.2 });
    await b.memory.ingest({ paths: [notes] });
    writeFileSync(join(notes, "plan.md"), "Fire on Friday");
    await b.memory.ingest({ paths: [notes] });
    await b.memory.forget({ id: (await b.memory.readPage({ page: "Pearl/secret" })).memory.id, purge: true });
    await settle(b, a);
    expect(await texts(a.memory, "fire zq9")).toEqual(["Fire on Friday"]);
    expect((await holdings(a.memory)).join()).toContain('"importance":0.2');
    expect(JSON.stringify(await b.memory.checkStore())).toMatch(/clock of .* is ahead/);
  });

  test.for(["Dropbox", "carried"])("the store's check fails when the data folder lies in %s", async (name) => {
    const root = folder({ "carried/.stfolder/x": "" });
    const memory = await storeAt(freshEnvironment({ HAIMA_HOME: join(root, name, "haima") })).open();
    const failed = (await memory.checkStore()).checks.filter(({ ok }) => !ok);
    expect(failed).toMatchObject([{ name: "data folder", detail: expect.stringContaining(join(root, name)) }]);
  });
});
