import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { haimaJson } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";
import { DAY, factsOf, filesIn, world } from "../../workflows/sleep/support.ts";

const wakeUp = async (memory, project) =>
  (await memory.wakeUp({ project, budget: 3_000 })).lines
    .filter(({ layer }) => layer === "library")
    .map(({ text }) => text.replace(/^> | \[[\w -]+\]$/g, ""))
    .join("\n");

describe.each(LEGS)("sleep without a model on $name", (leg) => {
  it("distils a conversation into cited lines, whose pointers get opens", async () => {
    const { memory, say, page } = await world({}, leg);
    const source = await say("one", "Thanks. 以後回覆一律用繁體中文。");
    await say("one", "We decided to keep the monolith until spring.");
    await say("one", "Run the build again.");
    const { run, report } = await memory.sleep();
    expect(run.counts).toMatchObject({ read: 3, accepted: 2, calls: 0 });
    expect(run.skipped.join()).toContain("No model is set");
    expect(readFileSync(page(report.replace("Library/", "")), "utf8")).toContain(`haima undo ${run.id}`);

    const { lines } = await memory.wakeUp();
    expect(lines).toContainEqual(
      expect.objectContaining({ layer: "library", text: expect.stringContaining("繁體中文"), source }),
    );
    const [, pointer] = /→ (.*) \(m\w+\)$/m.exec(readFileSync(page("MEMORY.md"), "utf8"));
    expect((await memory.get({ id: pointer })).text).toContain("We decided to keep the monolith until spring.");
    expect((await memory.get({ id: "AGENT.md" })).text).toContain(source);
    expect((await memory.sleepRun()).verdicts).toMatchObject([{ accepted: true, source }, { accepted: true }]);
    expect((await memory.sleepStatus()).conversations).toMatchObject([{ title: "one", distil_at: null }]);
  });

  it("previews a run, and undoes one without doing it again", async () => {
    const { memory, say, learnt, page } = await world({}, leg);
    await memory.writePage({ page: "Kiln", mode: "truth", text: "The billing service." });
    await say("one", "We decided to use MySQL for orders. Kiln is owned by Mei.");
    await memory.sleep();
    await say("two", "We switched from MySQL to Postgres. Kiln is now owned by Ravi.");
    for (const source of ["a", "b"]) await memory.remember({ text: "The office closes at six.", source });
    const state = async () => ({
      learnt: await learnt(),
      facts: await factsOf(memory, "Kiln"),
      notes: (await memory.search({ query: "office closes" })).results.length,
      index: readFileSync(page("MEMORY.md"), "utf8"),
      tide: (await memory.get({ id: "Kiln" })).text,
    });
    const before = await state();

    const preview = await memory.sleep({ dry_run: true });
    expect(await state()).toEqual(before);
    const { run, changes } = await memory.sleep();
    expect(changes).toEqual(preview.changes);
    const { tide, ...rest } = await state();
    expect(rest).toMatchObject({ learnt: ["We switched from MySQL to Postgres."], facts: ["owner Ravi"], notes: 1 });
    const [truth, timeline] = tide.split("<!-- timeline -->");
    expect(truth).toMatch(/The billing service\.\s+- owner: Ravi \(m\w+\)\s+$/);
    expect(timeline).toMatch(/owner: Ravi .*, after Mei/);

    await memory.undo({ batch: run.id });
    expect(await state()).toEqual(before);
    expect(await memory.sleep()).toMatchObject({ changed: false });
    expect((await memory.sleepStatus()).runs[0]).toMatchObject({ id: run.id, undone: true });
  });

  it.each(["forgotten", "retracted"])("wakes up without a tide's line that was %s", async (how) => {
    const { memory, say } = await world({}, leg);
    await memory.writePage({ page: "Kiln", mode: "truth", text: "The billing service." });
    const id = await say("one", "Kiln is now owned by Ravi.");
    await memory.sleep();
    const truth = async () =>
      (await memory.wakeUp({ budget: 3_000 })).lines.find(({ text }) => text.includes("billing")).text;
    expect(await truth()).toContain("Ravi");
    if (how === "forgotten") await memory.forget({ id: [id] });
    else await memory.recordFact({ action: "retract", subject: "Kiln", predicate: "owner", object: "Ravi" });
    expect(await truth()).not.toContain("Ravi");
  });

  it("keeps one of merged notes through an undo, and none through a purge", async () => {
    const { store, memory, clock } = await world({}, leg);
    const merged = async (text) => {
      const first = await memory.remember({ text });
      clock.time += 1_000;
      await (await store.open({ agent: "bob" })).remember({ text });
      await memory.sleep();
      return first.id;
    };
    const ids = async (query) =>
      (await memory.search({ query, history: true })).results.map(({ id, state }) => [id, state]);
    const kept = await merged("The office closes at six.");
    await memory.undo({ agent: "bob" });
    expect(await ids("office")).toEqual([[kept, "active"]]);
    await memory.forget({ id: [await merged("The gate code is 4471.")], purge: true });
    expect(await ids("gate")).toEqual([]);
  });

  it("reflects with citations, and never on its own reflections", async () => {
    const { memory, clock } = await world({}, leg);
    const first = await memory.remember({ text: "Lunch was fine. The cache keeps pages for an hour." });
    clock.time += DAY;
    const second = await memory.remember({ text: "The cache now keeps pages for a day." });
    const reflection = await memory.reflect({ topic: "cache" });
    expect(reflection.text).toBe(
      `- The cache keeps pages for an hour. (${first.id} 2026-03-02)\n- The cache now keeps pages for a day. (${second.id} 2026-03-03)`,
    );
    expect(await memory.reflect({ topic: "cache" })).toEqual(reflection);
    expect((await memory.get({ id: reflection.id })).kind).toBe("reflection");
    expect(await memory.reflect({ topic: "zeppelin" })).toMatchObject({ id: null, sources: [] });
    await memory.forget({ id: [first.id] });
    await memory.sleep();
    expect((await memory.search({ query: "hour" })).results).toEqual([]);
  });
});

