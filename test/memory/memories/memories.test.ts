import { readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, git, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

describe.each(LEGS)("memories on $name", (leg) => {
  it("keeps text verbatim, and detects topic and category", async () => {
    const memory = await (await leg.create()).open({ agent: "Reviewer" });
    const text = "  我們決定週五不要部署\r\n";
    const stored = await memory.remember({ text, tags: ["Ops, 週報"], importance: 0.9 });
    expect(stored).toMatchObject({
      agent: "reviewer",
      topic: "deployment",
      category: "decision",
      tags: ["ops", "週報"],
      project: null,
    });
    expect((await memory.get({ id: stored.id })).text).toBe(text);
    expect((await memory.browse({ view: "topics" })).items).toMatchObject([{ name: "deployment", count: 1 }]);
  });

  it("stores a repeated request once", async () => {
    const memory = await (await leg.create()).open();
    const [first, second] = await Promise.all([1, 2].map(() => memory.remember({ text: "once" }, { requestId: "r1" })));
    expect(second.id).toBe(first.id);
    expect((await memory.status()).memories).toBe(1);
  });

  // A server that remembers the id refuses the write instead.
  it.skipIf(leg.name === "HTTP")("loses no write that reuses a request id", async () => {
    const memory = await (await leg.create()).open();
    for (const text of ["heron", "egret", "egret"]) {
      await memory.remember({ text }, { requestId: "r1" });
      await memory.writePage({ page: "Birds", text }, { requestId: "r1" });
      await memory.task({ title: text }, { requestId: "r1" });
    }
    expect((await memory.listMemories({ kind: "note" })).total).toBe(2);
    expect((await memory.readPage({ page: "Birds" })).text.match(/heron|egret/g)).toEqual(["heron", "egret"]);
    expect((await memory.task({})).tasks).toHaveLength(2);
  });

  it("shows a private memory to its author alone", async () => {
    const store = await leg.create();
    const [author, other] = [await store.open({ agent: "Ann" }), await store.open({ agent: "bob" })];
    const { id, conversation } = await author.remember({
      text: "salary plan",
      private: true,
      project: "hr",
      tags: ["pay"],
      chat: "secret",
    });
    expect(await texts(await store.open({ agent: "ann" }), "salary")).toEqual(["salary plan"]);
    expect(await texts(other, "salary")).toEqual([]);
    expect((await other.status()).memories).toBe(0);
    for (const view of ["projects", "tags", "chats", "recent", "speakers"])
      expect((await other.browse({ view })).items, view).toEqual([]);
    const attempts = [
      () => other.get({ id }),
      () => other.get({ id: conversation }),
      () => other.forget({ id: [id] }),
      () => other.remember({ text: "x", supersedes: [id] }),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  it("undoes a forget, a correction, an undo, and all of one agent's writes", async () => {
    const store = await leg.create();
    const [memory, rogue] = [await store.open(), await store.open({ agent: "rogue" })];
    const { id } = await memory.remember({ text: "port 7001" });
    await memory.forget({ id: [id] });
    expect(await texts(memory, "port")).toEqual([]);
    await memory.undo();
    await rogue.remember({ text: "port 7002", supersedes: [id] });
    await rogue.remember({ text: "port 7003" });
    expect((await memory.undo({ agent: "rogue", dry_run: true })).batches).toHaveLength(2);
    const { batch } = await memory.undo({ agent: "rogue" });
    expect(await texts(memory, "port")).toEqual(["port 7001"]);
    await memory.undo({ batch });
    expect((await texts(memory, "port")).sort()).toEqual(["port 7002", "port 7003"]);
  });

  it("forgets by filter only after a count, and refuses an empty or misspelt one", async () => {
    const memory = await (await leg.create()).open();
    for (const project of ["a", "a", "b"]) await memory.remember({ text: `note of ${project}`, project });
    for (const input of [
      {},
      { project: "", yes: true },
      { tags: [], yes: true },
      { context: "{}", yes: true },
      { projct: "a", yes: true },
    ]) {
      await expect(memory.forget(input)).rejects.toMatchObject({ code: "INVALID_INPUT" });
    }
    await expect(memory.forget({ project: "a" })).rejects.toMatchObject({
      code: "CONFIRMATION_NEEDED",
      message: expect.stringContaining("2"),
    });
    expect((await memory.forget({ project: "a", yes: true })).forgotten).toBe(2);
    expect(await texts(memory, "note")).toEqual(["note of b"]);
  });

  it("keeps a purged or forgotten message out when its transcript is mined again", async () => {
    const memory = await (await leg.create()).open();
    const lines = ["zq9canary77 here", "merely wrong", "fine"].map((content) => ({
      role: "user",
      content,
      timestamp: "2025-01-01",
    }));
    const root = folder({ "chat.jsonl": jsonLines(...lines) });
    await memory.ingest({ paths: [root] });
    const idOf = async (query) => (await memory.search({ query })).results[0].id;
    const id = await idOf("zq9canary77");
    const { batch } = await memory.forget({ id: [id], purge: true });
    await memory.forget({ id: [await idOf("wrong")] });
    expect(await memory.undo({ batch })).toMatchObject({ undone: 0, skipped: 1 });
    writeFiles(root, {
      "chat.jsonl": jsonLines(...lines, { role: "user", content: "more" }),
      "copy.jsonl": jsonLines(lines[0], lines[2]),
    });
    expect(await memory.ingest({ paths: [root] })).toMatchObject({ added: 2, reasons: { "forgotten earlier": 3 } });
    expect(await texts(memory, "zq9canary77 wrong")).toEqual([]);
    await expect(memory.get({ id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await memory.status()).toMatchObject({ health: "ok" });
  });

  it("gives a repository, its subfolder, a worktree and a link to it one project", async () => {
    const store = await leg.create();
    const north = repository({ "src/a.txt": "a" }, "git@example.com:North/api.git");
    git(north, "add", ".");
    git(north, "commit", "-m", "first");
    const elsewhere = folder();
    git(north, "worktree", "add", "-b", "fix", join(elsewhere, "tree"));
    symlinkSync(north, join(elsewhere, "link"));
    const south = repository({}, "https://user:hunter2@example.com/south/api");
    const stored = [];
    for (const directory of [
      north,
      join(north, "src"),
      join(elsewhere, "link"),
      join(elsewhere, "tree"),
      south,
      elsewhere,
    ]) {
      stored.push(await (await store.open({ directory })).remember({ text: "same words" }));
    }
    expect(stored.map(({ project }) => project)).toEqual([
      ...Array(4).fill("example.com/north/api"),
      "example.com/south/api",
      null,
    ]);
    const inSouth = await store.open({ directory: south });
    expect((await inSouth.get({ id: stored[3].id })).memory.context).toMatchObject({ branch: "fix" });
    const { results } = await inSouth.search({ query: "words" });
    expect(results[0].id).toBe(stored[4].id);
    expect(results.map(({ copies = 0 }) => copies).sort()).toEqual([0, 0, 3]);
    expect(await texts(inSouth, "words", { project: "api" })).toHaveLength(1);
    expect((await inSouth.search({ query: "words", project: "north/api" })).results).toMatchObject([{ copies: 3 }]);
  });

  it("rejoins a renamed folder's memories with one merge", async () => {
    const store = await leg.create();
    const parent = folder({ "old/a.txt": "a" });
    git(join(parent, "old"), "init");
    await (await store.open({ directory: join(parent, "old") })).remember({ text: "kept" });
    renameSync(join(parent, "old"), join(parent, "new"));
    const memory = await store.open({ directory: join(parent, "new") });
    await memory.mergeProject({ from: "old" });
    expect((await memory.search({ query: "kept", project: "new" })).results).toMatchObject([
      { project: join(parent, "new") },
    ]);
  });

  it("undoes a merge, after which the old name is a project again", async () => {
    const memory = await (await leg.create()).open();
    await memory.remember({ text: "kept", project: "old" });
    await memory.mergeProject({ from: "old", into: "new" });
    await memory.undo();
    expect((await memory.search({ query: "kept", project: "old" })).results).toMatchObject([{ project: "old" }]);
  });

  it("keeps a private page private when its text is replaced, and off another project's page of its name", async () => {
    const store = await leg.create();
    const [author, other] = [
      await store.open({ agent: "ann", project: "a" }),
      await store.open({ agent: "bob", project: "b" }),
    ];
    const { name } = await author.writePage({ page: "Plan", text: "first draft", mode: "create", private: true });
    await author.writePage({ page: name, text: "second draft", mode: "replace" });
    expect(await texts(author, "second")).toHaveLength(1);
    await other.writePage({ page: "Caching", text: "shared", type: "pearl" });
    await expect(
      author.writePage({ page: "Caching", text: "third draft", type: "pearl", private: true }),
    ).rejects.toMatchObject({ code: "CONFLICT" });
    await expect(
      author.writePage({ page: "How", text: "fourth draft", type: "skill", private: true }),
    ).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(await texts(other, "draft")).toEqual([]);
  });

  it("makes no open twin of an isolated project from its short name", async () => {
    const store = await leg.create();
    await (await store.open({ project: "example.com/north/hr" })).isolateProject();
    const outside = await store.open({ project: "own" });
    await expect(outside.remember({ text: "salaries", project: "hr" })).rejects.toMatchObject({
      code: "INVALID_INPUT",
    });
  });

  it("does not publish a private note by superseding it along with a shared one", async () => {
    const memory = await (await leg.create()).open();
    const supersedes = [
      (await memory.remember({ text: "a" })).id,
      (await memory.remember({ text: "b", private: true })).id,
    ];
    await expect(memory.remember({ text: "a and b", supersedes })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });

  it("recovers a note whose correction was forgotten, and retries an undo that was overtaken", async () => {
    const memory = await (await leg.create()).open();
    const first = await memory.remember({ text: "port 1111" });
    const second = await memory.remember({ text: "port 2222", supersedes: [first.id] });
    expect(await memory.undo({ batch: first.batch })).toMatchObject({ undone: 0, skipped: 1 });
    await memory.forget({ id: [second.id] });
    expect(await memory.revise({ id: first.id, recover: true })).toMatchObject({ state: "active" });
    expect(await memory.undo({ batch: first.batch })).toMatchObject({ undone: 1 });
  });

  it("hides an isolated project from the others, even by name or id", async () => {
    const store = await leg.create();
    const [inside, outside] = [await store.open({ project: "client" }), await store.open({ project: "own" })];
    const { id } = await inside.remember({ text: "under contract" });
    await inside.isolateProject();
    expect(await texts(inside, "contract")).toHaveLength(1);
    expect(await texts(outside, "contract")).toEqual([]);
    expect(await texts(outside, "contract", { project: "client" })).toEqual([]);
    await expect(outside.get({ id })).rejects.toMatchObject({ code: "NOT_FOUND" });
  });
});

it.each(ENGINES)("rebuilds the same index from the text on $name", async (engine) => {
  const memory = await (await engine.create()).open();
  for (let n = 0; n < 20; n++)
    await memory.remember({ text: `第${n}次部署 ${"retry ".repeat(n % 4)}`, speaker: "user", chat: `c${n % 3}` });
  const before = await memory.search({ query: "部署 retry", limit: 20, explain: true });
  expect(await memory.reindex()).toMatchObject({ passages: 20 });
  expect(await memory.search({ query: "部署 retry", limit: 20, explain: true })).toEqual(before);
});

it("leaves no byte of a purged memory or its earlier versions on disk", async () => {
  const store = await sqliteLeg.create();
  const [memory, bystander] = [await store.open(), await store.open()];
  const root = folder({ "a.md": `zq9canary77 first\n${"filler ".repeat(3_000)}` });
  await memory.ingest({ paths: [root], tags: ["zq9canary77"] });
  for (let n = 0; n < 30; n++) await memory.remember({ text: `other note ${n}` });
  await memory.ingest({ paths: [writeFiles(root, { "a.md": "# zq9canary77\nsecond" })] });
  const onDisk = () =>
    readdirSync(store.home).filter(
      (name) => name.startsWith("haima.db") && readFileSync(join(store.home, name)).includes("zq9canary77"),
    );
  expect(onDisk()).not.toEqual([]);
  const [{ id }] = (await bystander.search({ query: "zq9canary77" })).results;
  expect(await memory.forget({ id: [id], purge: true })).toMatchObject({ forgotten: 2 });
  expect(onDisk()).toEqual([]);
  expect(await texts(bystander, "zq9canary77", { history: true })).toEqual([]);
  expect(await texts(bystander, "note", { limit: 50 })).toHaveLength(30);
});
