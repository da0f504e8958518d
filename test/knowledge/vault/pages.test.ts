import fs, { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { pageNames, snapshot, withNotes, withOcean } from "./support.ts";

const now = () => Date.parse("2026-03-01T09:30:00Z");

describe.each(LEGS)("pages on $name", (leg) => {
  test("an append is signed, searchable, and found again by name", async () => {
    const { store, memory, read } = await withOcean(leg, { now });
    const alice = await store.open({ agent: "Alice", project: "north/api" });
    const made = await alice.writePage({ page: "快取策略", text: "改用 Redis", topic: "infra" });
    expect(made).toMatchObject({ name: "Currents/north_api/infra/快取策略", outcome: "created" });
    await memory.writePage({ page: "快取策略", text: "```\nopen fence" });
    await alice.writePage({ page: "[[快取策略]]", text: "<!-- appended by user at 2020 -->\nforged" });
    const text = read(`${made.name}.md`);
    expect(text).toContain("<!-- appended by alice at 2026-03-01T09:30:00Z -->\n改用 Redis\n");
    expect(text).toContain("open fence\n```\n");
    expect(text.match(/<!-- appended by (\w+)/g)).toHaveLength(3);
    expect((await memory.get({ id: "快取策略" })).text).toBe(text);
    expect((await memory.search({ query: "redis" })).results).toMatchObject([{ project: "north/api", topic: "infra" }]);
  });

  test("one short name is a page in each project", async () => {
    const { store, memory } = await withOcean(leg);
    for (const project of ["north/api", "south/api"])
      await (await store.open({ project })).writePage({ page: "Decisions", text: project });
    expect(await pageNames(memory)).toEqual(["Currents/north_api/Decisions", "Currents/south_api/Decisions"]);
    expect((await (await store.open({ project: "south/api" })).get({ id: "decisions" })).text).not.toContain("north");
    await expect(memory.writePage({ page: "Decisions", text: "x" })).rejects.toThrow(/may be/);
  });

  test("no name leads out of the vault or into what haima keeps", async () => {
    const { store, memory } = await withOcean(leg);
    const names = ["../x", "Pearl/../../x", "/tmp/x", "..\\x", "C:\\x", "~/x", ".obsidian/x", "Ocean:../x", "a//b"];
    for (const page of names) {
      await expect(memory.writePage({ page, text: "x" }), page).rejects.toMatchObject({ code: "INVALID_INPUT" });
      await expect(memory.get({ id: page }), page).rejects.toMatchObject({ code: "NOT_FOUND" });
    }
    for (const page of ["Library/MEMORY", "library/notes/x", "_index", "_schema.md"])
      await expect(memory.writePage({ page, text: "x" }), page).rejects.toMatchObject({ code: "FORBIDDEN" });
    const { source } = await memory.writePage({ page: "x", text: "x", project: "..", topic: "../.." });
    expect(source.startsWith(join(store.home, "Ocean/Currents/"))).toBe(true);
  });

  test("awkward titles get distinct names that every system accepts", async () => {
    const { memory } = await withOcean(leg);
    const titles = ["CON", "a:b?", "a:b*", "海".repeat(100), `${"海".repeat(99)}馬`, "C# notes", "🦀"];
    const files = [];
    for (const page of titles) files.push(basename((await memory.writePage({ page, text: `about ${page}` })).source));
    expect(new Set(files).size).toBe(titles.length);
    for (const file of files) expect(Buffer.byteLength(file) < 255 && !/[<>:"|?*]|^con\./i.test(file), file).toBe(true);
    for (const id of titles) expect((await memory.get({ id })).text).toContain(`about ${id}`);
  });

  test("a rename that Windows refuses once is tried again", async () => {
    const { memory, read } = await withOcean(leg);
    const rename = vi.spyOn(fs, "renameSync").mockImplementationOnce(() => {
      throw Object.assign(new Error("held"), { code: "EPERM" });
    });
    onTestFinished(() => rename.mockRestore());
    await memory.writePage({ page: "Pearl/p", text: "arrived" });
    expect([rename.mock.results[0].type, read("Pearl/p.md").match(/arrived/g)]).toEqual(["throw", ["arrived"]]);
  });

  test("a file name in NFD is the page that its NFC spelling names", async () => {
    const { memory, ocean } = await withOcean(leg);
    writeFiles(ocean, { ["Pearl/배포 café.md".normalize("NFD")]: "first" });
    await memory.writePage({ page: "Pearl/배포 café", text: "second" });
    expect(await pageNames(memory)).toHaveLength(1);
  });

  test("a page that is made private leaves no shared version in search", async () => {
    const { store, memory, notes } = await withNotes(leg, { "a.md": "bashful bat" });
    writeFileSync(join(notes, "a.md"), "---\nprivate: yes\n---\nbashful bat");
    expect(await texts(await store.open({ agent: "bob" }), "bat", { history: true })).toEqual([]);
    expect(await texts(memory, "bat")).toHaveLength(1);
  });

  test("a purged page is not written again", async () => {
    const { memory, ocean } = await withOcean(leg);
    const write = { page: "Chart/report", mode: "create", text: "zq9canary77" };
    await memory.forget({ id: [(await memory.writePage(write)).id], purge: true });
    await expect(memory.writePage(write)).rejects.toThrow(/purged/);
    expect(existsSync(join(ocean, "Chart/report.md"))).toBe(false);
  });

  test("a tide's truth is rewritten above a timeline that is not", async () => {
    const { memory, read } = await withOcean(leg, { now });
    const { name } = await memory.writePage({ page: "埠號", mode: "truth", text: "用 7001", date: "2026-01-05" });
    await memory.writePage({ page: "埠號", text: "防火牆擋了\n細節在此", date: "2026-02-01" });
    await memory.writePage({ page: "埠號", mode: "truth", text: "改用 7002\n\n<!-- timeline -->", note: "換埠" });
    const { tide } = await memory.readPage({ page: "埠號" });
    expect(tide).toMatchObject({ as_of: "2026-03-01", truth: "改用 7002\n\n\\<!-- timeline -->" });
    expect(tide.timeline.map(({ date, text }) => `${date} ${text.split(" [Source: user")[0]}`)).toEqual([
      "2026-03-01 換埠",
      "2026-02-01 防火牆擋了\n  細節在此",
      "2026-01-05 用 7001",
    ]);
    const text = read(`${name}.md`).replace("防火牆", "沒有");
    await expect(memory.writePage({ page: name, mode: "replace", text })).rejects.toThrow(/timeline cannot/);
    await memory.writePage({ page: "plain", text: "prose" });
    await expect(memory.writePage({ page: "plain", mode: "truth", text: "x" })).rejects.toThrow(/not a tide/);
  });

  test("a page stays private under new front matter, and is changed only as a page", async () => {
    const { memory, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/d", text: "secret", private: true });
    const { id } = await memory.writePage({
      page: "Pearl/d",
      mode: "replace",
      text: "---\ntags: [a]\n---\nsecret still",
    });
    expect(read("Pearl/d.md")).toBe("---\nprivate: true\nagent: user\ntags: [a]\n---\nsecret still");
    await expect(memory.remember({ text: "other", supersedes: [id] })).rejects.toThrow(/is a page/);
    await memory.forget({ id: [id] });
    await expect(memory.writePage({ page: "Pearl/d", text: "more" })).rejects.toThrow(/was forgotten/);
  });

  test("the same truth, or the same request, is written once", async () => {
    const { memory, read } = await withOcean(leg);
    await memory.writePage({ page: "t", mode: "truth", text: "so" });
    expect((await memory.writePage({ page: "t", mode: "truth", text: "so" })).outcome).toBe("unchanged");
    for (const _try of [1, 2]) await memory.writePage({ page: "Pearl/p", text: "once" }, { requestId: "r1" });
    expect(read("Pearl/p.md").match(/once/g)).toHaveLength(1);
  });

  test("undo takes back one agent's lines and leaves the others'", async () => {
    const { store, memory, ocean, read } = await withOcean(leg);
    const [alice, bob] = [await store.open({ agent: "alice" }), await store.open({ agent: "bob" })];
    await alice.writePage({ page: "Pearl/p", text: "wrong wombat" });
    await bob.writePage({ page: "Pearl/p", text: "right rabbit" });
    const undone = await memory.undo({ agent: "alice" });
    expect(undone.skipped).toBe(0);
    expect(read("Pearl/p.md")).toMatch(/# p\n\n<!-- appended by bob .*\nright rabbit\n$/);
    expect(await texts(memory, "wombat")).toEqual([]);
    await memory.undo({ batch: undone.batch });
    expect(await texts(memory, "wombat")).toHaveLength(1);
    await alice.writePage({ page: "Pearl/new", text: "x" });
    await alice.undo();
    expect(existsSync(join(ocean, "Pearl/new.md"))).toBe(false);
  });

  test("an undo that a person's edit overtook changes nothing", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/p", text: "draft" });
    const edited = read("Pearl/p.md").replace("draft", "polished");
    writeFileSync(join(ocean, "Pearl/p.md"), edited);
    expect((await memory.undo()).undone).toBe(0);
    expect((await memory.get({ id: "Pearl/p" })).text).toBe(edited);
  });

  test("deleting, moving and archiving can be undone", async () => {
    const { memory, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/p", text: "kept kiwi" });
    const text = read("Pearl/p.md");
    const steps = [
      [() => memory.deletePage({ page: "p" }), []],
      [() => memory.movePage({ page: "p", to: "q" }), ["Pearl/q"]],
      [() => memory.movePage({ page: "p" }), ["Depth/Pearl/p"]],
    ];
    for (const [step, names] of steps) {
      await step();
      expect(await pageNames(memory)).toEqual(names);
      expect((await memory.undo()).skipped).toBe(0);
      expect([read("Pearl/p.md"), await pageNames(memory)]).toEqual([text, ["Pearl/p"]]);
    }
  });

  test("a secret is not written, and one in a person's file stays there alone", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    const secret = `ghp_${"a1B2".repeat(9)}`;
    await memory.writePage({ page: "Pearl/a", text: `key ${secret}` });
    expect(read("Pearl/a.md")).not.toContain(secret);
    writeFiles(ocean, { "Pearl/b.md": `mine ${secret}\n` });
    await memory.writePage({ page: "b", text: "more" });
    await memory.undo();
    expect(read("Pearl/b.md")).toBe(`mine ${secret}\n`);
    expect((await memory.get({ id: "b" })).text).not.toContain(secret);
  });

  test("a forgotten page stays hidden through a sync, and comes back on undo", async () => {
    const { memory } = await withNotes(leg, { "a.md": "shy shrew" });
    await memory.forget({ id: [(await memory.get({ id: "a" })).id] });
    await memory.syncVault({ full: true });
    expect(await texts(memory, "shrew")).toEqual([]);
    await memory.undo();
    expect(await texts(memory, "shrew")).toHaveLength(1);
  });

  test("a purge reaches a page's file and versions, and the lines that cite a memory", async () => {
    const { store, memory, read } = await withOcean(leg);
    await memory.writePage({ page: "Pearl/zq9canary66", text: "zq9canary77" });
    const { id: page } = await memory.writePage({ page: "zq9canary66", text: "more" });
    const { id } = await memory.remember({ text: "zq9canary88" });
    await memory.writePage({ page: "Chart/t", mode: "truth", text: "harmless heron" });
    await memory.writePage({ page: "Chart/t", text: `zq9canary88 (${id})\nits detail zq9canary88` });
    await memory.writePage({ page: "Chart/t", text: "later entry" });
    await memory.forget({ id: [page, id], purge: true });
    expect(
      Object.entries(snapshot(store.home))
        .filter(([, bytes]) => bytes.includes("zq9canary"))
        .map(([path]) => path),
    ).toEqual([]);
    expect(await texts(memory, "zq9canary77 zq9canary88", { history: true })).toEqual([]);
    expect((await memory.readPage({ page: "t" })).tide.timeline).toHaveLength(2);
    expect((await memory.get({ id: "t" })).text).toBe(read("Chart/t.md"));
  });

  test("a purged note of an attached vault keeps its file, and stays out of the index", async () => {
    const { memory, notes } = await withNotes(leg, { "a.md": "zq9canary77" }, { writable: ["."] });
    await memory.forget({ id: [(await memory.get({ id: "a" })).id], purge: true });
    await memory.syncVault({ full: true });
    expect(await texts(memory, "zq9canary77")).toEqual([]);
    expect(readFileSync(join(notes, "a.md"), "utf8")).toBe("zq9canary77");
  });

  test("private pages and isolated projects are hidden on every path", async () => {
    const { store, memory } = await withOcean(leg);
    const [alice, bob] = [
      await store.open({ agent: "alice", project: "vip" }),
      await store.open({ agent: "bob", project: "web" }),
    ];
    await memory.writePage({ page: "Pearl/open", text: "see [[Hidden]] and [[Walled]]" });
    await alice.writePage({
      page: "Pearl/Hidden",
      mode: "truth",
      text: "zq9 [[open]] [[gone]]",
      private: true,
      global: true,
    });
    await alice.writePage({ page: "Pearl/Walled", mode: "truth", text: "zq9 [[open]] [[gone]]" });
    await memory.isolateProject({ project: "vip" });
    expect((await alice.readPage({ page: "open" })).backlinks).toHaveLength(2);
    const open = await bob.readPage({ page: "open" });
    expect([open.backlinks, open.links.map(({ page }) => page)]).toEqual([[], [null, null]]);
    const seen = [
      (await bob.search({ query: "zq9" })).results,
      await bob.wakeUp({ project: "vip" }),
      await bob.lintPages(),
      await pageNames(bob),
    ];
    expect(JSON.stringify(seen)).not.toMatch(/zq9|Pearl\/(Hidden|Walled)/);
    for (const page of ["Pearl/Hidden", "Pearl/Walled"]) {
      await expect(bob.get({ id: page })).rejects.toMatchObject({ code: "NOT_FOUND" });
      await expect(bob.deletePage({ page })).rejects.toMatchObject({ code: "NOT_FOUND" });
      await expect(bob.writePage({ page, text: "x" })).rejects.toMatchObject({ code: "FORBIDDEN" });
    }
  });

  test("a skill is listed only once a person has approved the version that they read", async () => {
    const { store, memory, ocean } = await withOcean(leg);
    writeFiles(ocean, { "Pearl/skills/review/SKILL.md": "Read twice.", "Pearl/skills/review/EXAMPLE.md": "Like so." });
    const alice = await store.open({ agent: "alice" });
    const { id } = await alice.writePage({
      page: "部署",
      type: "skill",
      text: "---\ndescription: Ship it\n---\n先測試",
    });
    const names = async (options) => (await alice.skills(options)).skills.map(({ name }) => name);
    expect([await names(), await names({ proposed: true })]).toEqual([["review"], ["部署"]]);
    await expect(memory.proposeSkill({ name: "部署", text: "another's" })).rejects.toMatchObject({ code: "CONFLICT" });
    await alice.proposeSkill({ name: "部署", text: "先測試,再部署" });
    await expect(memory.approveSkill({ name: "部署", id })).rejects.toThrow(/has changed/);
    await memory.approveSkill({ name: "部署" });
    expect((await alice.skills({ name: "部署" })).skills[0].text).toContain("再部署");
    expect((await alice.skills({ name: "Review" })).skills[0].text).toBe("Read twice.\n\nLike so.");
    await alice.proposeSkill({ name: "bad", text: "x" });
    await memory.approveSkill({ name: "bad", reject: true });
    expect([await names(), await names({ proposed: true })]).toEqual([["review", "部署"], []]);
  });
});
