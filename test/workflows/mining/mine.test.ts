import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, git, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

describe.each(LEGS)("mine on $name", (leg) => {
  const empty = async () => (await leg.create()).open();

  it("keeps files with awkward names apart, and fetches each by the id that search gives", async () => {
    const memory = await empty();
    const names = ["採購.md", "報價.md", "🦀.md", "a b.md", "a_b.md"];
    await memory.ingest({ paths: [folder(Object.fromEntries(names.map((name, at) => [name, `週五不要部署 ${at}`])))] });
    const { results } = await memory.search({ query: "部署" });
    expect(results.map(({ source }) => basename(source)).sort()).toEqual(names.sort());
    for (const { id, text } of results) expect((await memory.get({ id })).text).toBe(text);
  });

  it("takes the NFC and NFD spellings of a path as one document", async () => {
    const memory = await empty();
    const root = folder({ ["café 한글.md".normalize("NFD")]: "menu" });
    await memory.ingest({ paths: [root] });
    renameSync(join(root, "café 한글.md".normalize("NFD")), join(root, "café 한글.md"));
    expect(await memory.ingest({ paths: [root], prune: true })).toMatchObject({ added: 0, unchanged: 1, pruned: 0 });
  });

  it("indexes a long file to its last sentence, with the heading and table header of each passage", async () => {
    const memory = await empty();
    const rows = Array.from({ length: 80 }, (_, n) => `| 品項${n} | ${n}元 |\n`).join("");
    const text = `# 手冊\n\n${"沒有空白的長句子".repeat(25_000)}\n\n## 價目\n\n| 名稱 | 單價 |\n|---|---|\n${rows}| 龍井 | 九百元 |\n`;
    await memory.ingest({ paths: [folder({ "long.md": text })] });
    expect((await memory.search({ query: "龍井" })).results).toMatchObject([
      { heading: "手冊 > 價目 > | 名稱 | 單價 |" },
    ]);
  });

  it("adds only what changed, supersedes edits, and returns to an earlier version", async () => {
    const memory = await empty();
    const root = folder({ "a.md": "port 7001", "b.md": "other" });
    const mine = (files, options = {}) => memory.ingest({ paths: [writeFiles(root, files)], ...options });
    expect(await mine({}, { dry_run: true })).toMatchObject({ added: 2, batch: null });
    expect((await memory.status()).memories).toBe(0);
    expect(await mine({})).toMatchObject({ added: 2 });
    expect(await mine({})).toMatchObject({ added: 0, unchanged: 2, files: { read: 0, unchanged: 2 } });
    expect(await mine({ "a.md": "port 7002" })).toMatchObject({ added: 1, superseded: 1, unchanged: 1 });
    expect(await texts(memory, "port")).toEqual(["port 7002"]);
    expect(await mine({ "a.md": "port 7001" }, { dry_run: true })).toMatchObject({ added: 1, superseded: 1 });
    expect(await mine({})).toMatchObject({ added: 1, superseded: 1 });
    expect(await texts(memory, "port")).toEqual(["port 7001"]);
    await mine({}, { project: "moved" });
    expect((await memory.browse()).items).toMatchObject([{ name: "moved", count: 2 }]);
  });

  it("gives an edited file's new version the project and pin of the last, and withdraws an emptied one", async () => {
    const memory = await empty();
    const root = folder({ "rule.md": "rule one" });
    await memory.ingest({ paths: [root], project: "client" });
    await memory.revise({ id: (await memory.search({ query: "rule" })).results[0].id, pinned: true });
    await memory.ingest({ paths: [writeFiles(root, { "rule.md": "rule two" })] });
    expect((await memory.search({ query: "rule" })).results).toMatchObject([
      { text: "rule two", project: "client", pinned: true },
    ]);
    await memory.ingest({ paths: [writeFiles(root, { "rule.md": "" })] });
    expect(await texts(memory, "rule")).toEqual([]);
  });

  it("recovers a forgotten version as history when its file has moved on", async () => {
    const memory = await empty();
    const root = folder({ "a.md": "port 7001" });
    await memory.ingest({ paths: [root] });
    const [{ id }] = (await memory.search({ query: "port" })).results;
    await memory.forget({ id: [id] });
    await memory.ingest({ paths: [writeFiles(root, { "a.md": "port 7002" })] });
    expect(await memory.revise({ id, recover: true })).toMatchObject({ state: "superseded" });
    expect(await texts(memory, "port")).toEqual(["port 7002"]);
  });

  it("undoes a run, and mines it again afterwards", async () => {
    const memory = await empty();
    const paths = [folder({ "a.md": "one", "b.md": "two" })];
    await memory.undo({ batch: (await memory.ingest({ paths })).batch });
    expect((await memory.status()).memories).toBe(0);
    expect(await memory.ingest({ paths })).toMatchObject({ added: 2 });
  });

  it("keeps a missing file until pruned, and asks before pruning many", async () => {
    const memory = await empty();
    const root = folder(Object.fromEntries([..."abcdef"].map((name) => [`${name}/index.md`, `page ${name}`])));
    await memory.ingest({ paths: [root] });
    rmSync(join(root, "a"), { recursive: true });
    await memory.ingest({ paths: [root] });
    expect((await memory.status()).memories).toBe(6);
    expect(await memory.ingest({ paths: [root], prune: true })).toMatchObject({ pruned: 1 });
    for (const name of "bcd") rmSync(join(root, name), { recursive: true });
    await expect(memory.ingest({ paths: [root], prune: true })).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
    await memory.ingest({ paths: [root], prune: true, yes: true });
    expect((await texts(memory, "page")).sort()).toEqual(["page e", "page f"]);
  });

  it("stores each message once as a conversation grows, repeats and all, with its own time", async () => {
    const memory = await empty();
    const ok = { role: "小美", content: "好", timestamp: "2023-04-05T06:07:08Z" };
    const root = folder({ "chat.jsonl": jsonLines(ok, ok) });
    await memory.ingest({ paths: [root] });
    writeFiles(root, { "chat.jsonl": jsonLines(ok, ok, { role: "user", content: "再見" }) });
    expect(await memory.ingest({ paths: [root] })).toMatchObject({ added: 1, unchanged: 2 });
    expect((await memory.search({ query: "好", speaker: "小美" })).results).toMatchObject([
      { time: ok.timestamp },
      { time: ok.timestamp },
    ]);
  });

  it("takes a transcript's project from its recorded directory", async () => {
    const memory = await empty();
    const code = folder();
    const log = (name, id) => {
      mkdirSync(join(code, name));
      git(join(code, name), "init");
      const message = { role: "user", content: `關於${name}的筆記` };
      return jsonLines({
        type: "user",
        uuid: id,
        parentUuid: null,
        sessionId: id,
        timestamp: "2026-01-05T03:04:05Z",
        cwd: join(code, name),
        message,
      });
    };
    await memory.ingest({
      paths: [folder({ "-code---/a.jsonl": log("茶行", "a"), "-code---/b.jsonl": log("書店", "b") })],
    });
    expect((await memory.browse()).items.map(({ name }) => name).sort()).toEqual([
      join(code, "書店"),
      join(code, "茶行"),
    ]);
  });

  it("skips secrets, ignored files and links, and says why", async () => {
    const memory = await empty();
    const hidden = ["src/.env", "src/dist/out.js", "src/deep/a.log", "src/node_modules/x/i.js", "src/id_rsa"];
    const root = repository({
      ...Object.fromEntries(hidden.map((name) => [name, "hidden"])),
      ".gitignore": "dist/\n*.log\n",
      "src/deep/.gitignore": "!keep.log\n",
      "src/deep/keep.log": "visible",
      "src/logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 1, 2, 3]),
    });
    symlinkSync(folder({ "outside.md": "hidden" }), join(root, "src/out"));
    const { reasons, added } = await memory.ingest({ paths: [join(root, "src")] });
    expect(reasons).toEqual({
      "file of secrets": 2,
      "ignored by .gitignore": 2,
      "hidden or tool folder": 1,
      "symbolic link": 1,
      "unknown format": 1,
    });
    expect(added).toBe(1);
    expect((await memory.search({ query: "visible hidden" })).results).toMatchObject([
      { text: "visible", project: root },
    ]);
  });

  it("reports a bad file and goes on, but fails when that is all it was given", async () => {
    const memory = await empty();
    const root = folder({ "bad.pdf": "%PDF-1.4 nothing more", "good.md": "fine" });
    expect(await memory.ingest({ paths: [root] })).toMatchObject({ added: 1, errors: [{ code: "FILE_CORRUPT" }] });
    await expect(memory.ingest({ paths: [join(root, "bad.pdf")] })).rejects.toMatchObject({ code: "FILE_CORRUPT" });
    await expect(memory.ingest({ paths: [join(root, "none")] })).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
  });
});
