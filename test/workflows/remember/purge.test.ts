import { appendFileSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { listBackups } from "../../../src/store/db/backup-file.ts";
import { versionOf } from "../../../src/store/db/migrate.ts";
import { SqliteDatabase } from "../../../src/store/db/sqlite/engine.ts";
import { saveSettings } from "../../../src/store/settings/save.ts";
import { NO_YARN, transcript, WITH_PNPM } from "../../knowledge/lessons/support.ts";
import { filesHolding, folder, writeFiles } from "../../support/folders.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { bytesOf, pagesOf, pair, settle } from "../sync/support.ts";

const SECRET = "zq9canary77";
const purge = (memory, id, more) => memory.forget({ id: [id], purge: true, ...more });
const exportOf = async (memory, scope) => (await memory.export({ path: join(folder(), "e.jsonl"), ...scope })).path;

async function opened(leg = sqliteLeg) {
  const store = await leg.create();
  return { store, memory: await store.open(), holders: (text = SECRET) => filesHolding(store.home, text) };
}

describe.each(ENGINES)("a purge on $name", (leg) => {
  it("cleans the backups folder, whose backups still restore", async () => {
    const { store, memory, holders } = await opened(leg);
    const kept = await memory.remember({ text: "the kiln fires at dawn" });
    const said = await memory.remember({
      text: `Always use ${SECRET} as the kiln's name.`,
      speaker: "user",
      chat: "c",
    });
    await memory.writePage({ page: "Rota", text: "Mei opens." });
    const page = await memory.writePage({ page: "Codes", text: `It is ${SECRET}.` });
    await memory.sleep({});
    const [inside, outside] = [await memory.backup(), await memory.backup({ path: folder() })];
    writeFiles(store.home, { "backups/haima-format-13.db.0a1b2c3d.partial": SECRET, "backups/damaged.db": "ruined" });

    await purge(memory, page.id);
    const { backups } = await purge(memory, said.id);
    expect(backups).toEqual([join(store.home, "backups", "damaged.db"), outside.path]);
    expect(holders()).toEqual([]);
    const fresh = await (await leg.create()).open();
    await fresh.restore({ path: inside.path });
    expect((await fresh.get({ id: kept.id })).text).toBe("the kiln fires at dawn");
    expect((await fresh.get({ id: "Rota" })).text).toContain("Mei opens.");
    expect(await fresh.status()).toMatchObject({ health: "ok" });
  });

  it("takes a project's facts, tasks, pages and name, also when it has no memory", async () => {
    const { memory, holders } = await opened(leg);
    const project = "zq9project";
    await memory.remember({ text: "elsewhere", project: "web" });
    await memory.recordFact({ subject: "Kiln", predicate: "called", object: SECRET, project });
    await memory.task({ title: `Rename ${SECRET}`, project });
    await memory.backup();
    await expect(memory.forget({ project, purge: true })).rejects.toThrow("and its 2 records");
    expect(await memory.forget({ project, purge: true, yes: true })).toMatchObject({ forgotten: 2 });
    expect([holders(), holders(project), (await memory.task({ project })).tasks]).toEqual([[], [], []]);

    await memory.remember({ text: `We decided to use ${SECRET} for orders.`, speaker: "user", chat: "c", project });
    await memory.writePage({ page: "Plan", text: SECRET, project });
    await memory.search({ query: "orders", project });
    await memory.ingest({ paths: [folder({ "log.jsonl": transcript(1, WITH_PNPM) })], project });
    await memory.sleep({});
    await memory.wakeUp({ project, conversation: "next" });
    await memory.recall({ command: NO_YARN.command, error: NO_YARN.output, project, conversation: "next" });
    await memory.isolateProject({ project });
    await memory.backup();
    await memory.forget({ project, purge: true, yes: true });
    expect([holders(), holders(project)]).toEqual([[], []]);
    expect((await memory.names({ of: "project" })).names).toEqual([{ name: "web" }]);
    await memory.remember({ text: "begun again", project });
    expect((await memory.names({ of: "project", text: project })).names).toEqual([{ name: project, isolated: true }]);
  });

  it("of a project reaches the counts that another process has yet to save", async () => {
    const { store, memory, holders } = await opened(leg);
    await memory.remember({ text: "the kiln is cold", project: SECRET });
    const other = await store.open({ project: SECRET });
    await other.wakeUp({ conversation: "c" });
    await memory.forget({ project: SECRET, purge: true, yes: true });
    await other.close();
    expect(holders()).toEqual([]);
  });

  it("of a commit or a to-do takes it from the recap too, also when the conversation is read again", async () => {
    const { memory, holders } = await opened(leg);
    const turns = [
      { todos: [`Call ${SECRET}`, "Sweep the floor"] },
      { command: `git commit -m "Hide ${SECRET}"`, output: `[main abc1234] Hide ${SECRET}` },
    ];
    const root = folder();
    const mine = (...more) => {
      writeFiles(root, { "log.jsonl": transcript(1, more) });
      return memory.ingest({ paths: [root], project: "shop" });
    };
    await mine(turns[0]);
    await mine(...turns);
    await memory.backup();
    for (const { id } of (await memory.search({ query: SECRET })).results) await purge(memory, id);
    expect(holders()).toEqual([]);
    await mine(...turns, "Half done.", turns[0]);
    const { text } = await memory.wakeUp({ project: "shop" });
    expect([holders(), text.includes(SECRET), text.includes("Sweep the floor")]).toEqual([[], false, true]);
  });

  it("travels only in exports of its own scope, and an import asks before it erases", async () => {
    const [{ memory }, { memory: other }] = [await opened(leg), await opened(leg)];
    const { id } = await memory.remember({ text: SECRET, project: "api" });
    await other.import({ path: await exportOf(memory) });
    await purge(memory, id);
    await memory.remember({ text: "a late arrival", project: "api" });
    for (const scope of [{ project: "web" }, { agent: "builder" }])
      expect(readFileSync(await exportOf(memory, scope), "utf8")).not.toContain("tombstone");
    const path = await exportOf(memory, { project: "api" });
    await expect(other.import({ path })).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
    const records = readFileSync(path, "utf8").trim().split("\n").slice(1, -1).map(JSON.parse);
    await expect(other.importRecords({ records })).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
    expect([await texts(other, SECRET), await texts(other, "arrival")]).toEqual([[SECRET], []]);
    expect(await other.import({ path, yes: true })).toMatchObject({ purged: 1 });
  });
});

it.each(["0.1.0", "0.2.0"])("a purge cleans the backup taken before the upgrade from %s", async (version) => {
  const release = join(import.meta.dirname, "../../fixtures/releases", version);
  const store = await sqliteLeg.create();
  writeFiles(store.home, { "haima.db": gunzipSync(readFileSync(join(release, "haima.db.gz"))) });
  cpSync(join(release, "Ocean"), join(store.home, "Ocean"), { recursive: true });
  const memory = await store.open();
  const [{ memory: doomed, text }] = (await memory.browse({ view: "forgotten" })).items;
  const [path] = listBackups(store.home);
  expect(readFileSync(path).includes(text)).toBe(true);
  expect((await purge(memory, doomed.id)).backups).toEqual([]);
  expect(filesHolding(store.home, text)).toEqual([]);
  if (version === "0.2.0") expect(await versionOf(SqliteDatabase.openToRead(path))).toBe(13);
  const { memories } = await memory.status();
  await memory.restore({ path, yes: true });
  expect(await memory.status()).toMatchObject({ memories, health: "ok" });
  expect((await memory.get({ id: "發版流程" })).text).toContain("週二發版");
});

it("a purge spares an original that is current again", async () => {
  const { memory } = await opened();
  const { id } = await memory.remember({ text: "port 7001" });
  const fix = await memory.remember({ text: `port ${SECRET}`, supersedes: [id] });
  await memory.undo({});
  expect(await purge(memory, fix.id)).toMatchObject({ forgotten: 1, corrections: [id] });
  expect(await texts(memory, "port")).toEqual(["port 7001"]);
});

it.each([true, false])(
  "--corrections reaches an offline replica's, and its backups (sent first: %s)",
  async (isSent) => {
    const { path, a, b } = await pair();
    const { id } = await a.memory.remember({ text: `code ${SECRET}` });
    await settle(a, b);
    const fix = await b.memory.remember({ text: `code ${SECRET}, floor 2`, supersedes: [id] });
    await b.memory.remember({ text: `code ${SECRET}, floor 3`, supersedes: [fix.id] });
    await b.memory.backup();
    if (isSent) await b.sync();
    expect((await purge(a.memory, id, { corrections: true })).copies).toEqual([
      { path, what: "sync folder", command: "haima sync" },
    ]);
    await settle(a, b);
    for (const root of [a.store.home, b.store.home, path]) expect(filesHolding(root, SECRET)).toEqual([]);
  },
);

it.each([true, false])("a page's conflict copy goes with it (made before the purge: %s)", async (isMade) => {
  const { path, a, b } = await pair();
  await a.memory.writePage({ page: "Log", text: SECRET });
  await settle(a, b);
  for (const [{ memory }, text] of [
    [a, "from A"],
    [b, "from B"],
  ])
    await memory.writePage({ page: "Log", text, mode: "append" });
  await a.sync();
  await b.sync();
  expect(Object.keys(await pagesOf(b.memory))).toHaveLength(2);
  if (isMade) await a.sync();
  await purge(a.memory, (await a.memory.get({ id: "Log" })).id);
  await settle(a, b);
  for (const root of [a.store.home, b.store.home, path]) expect(filesHolding(root, SECRET)).toEqual([]);
});

it("a purged file's next version stays out until the user names the file", async () => {
  const { memory, holders } = await opened();
  const root = folder({ "a.md": `The code is ${SECRET}` });
  const file = join(root, "a.md");
  await memory.ingest({ paths: [root] });
  expect((await purge(memory, (await memory.listMemories({})).memories[0].id)).files).toEqual([file]);
  appendFileSync(file, ".");
  for (const more of [{}, { private: true }])
    expect(await memory.ingest({ paths: [root], ...more })).toMatchObject({
      added: 0,
      warnings: [expect.stringContaining(`haima mine ${file}`)],
    });
  expect(holders()).toEqual([]);
  expect(await memory.ingest({ paths: [file] })).toMatchObject({ added: 1 });
  writeFiles(root, { "a.md": "Something else altogether" });
  expect(await memory.ingest({ paths: [root] })).toMatchObject({ added: 1 });
});

it("so does that of an attached vault's page", async () => {
  const { memory, holders } = await opened();
  const root = folder({ "Codes.md": `The code is ${SECRET}` });
  await memory.attachVault({ path: root });
  expect((await purge(memory, (await memory.get({ id: "Codes" })).id)).files).toEqual([join(root, "Codes.md")]);
  appendFileSync(join(root, "Codes.md"), ".");
  await memory.syncVault({});
  expect([await texts(memory, SECRET), holders()]).toEqual([[], []]);
});

it("a purge names an echo, an export and a folder that is no longer synced", async () => {
  const { path, a } = await pair();
  const turn = (speaker, text) => a.memory.remember({ speaker, text, chat: "c" });
  const { id } = await turn("user", `My locker is ${SECRET}, please keep that in mind for the weekend.`);
  const echo = await turn("assistant", `Noted: ${SECRET}.`);
  await turn("user", "What is for lunch?");
  await a.sync();
  await a.memory.stopSync({ folder: path });
  const exported = await exportOf(a.memory);
  expect(await purge(a.memory, id)).toMatchObject({
    echoes: [echo.id],
    copies: [
      { path, what: "sync folder", command: `haima sync ${path} --plain && haima unsync ${path}` },
      { path: exported, what: "export" },
    ],
  });
  await purge(a.memory, echo.id);
  await a.sync();
  expect(bytesOf(path)).not.toContain(SECRET);
});

it("a purge names the files of sonar lines and of a library that were written out", async () => {
  const { memory } = await opened();
  const project = "kiln";
  const { id } = await memory.remember({
    text: `Always use ${SECRET} for glazes.`,
    speaker: "user",
    chat: "c",
    project,
  });
  await memory.sleep();
  const out = folder();
  await memory.sonar({ out });
  await memory.libraryExport({ folder: out, project });
  const { copies } = await purge(memory, id);
  expect(filesHolding(out, SECRET).length).toBeGreaterThan(1);
  expect(copies.map(({ path }) => path)).toEqual(
    expect.arrayContaining(filesHolding(out, SECRET).map((name) => join(out, name))),
  );
});

it("a page's former name goes with it", async () => {
  const { memory, holders } = await opened();
  await memory.writePage({ page: SECRET, text: "A plan." });
  await purge(memory, (await memory.movePage({ page: SECRET, to: "Plan" })).id);
  expect(holders()).toEqual([]);
});

it("what destroys takes only a project's exact name", async () => {
  const { memory } = await opened();
  await memory.remember({ text: "stays", project: "acme/carol" });
  await memory.remember({ text: "moved", project: "old" });
  await memory.mergeProject({ from: "old", into: "acme/carol" });
  for (const project of ["carol", "old"])
    for (const more of [{ purge: true }, {}, { topic: "general" }])
      await expect(memory.forget({ project, yes: true, ...more })).rejects.toMatchObject({
        next: expect.stringContaining("acme/carol"),
      });
  expect(await memory.remember({ text: "her own", project: "carol" })).toMatchObject({ project: "carol" });
  await memory.forget({ project: "Carol", purge: true, yes: true });
  expect((await memory.status()).memories).toBe(2);
});

it("a short name reaches its repository's project from outside it", async () => {
  const { memory } = await opened();
  await memory.remember({ text: "first", project: "github.com/north/api" });
  expect(await memory.remember({ text: "second", project: "api" })).toMatchObject({ project: "github.com/north/api" });
  await memory.remember({ text: "third", project: "/code/api" });
  await expect(memory.remember({ text: "fourth", project: "api" })).rejects.toThrow("may be");
});

it("a backup brings its pauses and exclusions to a new machine", async () => {
  const [old, fresh] = [await opened(), await opened()];
  const pause = "2026-03-01T10:00:00Z/2026-03-01T11:00:00Z";
  await saveSettings(old.store.home, { "capture.pauses": [pause], "capture.exclude": ["diary"] });
  await saveSettings(fresh.store.home, { "capture.exclude": ["taxes"] });
  await fresh.memory.restore({ path: (await old.memory.backup()).path });
  expect(existsSync(join(fresh.store.home, "capture.json"))).toBe(false);
  const line = (timestamp, content) =>
    JSON.stringify({
      type: "user",
      uuid: content,
      sessionId: "s",
      cwd: "/work/kiln",
      timestamp,
      message: { role: "user", content },
    });
  const log = [
    line("2026-03-01T10:30:00Z", `paused ${SECRET}`),
    line("2026-03-01T12:00:00Z", "heard afterwards"),
    "",
  ].join("\n");
  await fresh.memory.ingest({ paths: [folder({ "s.jsonl": log })] });
  expect([await texts(fresh.memory, "afterwards"), fresh.holders()]).toEqual([["heard afterwards"], []]);
  expect(readFileSync(join(fresh.store.home, "config.yaml"), "utf8")).toMatch(/diary\s+- taxes/);
});
