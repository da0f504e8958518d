import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { folder, git, repository, writeFiles } from "../../support/folders.ts";
import { ENGINES, LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { numbered, pageNames, snapshot, withNotes, withOcean } from "./support.ts";

describe.each(LEGS)("following a vault on $name", (leg) => {
  test("Ocean is laid out on first use, and holds no memories", async () => {
    const { memory, ocean } = await withOcean(leg);
    for (const name of ["Currents", "Pearl", "Chart", "Research", "Seabed", "Depth", "_schema.md", "_index.md"])
      expect(existsSync(join(ocean, name))).toBe(true);
    expect((await memory.status()).memories).toBe(0);
  });

  test("files as people save them are all searchable, and none is changed", async () => {
    const { memory } = await withOcean(leg);
    const notes = repository({
      "crlf.md": "---\r\nTags: one, two\r\n---\r\nwindows walrus\r\n",
      "bom.MD": "\uFEFF---\naliases: [Marked]\n---\nmarked marmot #inline/deep `#code`",
      "broken.md": "---\ntitle: a: b: [\ntags: [kept]\n---\nbroken badger",
      "comments.md": "---\n# why\ntags:\n  - three # inline\n---\ncommented camel",
      "big5.md": iconv.encode("這是一份用舊編碼儲存的會議記錄,內容是關於下個月的採購報價與折扣。", "big5"),
      "empty.md": "",
      ".obsidian/skip.md": "hidden heron",
      ".trash/skip.md": "hidden heron",
    });
    git(notes, "add", "-A");
    git(notes, "commit", "-m", "notes");
    const before = snapshot(notes);
    expect(await memory.attachVault({ path: notes, name: "Notes" })).toMatchObject({ read: 6, problems: [] });
    const tagsOf = async (query) => (await memory.search({ query })).results[0].tags;
    expect(await tagsOf("walrus")).toEqual(["one", "two"]);
    expect(await tagsOf("marmot")).toEqual(["inline", "inline/deep"]);
    expect(await tagsOf("badger")).toEqual(["kept"]);
    expect(await tagsOf("camel")).toEqual(["three"]);
    expect(await texts(memory, "报价")).toHaveLength(1);
    expect(await texts(memory, "heron")).toEqual([]);
    await memory.lintPages({ fix: true });
    expect(snapshot(notes)).toEqual(before);
    expect(git(notes, "status", "--porcelain")).toBe("");
  });

  test("a result names its file, its folder's project and its link into Obsidian", async () => {
    const files = {
      "Work/API/報價 單.md": "quoted quail",
      "Work/other.md": "other otter",
      "Diary/x.md": "secret seal",
    };
    const { memory, notes } = await withNotes(leg, files, {
      map: ["Work=office", "work/api/ = api"],
      exclude: ["Diary"],
    });
    const [result] = (await memory.search({ query: "quail" })).results;
    expect(result).toMatchObject({ kind: "page", project: "api", source: join(notes, "Work/API/報價 單.md") });
    expect(new URL(result.url).protocol).toBe("obsidian:");
    expect(new URL(result.url).searchParams.get("file")).toBe("Work/API/報價 單");
    expect(await texts(memory, "otter", { project: "office" })).toHaveLength(1);
    expect(await texts(memory, "seal")).toEqual([]);
    await memory.attachVault({ path: notes, map: ["Work=studio"] });
    expect(await texts(memory, "quail", { project: "studio" })).toHaveLength(1);
    expect(await texts(memory, "quail", { project: "api" })).toEqual([]);
  });

  test("saves, moves, cuts and deletions are followed at the next use", async () => {
    const { memory, notes } = await withNotes(leg, {
      "a/plan.md": `alpha\n\n${"filler ".repeat(300)}\n\nomega`,
      ...numbered(5),
    });
    const first = (await memory.get({ id: "plan" })).id;
    writeFileSync(join(notes, "a/plan.md.tmp"), "alpha only, and gamma");
    renameSync(join(notes, "a/plan.md.tmp"), join(notes, "a/plan.md"));
    expect(await texts(memory, "omega")).toEqual([]);
    expect(await texts(memory, "gamma")).toEqual(["alpha only, and gamma"]);
    writeFileSync(join(notes, "a/plan.md"), "alpha only, and delta");
    expect(await texts(memory, "delta")).toHaveLength(1);
    renameSync(join(notes, "a"), join(notes, "b"));
    expect((await memory.search({ query: "delta" })).results.map(({ source }) => source)).toEqual([
      join(notes, "b/plan.md"),
    ]);
    renameSync(join(notes, "b/plan.md"), join(notes, "b/scheme.md"));
    expect((await memory.readPage({ page: first })).name).toBe("Notes:b/scheme");
    writeFiles(notes, { "c/d/new.md": "newest newt" });
    expect(await texts(memory, "newt")).toHaveLength(1);
    rmSync(join(notes, "b"), { recursive: true });
    expect(await texts(memory, "alpha")).toEqual([]);
    expect((await memory.status()).memories).toBe(6);
  });

  test("one edit is followed without reading the rest", async () => {
    const { memory, notes } = await withNotes(leg, numbered(50));
    expect((await memory.syncVault({ vault: "Notes" })).vaults[0].read).toBe(0);
    writeFileSync(join(notes, "note7.md"), "edited eel");
    expect((await memory.syncVault({ vault: "Notes" })).vaults[0].read).toBe(1);
  });

  test("an unmounted vault or an unreadable file removes nothing", async () => {
    const { memory, notes } = await withNotes(leg, numbered(2));
    const away = join(folder(), "away");
    renameSync(notes, away);
    expect(await pageNames(memory)).toHaveLength(2);
    expect((await memory.vaults()).vaults[1].warnings.join()).toMatch(/missing or cannot be read/);
    renameSync(away, notes);
    writeFileSync(join(notes, "note0.md"), Buffer.alloc(11 * 2 ** 20, "x"));
    expect((await memory.syncVault({ vault: "Notes" })).vaults[0].problems).toMatchObject([{ path: "note0.md" }]);
    expect(await texts(memory, "word0")).toContain("body of note word0");
  });

  test("removing over a fifth waits for a yes, while a moved folder does not", async () => {
    const { memory, notes } = await withNotes(leg, { ...numbered(8, "old/a"), ...numbered(2) });
    renameSync(join(notes, "old"), join(notes, "new"));
    expect((await pageNames(memory)).filter((name) => name.startsWith("Notes:new/"))).toHaveLength(8);
    rmSync(join(notes, "new"), { recursive: true });
    expect(await pageNames(memory)).toHaveLength(10);
    expect((await memory.vaults()).vaults[1].warnings.join()).toMatch(/8 pages are missing/);
    expect((await memory.syncVault({ vault: "Notes", yes: true })).vaults[0]).toMatchObject({ removed: 8, held: 0 });
    expect(await pageNames(memory)).toHaveLength(2);
  });

  test("two vaults each have an index.md, and detaching one leaves the other", async () => {
    const { memory, notes } = await withNotes(leg, { "index.md": "same text" });
    await memory.attachVault({ path: folder({ "index.md": "same text" }), name: "Other" });
    expect(await memory.detachVault({ name: "Notes" })).toEqual({ removed: 1 });
    expect(await pageNames(memory)).toEqual(["Other:index"]);
    await memory.attachVault({ path: notes, name: "Notes" });
    expect((await memory.search({ query: "same" })).results).toMatchObject([{ copies: 1 }]);
  });

  test("wikilinks, aliases, headings and blocks resolve, and links in code do not", async () => {
    const { memory } = await withNotes(leg, {
      "銷售/報價.md": "---\naliases: [價目表]\n---\n# 報價\n\n總則 ^rule\n\n## 折扣\n\n九折\n\n## 運費\n\n免運\n",
      "a.md": "[[報價|價目]] [[報價#折扣]] ![[价目表#^rule]] [m](銷售/%E5%A0%B1%E5%83%B9.md) [[nowhere]] ![[logo.png]]",
      "b.md": "```\n[[報價]]\n```\nand `[[報價]]`",
      "c.md": "see [[價目表]]",
    });
    const page = "Notes:銷售/報價";
    expect((await memory.readPage({ page: "a" })).links).toMatchObject([
      { page, label: "價目" },
      { page, anchor: "折扣" },
      { page, anchor: "^rule", embed: true },
      { page },
      { page: null, target: "nowhere" },
    ]);
    expect((await memory.readPage({ page: "報價" })).backlinks).toEqual(["Notes:a", "Notes:c"]);
    expect((await memory.get({ id: "[[報價#折扣]]" })).text).toBe("## 折扣\n\n九折\n\n");
    expect((await memory.get({ id: "價目表#^rule" })).text).toBe("總則 ^rule");
    expect((await memory.get({ id: page })).text).toContain("免運");
  });

  test("an attached vault is read-only but for the folders that were opened", async () => {
    const files = { "Inbox/log.md": "\uFEFFfirst\r\nsecond\r\n", "kept.md": "mine" };
    const { memory, notes } = await withNotes(leg, files, { writable: ["Inbox"] });
    for (const page of ["kept", "Notes:new", "Notes:Inboxes/x"])
      await expect(memory.writePage({ page, text: "x" })).rejects.toMatchObject({ code: "FORBIDDEN" });
    await memory.writePage({ page: "log", text: "third" });
    expect(readFileSync(join(notes, "Inbox/log.md"), "utf8")).toMatch(
      /^\uFEFFfirst\r\nsecond\r\n\r\n<!-- .* -->\r\nthird\r\n$/,
    );
    await memory.undo();
    expect(readFileSync(join(notes, "Inbox/log.md"), "utf8")).toBe(files["Inbox/log.md"]);
    expect((await memory.writePage({ page: "Notes:Inbox/new", text: "x" })).source).toBe(join(notes, "Inbox/new.md"));
  });

  test("a symbolic link is neither read nor written through", async () => {
    const { memory, ocean } = await withOcean(leg);
    const outside = folder({ "far.md": "faraway ferret" });
    symlinkSync(outside, join(ocean, "Pearl/linked"));
    symlinkSync(join(outside, "far.md"), join(ocean, "Pearl/far.md"));
    expect(await texts(memory, "ferret")).toEqual([]);
    for (const page of ["Pearl/linked/far", "Pearl/linked/new", "Pearl/far"])
      await expect(memory.writePage({ page, text: "x" })).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect(Object.values(snapshot(outside))).toEqual(["faraway ferret"]);
  });

  test("the index page lists new pages until a person edits it", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/one", text: "x" });
    expect(read("_index.md")).toContain("[[Pearl/one|one]]");
    const edited = read("_index.md").replace("# Index", "# My index");
    writeFileSync(join(ocean, "_index.md"), edited);
    await memory.writePage({ page: "Pearl/two", text: "x" });
    expect(read("_index.md")).toBe(edited);
  });

  test("a person's note under Currents belongs to the project that its folder names", async () => {
    const { memory, ocean } = await withOcean(leg);
    await memory.remember({ text: "known", project: "github.com/north/api" });
    mkdirSync(join(ocean, "Currents/api/Billing"), { recursive: true });
    writeFileSync(join(ocean, "Currents/api/Billing/vat.md"), "vat vole");
    const [result] = (await memory.search({ query: "vole" })).results;
    expect(result).toMatchObject({ project: "github.com/north/api", topic: "billing" });
  });

  test("a lost Ocean is not written into, and can be restored from the index", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/one", text: "precious" });
    const text = read("Pearl/one.md");
    rmSync(ocean, { recursive: true });
    await expect(memory.writePage({ page: "Pearl/two", text: "x" })).rejects.toMatchObject({
      code: "STORE_UNAVAILABLE",
    });
    expect((await memory.syncVault({ restore: true })).vaults[0].restored).toBe(1);
    expect(read("Pearl/one.md")).toBe(text);
  });
});

test.each(ENGINES)("a running process learns of a vault that another attached or detached, on $name", async (leg) => {
  const { store, memory } = await withOcean(leg);
  const other = await store.open();
  const notes = folder({ "a.md": "first" });
  await other.attachVault({ path: notes, name: "Notes" });
  writeFileSync(join(notes, "a.md"), "second stoat");
  expect(await texts(memory, "stoat")).toHaveLength(1);
  await other.detachVault({ name: "Notes" });
  writeFileSync(join(notes, "a.md"), "third stoat");
  expect(await texts(memory, "stoat")).toEqual([]);
});
