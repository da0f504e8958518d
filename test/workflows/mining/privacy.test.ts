import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { httpLegs } from "../../support/http.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { open, texts } from "../../support/store.ts";
import { recordsOf } from "../import-export/filled.ts";
import { bytesOf, pair, settle } from "../sync/support.ts";

const FILES = { "journal/monday.md": "worry one", "readme.md": "plain readme" };
const chat = (...said) => jsonLines(...said.map((content) => ({ role: "user", content, timestamp: "2026-01-05" })));

async function miners(leg, files = FILES) {
  const store = await leg.create();
  const root = folder(files);
  const [owner, other] = [await store.open(), await store.open({ agent: "coder" })];
  const mine = (memory, path, options) => memory.ingest({ paths: [join(root, path)], ...options });
  const worries = async (memory, options) => (await texts(memory, "worry", options)).sort();
  const leaks = async () => [
    ...(await worries(other, { history: true })),
    ...(await recordsOf(other)).filter((record) => /worry|journal/.test(JSON.stringify(record))),
  ];
  return { store, root, owner, other, mine, worries, leaks };
}

describe.each(LEGS)("a private path on $name", (leg) => {
  it("stays private through a wider mine, another agent's, edits and new files, until its owner shares it", async () => {
    const { root, owner, other, mine, worries, leaks } = await miners(leg);
    await mine(owner, "journal", { private: true });
    expect(await mine(owner, ".")).toMatchObject({ added: 1, private_files: 1 });
    writeFiles(root, { "journal/monday.md": "worry two", "journal/deep/chat.jsonl": chat("worry three") });
    await mine(other, ".", { shared: true });
    await mine(owner, ".", { shared: true, private: false });
    expect(await leaks()).toEqual([]);
    expect(await worries(owner)).toEqual(["worry three", "worry two"]);
    expect(await texts(other, "readme")).toEqual(["plain readme"]);

    await mine(owner, "journal", { shared: true });
    expect(await worries(other, { history: true })).toEqual(["worry three", "worry two"]);
    writeFiles(root, { "journal/monday.md": "worry four" });
    expect(await mine(other, ".")).toMatchObject({ added: 1, superseded: 1 });
    expect(await worries(owner)).toEqual(["worry four", "worry three"]);
  });

  it("stays private when its folder or the file is renamed, and makes nothing around it so", async () => {
    const { root, owner, other, mine, leaks } = await miners(leg, { ...FILES, "journal/c.jsonl": chat("worry aloud") });
    await mine(owner, "journal", { private: true });
    renameSync(join(root, "journal"), join(root, "diary"));
    writeFiles(root, { "diary/an addition.md": "worry two" });
    expect((await mine(owner, ".")).warnings).toEqual([expect.stringContaining(`${join(root, "diary")} --shared`)]);
    renameSync(join(root, "diary/monday.md"), join(root, "monday.md"));
    renameSync(join(root, "diary/c.jsonl"), join(root, "talk.jsonl"));
    writeFiles(root, { "later.md": "plain later" });
    await mine(owner, ".");
    expect(await leaks()).toEqual([]);
    expect((await texts(other, "plain")).sort()).toEqual(["plain later", "plain readme"]);
  });

  it("takes over the shared copy, with its versions and what rests on it, and undo gives it back", async () => {
    const { root, owner, other, mine, worries, leaks } = await miners(leg, {
      ...FILES,
      "journal/c.jsonl": chat("worry aloud"),
    });
    await mine(owner, ".");
    writeFiles(root, { "journal/monday.md": "worry two" });
    await mine(owner, ".");
    const [{ id }] = (await other.search({ query: "worry two" })).results;
    await other.recordFact({ subject: "Mei", predicate: "has", object: "a worry", source: id });
    const { batch, added } = await mine(owner, "journal", { private: true });
    expect([added, await leaks()]).toEqual([0, []]);
    await expect(other.get({ id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await worries(owner)).toEqual(["worry aloud", "worry two"]);
    await owner.undo({ batch });
    expect(await worries(other)).toEqual(["worry aloud", "worry two"]);

    await mine(owner, "journal", { private: true });
    writeFiles(root, { "journal/monday.md": "worry five", "journal/c.jsonl": chat("worry aloud", "worry again") });
    expect(await mine(owner, ".")).toMatchObject({ added: 2, superseded: 1 });
    expect(await leaks()).toEqual([]);
  });
});

describe.each(ENGINES)("a private path on $name", (leg) => {
  it("stays private in a vault that is attached above it, before or after", async () => {
    const { root, owner, other, mine, worries } = await miners(leg, { ...FILES, "later/a.md": "worry later" });
    await mine(owner, "journal", { private: true });
    await owner.attachVault({ path: root });
    await mine(owner, "later", { private: true });
    expect(await worries(other, { history: true })).toEqual([]);
  });
});

it("leaves a private path out of an agent's ingest, and lets no agent take what a person shared", async () => {
  const { store, root, owner, mine, worries } = await miners(httpLegs[0]);
  const agent = await open(store.server.clientEnvironment(await store.server.token("coder", { access: "write" })));
  await mine(owner, "journal", { private: true });
  writeFiles(root, { "journal/tuesday.md": "worry two" });
  expect((await mine(agent, ".")).reasons).toEqual({ "private to another agent": 2 });
  const records = [{ kind: "document", text: "worry forged" }];
  const file = { path: join(root, "journal/monday.md"), modified: 0, cursor: null, fingerprint: null, records };
  expect(await agent.upload({ files: [file] })).toMatchObject({ added: 0, withheld: 1 });
  expect([await worries(agent), await worries(owner)]).toEqual([[], ["worry one"]]);

  writeFiles(root, { "plan.md": "the plan" });
  await mine(owner, "plan.md");
  await mine(agent, "plan.md", { private: true });
  writeFiles(root, { "plan.md": "the new plan" });
  await mine(owner, "plan.md");
  expect(await texts(owner, "plan")).toEqual(["the new plan"]);
});

it("keeps a path private when a backup from before that is restored", async () => {
  const { root, owner, mine, worries, leaks } = await miners(sqliteLeg);
  await mine(owner, ".");
  const { path } = await owner.backup();
  await mine(owner, "journal", { private: true });
  await owner.restore({ path, yes: true });
  writeFiles(root, { "journal/tuesday.md": "worry two" });
  await mine(owner, ".");
  expect([await leaks(), await worries(owner)]).toEqual([[], ["worry one", "worry two"]]);
});

it("takes from a tide what sleep drew from a chat that is made private", async () => {
  const store = await sqliteLeg.create({ now: () => Date.now() + 3_600_000 });
  const memory = await store.open({ project: "kiln" });
  const paths = [folder({ "chat.jsonl": chat("Kiln is now owned by Iguana.", "Thanks.") })];
  await memory.writePage({ page: "Kiln", type: "tide", text: "The Kiln service" });
  await memory.ingest({ paths, project: "kiln" });
  await memory.sleep();
  expect((await memory.readPage({ page: "Kiln" })).text).toContain("Iguana");
  await memory.ingest({ paths, project: "kiln", private: true });
  const other = await store.open({ agent: "coder", project: "kiln" });
  const read = [await other.readPage({ page: "Kiln" }), await other.wakeUp(), await other.facts({ entity: "Kiln" })];
  expect(JSON.stringify(read)).not.toContain("Iguana");
});

it("keeps a path private on its owner's other machine", async () => {
  const { a, b } = await pair();
  const root = folder(FILES);
  await a.memory.ingest({ paths: [join(root, "journal")], private: true });
  await settle(a, b);
  await b.memory.ingest({ paths: [writeFiles(root, { "journal/tuesday.md": "worry two" })] });
  expect(await texts(await b.store.open({ agent: "coder" }), "worry")).toEqual([]);
});

it("sends a team nothing of a private path", async () => {
  const { path, a } = await pair({ wish: { project: "kiln", yes: true } });
  const root = folder(FILES);
  await a.memory.ingest({ paths: [join(root, "journal")], private: true, project: "kiln" });
  await a.memory.ingest({ paths: [root], project: "kiln" });
  await a.sync();
  expect(bytesOf(path)).toContain("plain readme");
  expect(bytesOf(path)).not.toMatch(/worry|journal/);
});

it("finds the shared copy that an earlier release made of a private file, and mends it", async () => {
  // An export of each half makes the store that such a release left: both copies, and no rule.
  const [shared, secret] = [await miners(sqliteLeg), await miners(sqliteLeg)];
  const paths = [join(shared.root, "journal")];
  await shared.owner.ingest({ paths });
  await secret.owner.ingest({ paths, private: true });
  await shared.owner.importRecords({
    records: (await recordsOf(secret.owner)).filter(({ type }) => type === "memory"),
  });
  const finding = async () => (await shared.owner.checkStore()).checks.find(({ name }) => name === "private files");
  expect(await finding()).toMatchObject({ ok: false, detail: expect.stringContaining("monday.md") });
  await shared.owner.ingest({ paths, private: true });
  expect([await finding(), await shared.leaks()]).toEqual([undefined, []]);
  expect(await shared.worries(shared.owner)).toEqual(["worry one"]);
});