describe("the library", () => {
  it("keeps a project's facts to it, shares what is said for all, and follows isolation, moves and forgetting", async () => {
    const { memory, say } = await world();
    const decision = await say("a", "We decided to shard the ledger by region.", { project: "north" });
    const preference = await say("a", "In all my projects, I prefer tables over long paragraphs.", {
      project: "north",
    });
    await say("a", "I prefer that north stays on one server.", { project: "north" });
    await say("b", "Remember that my appraisal is on Monday.", { private: true });
    await memory.sleep();
    expect(await wakeUp(memory, "north")).toMatch(/one server[\s\S]*tables[\s\S]*ledger/);
    expect(await wakeUp(memory, "south")).toMatch(/^[^\n]*tables[^\n]*$/);

    await memory.isolateProject({ project: "north" });
    expect(await wakeUp(memory, "south")).toBe("");
    await memory.sleep();
    expect(await wakeUp(memory, "north")).toContain("tables");
    const { batch } = await memory.forget({ id: [preference] });
    expect(await wakeUp(memory, "north")).not.toContain("tables");
    await memory.undo({ batch });
    expect(await wakeUp(memory, "north")).toContain("tables");
    await memory.revise({ id: decision, project: "south" });
    await memory.sleep();
    expect(await wakeUp(memory, "south")).toContain("ledger");
    expect(await wakeUp(memory, "north")).not.toMatch(/ledger|appraisal/);
  });

  it("tells a preference only where it was said, until it is said in a second project", async () => {
    const { memory, say } = await world();
    const told = async (...said) => {
      for (const [text, project] of said) await say(`${text} ${project}`, text, { project });
      await memory.sleep();
      return wakeUp(memory, "west");
    };
    expect(await told(["I prefer short answers.", "north"], ["We decided to use Kafka.", "north"])).toBe("");
    expect(await told(["I prefer short answers.", "south"], ["We decided to use Kafka.", "south"])).toBe(
      "I prefer short answers.",
    );
    expect(await wakeUp(memory, "south")).toBe("I prefer short answers.\nWe decided to use Kafka.");
  });

  it.each([
    ["I live in Taipei.", "I now live in Kyoto."],
    ["My name is Dana.", "My name is Dana Okafor."],
    ["My editor is Vim.", "My editor is Zed."],
    ["I'm a backend engineer.", "I'm a product manager."],
    ["我住在台北。", "我搬到高雄了。"],
  ])("replaces %s, in whichever project it changes", async (earlier, later) => {
    const { memory, say } = await world();
    await say("a", earlier, { project: "north" });
    await memory.sleep();
    expect(await wakeUp(memory, "north")).toBe(earlier);
    await say("b", later, { project: "south" });
    await memory.sleep();
    expect([await wakeUp(memory, "north"), await wakeUp(memory, "south")]).toEqual(["", later]);
  });

  it("counts a held entry as held", async () => {
    const { memory, say } = await world();
    await say("a", "handlers should return typed errors");
    await say("a", "Never rebase a shared branch.");
    expect((await memory.sleep()).run.counts).toMatchObject({ accepted: 1, held: 1 });
  });

  it("injects the configured tiers only", async () => {
    const { memory, say } = await world({ library: { tiers: ["user"] } });
    await say("a", "I prefer tables over prose. We decided to shard the ledger.");
    await memory.sleep();
    expect(await wakeUp(memory)).toBe("I prefer tables over prose.");
  });

  it("makes a principle of guidance given on three occasions, and only in deep sleep", async () => {
    const { memory, say, later, page } = await world();
    const rule = "Always run the linter before pushing.";
    for (const chat of ["a", "a", "b"]) await say(chat, rule);
    await memory.sleep();
    expect(readFileSync(page("PRINCIPLES.md"), "utf8")).not.toContain(rule);
    await say("c", rule);
    expect((await later(11 * 60_000)).run).toMatchObject({ deep: false, counts: { confirmed: 1, principles: 0 } });
    await memory.sleep();
    expect(readFileSync(page("PRINCIPLES.md"), "utf8")).toContain(`${rule} ← notes/principles.md`);
    expect((await wakeUp(memory)).split(rule)).toHaveLength(2);
  });

  it("does not let an old conversation overrule a newer one", async () => {
    const { memory, say, learnt } = await world();
    await say("new", "We switched from MySQL to Postgres. Kiln is owned by Ravi.");
    await memory.sleep();
    await say("old", "We decided to use MySQL. Kiln is owned by Mei.", { time: "2024-01-05" });
    await memory.sleep();
    expect(await learnt()).toEqual(["We switched from MySQL to Postgres."]);
    expect(await factsOf(memory, "Kiln")).toEqual(["owner Ravi"]);
    expect((await memory.facts({ entity: "Kiln", as_of: "2025-01-01" })).facts).toMatchObject([{ object: "Mei" }]);
  });

  it("resolves aliases before it compares facts", async () => {
    const { memory, store, say } = await world();
    await say("a", "Kiln is owned by Mei.");
    writeFileSync(join(store.home, "aliases.yaml"), "Kiln: [窯爐]\n");
    await say("b", "窑炉现在由志明负责。");
    await memory.sleep();
    expect(await factsOf(memory, "Kiln")).toEqual(["owner 志明"]);
  });

  it("pushes down details that nobody recalls before lessons, and pulls them up when recalled", async () => {
    const { memory, store, say, clock, entries } = await world();
    await say("a", "Remember that the scanner lives on the third floor.");
    await say("a", "The root cause was a stale lock file.");
    await memory.sleep();
    clock.time += 50 * DAY;
    const elsewhere = async (read) => {
      const reader = await store.open();
      await read(reader);
      await reader.close();
      await memory.sleep();
    };
    await elsewhere((reader) => reader.wakeUp());
    const [detail, lesson] = await entries();
    expect([detail.state, lesson.state]).toEqual(["demoted", "indexed"]);
    clock.time += DAY;
    await elsewhere(async (reader) =>
      expect((await reader.get({ id: `${detail.notes} §${detail.topic}` })).text).toContain("scanner"),
    );
    expect(await wakeUp(memory)).toContain("scanner");
  });

  it("takes in a person's edits to its files, and loses nothing with the files", async () => {
    const { memory, say, learnt, page } = await world();
    await say("a", "I prefer tables over prose. I usually deploy before lunch.");
    await memory.sleep();
    const kept = readFileSync(page("USER.md"), "utf8")
      .split("\n")
      .filter((line) => !line.includes("lunch"));
    writeFileSync(page("USER.md"), `\uFEFF${kept.join("\r\n")}`);
    appendFileSync(page("USER.md"), "- [身份] 工作 · 我是資料工程師\r\n");
    await memory.sleep();
    expect((await learnt()).sort()).toEqual(["I prefer tables over prose.", "我是資料工程師"]);
    const written = readFileSync(page("USER.md"), "utf8");
    expect(written).toContain("[identity] 工作 · 我是資料工程師 → notes/user.md §工作");
    expect(await memory.sleep()).toMatchObject({ changed: false });
    rmSync(page(""), { recursive: true });
    await memory.sleep();
    expect(readFileSync(page("USER.md"), "utf8")).toBe(written);
  });

  it("imports another library once, keeping all of its text searchable", async () => {
    const { memory, entries } = await world();
    const files = {
      "PRINCIPLES.md": "# 原则\n- 先备份再迁移 ← 源: notes/lessons.md §迁移\n",
      "USER.md": "[偏好] 语言 · 简体中文/简短 → notes/user.md §语言\n[习惯] 失联 · 无处可去 → notes/user.md §没有\n",
      "notes/lessons.md": "# 教训\n\n## 迁移\n- 迁移前没有备份，丢了一天的数据\n",
      "notes/user.md": "## 语言\n- 回答用简体中文，尽量简短\n",
    };
    expect(await memory.libraryImport({ files, dry_run: true })).toMatchObject({ added: 5 });
    expect(await entries()).toEqual([]);
    expect(await memory.libraryImport({ files })).toMatchObject({
      added: 5,
      rejected: [{ reason: "dangling pointer" }],
    });
    expect(await memory.libraryImport({ files })).toMatchObject({ added: 0, unchanged: 5 });
    expect(await wakeUp(memory)).toBe("先备份再迁移\n简体中文/简短: 回答用简体中文，尽量简短");
    expect((await memory.search({ query: "无处可去" })).results[0].text).toContain("失联");
  });

  it("works from the shell, and writes into a workspace only on request", async () => {
    const environment = freshEnvironment({ HAIMA_PROJECT: "north" });
    const cwd = folder({ "chat.jsonl": '{"role":"user","content":"We decided to shard the ledger."}\n' });
    const run = (...args) => haimaJson(environment, args, { cwd });
    await run("mine", "chat.jsonl", "--project", "north");
    expect((await run("sleep")).run.counts.accepted).toBe(1);
    expect(Object.keys(filesIn(cwd))).toEqual(["chat.jsonl"]);
    expect((await run("sleep", "status", "--limit", "1")).runs).toHaveLength(1);
    await run("library", "export");
    expect(filesIn(cwd)[join("docs", "haima", "MEMORY.md")]).toContain("shard the ledger");
  });
});
