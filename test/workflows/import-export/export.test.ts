import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { haima, haimaJson } from "../../support/processes.ts";
import { texts } from "../../support/store.ts";
import { exported, fill, recordsAt, recordsOf } from "./filled.ts";

const empty = async (leg = sqliteLeg) => (await leg.create()).open();
const textsIn = (records) => records.flatMap((record) => (record.type === "memory" ? [record.text] : []));
const sorted = (records) => records.map((record) => JSON.stringify(record)).sort();
const filesIn = (root) =>
  readdirSync(root, { recursive: true })
    .map((name) => join(root, name))
    .filter((path) => statSync(path).isFile());
const note = (id, text) => ({ type: "memory", id, kind: "note", agent: "user", time: "2025-01-01T00:00:00Z", text });
const fileOf = (contents) => join(folder({ "in.jsonl": contents }), "in.jsonl");

describe.each(LEGS)("exports on $name", (leg) => {
  test("exported, imported into an empty store and exported again, it is the same in both formats", async () => {
    const { memory } = await fill(await leg.create());
    const first = await exported(memory);
    expect([...new Set(recordsAt(first).map(({ type }) => type))]).toEqual([
      ...["haima-export", "project", "memory", "agent", "working_state", "fact", "entity_merge", "link", "task"],
      ...["tombstone", "end"],
    ]);
    const total = recordsAt(first).length - 2;
    const copy = await empty(leg);
    // Over HTTP, making the token has already listed its agent.
    const updated = (await copy.agents()).agents.length;
    const counts = { added: total - updated, updated };
    expect(await copy.import({ path: first, dry_run: true })).toMatchObject({ ...counts, batch: null });
    expect((await copy.status()).memories).toBe(0);
    expect(await copy.import({ path: first })).toMatchObject({ ...counts, skipped: 0, warnings: [] });
    expect(readFileSync(await exported(copy), "utf8")).toBe(readFileSync(first, "utf8"));
    expect(await copy.import({ path: first })).toMatchObject({ added: 0, updated: 0, unchanged: total });
    expect(await texts(copy, "port")).toEqual(["The port is 7002"]);
    expect((await copy.facts({ entity: "窯" })).facts).toHaveLength(2);

    const viaMarkdown = await empty(leg);
    await viaMarkdown.import({ path: await exported(memory, { format: "markdown" }) });
    expect(sorted(await recordsOf(viaMarkdown))).toEqual(sorted(recordsAt(first)));
  });

  test("it holds what the caller may see, within the project or agent asked for", async () => {
    const store = await leg.create();
    const { memory, other } = await fill(store);
    const whole = readFileSync(await exported(await store.open({ directory: repository() })), "utf8");
    for (const text of ["my own secret plan", "sealed work", "a passing thought"]) expect(whole).toContain(text);
    expect(whole).not.toMatch(/hidden|zq9canary77/);
    expect(JSON.stringify(await recordsOf(memory, { agent: "Reviewer" }))).not.toMatch(/hidden|The port/);
    expect(textsIn(await recordsOf(other, { agent: "reviewer" }))).toEqual([
      "reviewer's hidden doubt",
      "reviewer's open remark",
    ]);
    const kiln = await recordsOf(memory, { project: "kiln" });
    expect(kiln.filter(({ project }) => project === "kiln")).toHaveLength(9);
    expect(JSON.stringify(kiln)).not.toMatch(/sealed|secret|remark|Careful/);
  });
});

describe.each(ENGINES)("merging on $name", (leg) => {
  test("it carries forgetting, corrections and purges, and an old export takes none of them back", async () => {
    const [here, there] = [await empty(leg), await empty()];
    const ids = [];
    for (const text of ["alpha one", "alpha two", "alpha three"]) ids.push((await there.remember({ text })).id);
    const facts = [];
    for (const object of ["Redis", "Nginx", "zq9"])
      facts.push(await there.recordFact({ subject: "Kiln", predicate: "uses", object }));
    const before = await exported(there);
    await here.import({ path: before });
    await here.remember({ text: "alpha of my own" });
    await there.forget({ id: ids[0] });
    await there.forget({ id: ids[1], purge: true });
    await there.remember({ text: "alpha four", supersedes: ids[2] });
    await there.recordFact({ action: "retract", id: facts[0].id });
    await there.recordFact({ action: "retract", purge: true, id: facts[2].id });
    expect(await here.import({ path: await exported(there), yes: true })).toMatchObject({ updated: 3, purged: 2 });
    expect(await here.import({ path: before })).toMatchObject({ added: 0, updated: 0, skipped: 2 });
    expect((await texts(here, "alpha")).sort()).toEqual(["alpha four", "alpha of my own"]);
    expect((await here.facts({ entity: "Kiln" })).facts.map(({ object }) => object)).toEqual(["Nginx"]);
    await expect(here.get({ id: ids[1] })).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  test("a file's newest version stays current, whichever export comes last", async () => {
    let clock = Date.UTC(2026, 0, 1);
    const there = await (await sqliteLeg.create({ now: () => clock++ })).open();
    const root = folder({ "a.md": "ship on Monday" });
    await there.ingest({ paths: [root] });
    const old = await exported(there);
    await there.ingest({ paths: [writeFiles(root, { "a.md": "ship on Thursday" })] });
    const recent = await exported(there);
    for (const paths of [
      [old, recent],
      [recent, old],
    ]) {
      const here = await empty(leg);
      for (const path of paths) await here.import({ path });
      expect(await texts(here, "ship")).toEqual(["ship on Thursday"]);
    }
  });

  test("an import is undone as one batch, and can be made again", async () => {
    const path = await exported((await fill(await sqliteLeg.create())).memory, { project: "kiln" });
    const here = await empty(leg);
    const seen = async () => [await texts(here, "port"), (await here.facts({ entity: "Kiln" })).facts.length];
    await here.undo({ batch: (await here.import({ path })).batch });
    expect(await seen()).toEqual([[], 0]);
    await here.import({ path });
    expect(await seen()).toEqual([["The port is 7002"], 2]);
  });

  test("the library and reflections travel with their sources, and a purge here keeps them out", async () => {
    const there = await empty(leg);
    const { id } = await there.remember({ text: "Always run the linter before pushing.", chat: "a", speaker: "user" });
    const early = await exported(there);
    await there.sleep();
    await there.reflect({ topic: "linter" });
    const [path, { entries }] = [await exported(there), await there.library()];
    expect(entries).toHaveLength(1);

    const here = await empty(leg);
    await here.import({ path });
    expect(await recordsOf(here)).toEqual(recordsAt(path));
    await here.sleep();
    expect((await here.library()).entries.map((entry) => entry.id)).toEqual([entries[0].id]);

    const wary = await empty(leg);
    await wary.import({ path: early });
    await wary.forget({ id, purge: true });
    await wary.import({ path });
    expect(JSON.stringify(await recordsOf(wary))).not.toContain("linter");
  });

  test("many records cross pages in order", async () => {
    const time = "2025-01-01T00:00:00Z";
    const fact = {
      type: "fact",
      state: "active",
      predicate: "is",
      object: "x",
      confidence: 1,
      importance: 0.5,
      agent: "user",
    };
    const records = [
      ...Array.from({ length: 1_100 }, (_, n) => note(`m${n}`, `note ${n}`)),
      ...Array.from({ length: 1_100 }, (_, n) => ({
        ...fact,
        id: `f${n}`,
        subject: `s${n}`,
        recorded_at: time,
        updated_at: time,
      })),
    ];
    const here = await empty(leg);
    await here.import({ path: fileOf(jsonLines(...records)) });
    expect((await recordsOf(here)).flatMap(({ id }) => id ?? [])).toEqual(records.map(({ id }) => id));
  });
});

test("Markdown files get distinct names that every system accepts", async () => {
  const titles = ["CON", "con", "a:b?", "a/b", "..", "🦀", "漢".repeat(100), "𠮷".repeat(100), "x. ", "a b", "a_b"];
  const memory = await empty();
  for (const title of titles) await memory.remember({ text: title, project: title.trim() });
  const root = await exported(memory, { format: "markdown" });
  const names = filesIn(join(root, "memories")).map((path) => basename(path).toLowerCase());
  expect(new Set(names).size).toBe(titles.length);
  for (const name of readdirSync(root, { recursive: true }).map((path) => basename(path))) {
    expect(name).not.toMatch(/[<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i);
    expect(Buffer.byteLength(name)).toBeLessThan(200);
  }
});

test("files saved as Windows saves them give the same store", async () => {
  const there = await empty();
  await there.remember({ text: "許功蓋🙂\n第二行" });
  const lines = readFileSync(await exported(there), "utf8").replaceAll("\n", "\r\n\r\n");
  const markdown = await exported(there, { format: "markdown" });
  for (const path of filesIn(markdown))
    writeFileSync(path, `\ufeff${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`);
  for (const path of [fileOf(`\ufeff${lines}`), fileOf(Buffer.from(`\ufeff${lines}`, "utf16le")), markdown]) {
    const here = await empty();
    await here.import({ path });
    expect(await recordsOf(here)).toEqual(await recordsOf(there));
  }
});

test("a faulty export is refused by its line, with nothing stored", async () => {
  const memory = await empty();
  const good = jsonLines({ type: "haima-export", version: 1 }, note("m1", "fine"));
  for (const [contents, code, message] of [
    [`${good}{"type":"memory","id":"m2","te`, "FILE_CORRUPT", /Line 3/],
    [good + jsonLines({ ...note("m2", "x"), time: "soon" }), "FILE_CORRUPT", /Line 3.*time/],
    [good + jsonLines({ type: "dream" }), "FILE_CORRUPT", /Line 3.*dream/],
    [good.replace(":1", ":99"), "STORE_TOO_NEW", /newer/],
    ["some notes", "UNKNOWN_FORMAT", /neither/],
  ]) {
    await expect(memory.import({ path: fileOf(contents) })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  }
  expect((await memory.status()).memories).toBe(0);
  expect(await memory.import({ path: fileOf(good) })).toMatchObject({
    added: 1,
    warnings: [expect.stringContaining("cut short")],
  });
  expect(await memory.import({ path: fileOf(good.replace("fine", "edited")) })).toMatchObject({ added: 0, skipped: 1 });
});

test("secrets in an export are redacted on the way in", async () => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const agent = { type: "agent", name: "a", metadata: { note: secret }, created_at: "2025-01-01T00:00:00Z" };
  const memory = await empty();
  expect(await memory.import({ path: fileOf(jsonLines(note("m1", `key ${secret}`), agent)) })).toMatchObject({
    added: 2,
  });
  expect(JSON.stringify(await recordsOf(memory))).not.toContain(secret);
});

test("the command writes to standard output or a new file, and never over one", async () => {
  const { environment } = await sqliteLeg.create();
  await haimaJson(environment, ["remember", "週五不要部署"]);
  const { path } = await haimaJson(environment, ["export"]);
  expect(existsSync(join(environment.HOME, basename(path)))).toBe(true);
  expect((await haima(environment, ["export"])).stdout).toBe(readFileSync(path, "utf8"));
  expect((await haima(environment, ["export", path])).stderr).toContain("already exists");
  expect((await haima(environment, ["import", path])).stdout).toBe("0 added, 1 unchanged, 0 skipped.\n");
});
