import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LOGS } from "../../outside/hosts/command-samples.ts";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { fill, recordsOf } from "../import-export/filled.ts";
import { bytesOf, holdings, pagesOf, pair, replica, settle } from "./support.ts";

const TEAM = { wish: { project: "kiln", yes: true } };

test("nothing leaves before the preview is accepted, and then only the project's shared records", async () => {
  const { path, a, b } = await pair(TEAM);
  await fill(a.store);
  await a.memory.remember({ text: "a private kiln worry", project: "kiln", private: true });
  await a.memory.forget({ id: (await a.memory.remember({ text: "a kiln mistake", project: "kiln" })).id });
  await (await a.store.open({ project: "kiln" })).workingState({ key: "step", text: "a scratch worry" });
  const { preview } = await a.sync({ preview: true });
  await expect(a.sync({ yes: false })).rejects.toMatchObject({
    code: "CONFIRMATION_NEEDED",
    message: expect.stringContaining("The port is 7002"),
  });
  expect(readdirSync(path)).toEqual([]);
  expect((await a.sync()).sent).toBe(Object.values(preview.records).reduce((sum, count) => sum + count));
  expect(bytesOf(path)).not.toMatch(/worry|mistake|secret plan|sealed|reviewer|Careful|tombstone|"message"/);
  await b.sync();
  expect(await texts(b.memory, "port")).toEqual(["The port is 7002"]);

  await expect(a.sync({ conversations: true, yes: false })).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
  await a.sync({ conversations: true });
  expect(await b.sync()).toMatchObject({ received: 3, refused: 0 });
});

test("steps leave only with their conversations", async () => {
  const { path, a, b } = await pair(TEAM);
  const log = LOGS["claude-code"]([{ command: "kiln fire", output: "error: soot", exit: 1 }]);
  await a.memory.ingest({ paths: [folder({ "s1.jsonl": jsonLines(...log) })], project: "kiln" });
  await a.sync();
  expect(bytesOf(path)).not.toContain("soot");
  await a.sync({ conversations: true });
  await b.sync();
  expect((await b.memory.listMemories({ kind: "step" })).memories).toMatchObject([
    { text: "$ kiln fire\n✗ exit code 1\nerror: soot", context: { step: { outcome: "failed" } } },
  ]);
});

test("a folder keeps its use", async () => {
  const { path, a, b } = await pair(TEAM, {});
  await a.sync();
  await b.memory.remember({ text: "my diary of everything" });
  await expect(b.sync()).rejects.toThrow(/team's folder for the project kiln/);
  await expect(b.sync({ project: "glaze", yes: true })).rejects.toThrow(/team's folder/);
  await expect(a.sync({ project: "glaze" })).rejects.toThrow(/team's folder/);
  expect(bytesOf(path)).not.toContain("diary");
  const own = folder();
  await b.sync({ folder: own });
  await expect(a.sync({ folder: own })).rejects.toThrow(/whole memory/);
});

test("forgetting and purging reach teammates, and what one machine hears goes on to its owner's other", async () => {
  const { path, a, b } = await pair(TEAM);
  const own = folder();
  const [desktop, laptop] = [await replica(own), { sync: () => b.memory.sync({ folder: own, plain: true }) }];
  const ids = [];
  for (const text of ["cone six", "cone zq9", "cone ten"])
    ids.push((await a.memory.remember({ text, project: "kiln" })).id);
  await a.memory.writePage({ page: "Pearl/cones", text: "cone chart zq9", project: "kiln" });
  await settle(a, b, laptop, desktop);
  expect(await texts(desktop.memory, "cone")).toHaveLength(4);
  await a.memory.forget({ id: ids[0] });
  await a.memory.forget({ id: [ids[1], (await a.memory.readPage({ page: "Pearl/cones" })).memory.id], purge: true });
  await settle(a, b, laptop, desktop);
  for (const { memory } of [b, desktop]) expect(await texts(memory, "cone")).toEqual(["cone ten"]);
  expect(bytesOf(path) + bytesOf(own)).not.toContain("zq9");
});

test("a teammate's rules, skills and pins reach no agent until they are approved here", async () => {
  const talking = { wish: { ...TEAM.wish, conversations: true } };
  const { path, a, b } = await pair(talking);
  const said = { text: "We decided to deploy from the main branch only.", speaker: "user", chat: "one" };
  await a.memory.remember({ ...said, project: "kiln", pinned: true });
  await a.memory.sleep();
  const [entry] = (await a.memory.library({ project: "kiln" })).entries;
  await a.memory.reviewEntry({ id: entry.id, action: "approve" });
  writeFiles(join(a.store.home, "Ocean"), {
    "Pearl/skills/fire.md": "---\nproject: kiln\n---\nLight the burners.\n",
    "Pearl/motto.md": "---\nproject: kiln\npinned: true\n---\nObey the motto.\n",
  });
  await a.memory.syncVault();
  await a.sync();
  expect(await b.sync()).toMatchObject({ held: 2, refused: 0 });
  await b.memory.sleep();
  const agent = await b.store.open({ agent: "coder", project: "kiln" });
  const states = async (memory) => (await memory.library({ project: "kiln" })).entries.map(({ state }) => state);
  expect(await states(b.memory)).toEqual(["held"]);
  // The conversation was shared too, and its recap quotes it as something that was said.
  const told = async () => JSON.stringify((await agent.wakeUp()).lines.filter(({ layer }) => layer !== "left_off"));
  expect(await told()).not.toMatch(/main branch|Obey|burners/);
  expect(await texts(agent, "burners")).toEqual([]);

  await b.memory.reviewEntry({ id: entry.id, action: "approve" });
  await b.memory.approveSkill({ name: "fire" });
  const c = await replica(path, talking);
  await settle(b, a, c);
  expect(await told()).toContain("main branch");
  expect(await Promise.all([a, b, c].map(({ memory }) => states(memory)))).toEqual([
    ["indexed"],
    ["indexed"],
    ["held"],
  ]);
  const skills = async ({ memory }) => Object.keys(await pagesOf(memory)).filter((name) => name.includes("fire"));
  expect(await Promise.all([a, b, c].map(skills))).toEqual([
    ["Pearl/skills/fire.md"],
    ["Pearl/skills/fire.md"],
    ["Pearl/proposed/fire.md"],
  ]);
});

test("a file that names records outside the project changes none of them", async () => {
  const path = folder();
  const a = await replica(path, TEAM);
  const { other } = await fill(a.store);
  await a.memory.writePage({ page: "Pearl/mine", text: "My global page." });
  await a.memory.ingest({ paths: [folder({ "own.md": "My global file." })] });
  await a.sync();
  const before = await holdings(a.memory);
  const outside = (await recordsOf(a.memory)).filter(
    (record) =>
      record.type !== "tombstone" &&
      (record.project !== "kiln" || record.private) &&
      (record.id || record.name || record.path),
  );
  // The tombstones that a purge of everything would leave.
  const twin = await replica(folder());
  await twin.memory.import({ path: (await a.memory.export({ path: join(folder(), "all") })).path });
  const ids = outside.flatMap(({ type, id }) => (type === "memory" ? id : []));
  await twin.memory.forget({
    id: [...ids, (await twin.memory.readPage({ page: "Pearl/mine" })).memory.id],
    purge: true,
  });
  const tombstones = (await recordsOf(twin.memory)).filter(({ type }) => type === "tombstone");
  const clocks = { "*": "116000000000000-z" };
  const document = outside.find(({ text }) => text === "My global file.");
  const lines = [
    ...outside.map((record) => ({
      ...record,
      clocks,
      project: "kiln",
      private: false,
      state: "withdrawn",
      isolated: false,
    })),
    { ...document, id: "mnewversion00000", project: "kiln", text: "A newer version", clocks },
    { ...document, id: "mglobal000000000", origin: undefined, text: "A global note", clocks },
    { type: "page", path: "Pearl/mine.md", created_at: document.time, text: "---\nproject: kiln\n---\nTaken.", clocks },
    { type: "page", path: "Pearl/new.md", created_at: document.time, text: "Global.", clocks },
    { type: "page", path: "../out.md", created_at: document.time, text: "---\nproject: kiln\n---\n", clocks },
    { type: "memory", id: 7 },
  ];
  const header = { type: "haima-export", version: 1, replica: "teammate", name: "desk", time: 1, project: "kiln" };
  const name = "haima-teammate-00000001-f000000000000000.jsonl";
  writeFileSync(join(path, name), jsonLines(header, ...lines, { type: "end" }));
  expect(await a.sync()).toMatchObject({ received: 0, refused: lines.length });
  writeFileSync(join(path, name.replace("1-f0", "2-f1")), jsonLines(header, ...tombstones, { type: "end" }));
  expect(await a.sync()).toMatchObject({ received: 0 });
  expect(await holdings(a.memory)).toEqual(before);
  expect(await texts(other, "hidden doubt")).toContain("reviewer's hidden doubt");
});

async function teamWithATide() {
  const { path, a, b } = await pair({ ...TEAM, now: () => Date.now() + 3_600_000 });
  const said = { text: "Kiln is now owned by Meiling.", speaker: "user", chat: "c1", project: "kiln" };
  const { id } = await a.memory.remember({ ...said, time: "2026-01-05" });
  await a.memory.remember({ text: "Meiling fires on Fridays", project: "kiln" });
  await a.memory.writePage({ page: "Kiln", type: "tide", text: "The Kiln service", project: "kiln" });
  await a.memory.sleep();
  return { path, a, b, id };
}

test("facts and reflections that rest on a conversation leave only with it", async () => {
  const { a, b } = await teamWithATide();
  await a.memory.reflect({ topic: "Meiling", project: "kiln" });
  const derived = async ({ memory }) => [
    (await memory.facts({ entity: "Kiln", project: "kiln" })).facts.length,
    (await texts(memory, "Meiling", { kind: "reflection" })).length,
  ];
  await a.sync();
  expect(await b.sync()).toMatchObject({ refused: 0 });
  expect([await derived(a), await derived(b)]).toEqual([
    [1, 1],
    [0, 0],
  ]);
  await a.sync({ conversations: true });
  await b.sync();
  expect(await derived(b)).toEqual([1, 1]);
});

test("a purge strikes a page's line for a teammate, and keeps no query for it", async () => {
  const { path, a, b, id } = await teamWithATide();
  await a.sync({ conversations: true });
  await settle(a, b);
  expect(Object.values(await pagesOf(b.memory)).join()).toContain("owner: Meiling");
  await a.memory.forget({ id, purge: true, yes: true });
  await settle(a, b);
  const pages = await pagesOf(b.memory);
  expect([Object.keys(pages).length, pages]).toEqual([1, await pagesOf(a.memory)]);
  expect(await texts(b.memory, '"owner Meiling"', { history: true })).toEqual([]);
  expect(bytesOf(path) + Object.values(pages).join()).not.toContain("owner: Meiling");
  await b.memory.search({ query: "numbat" });
  expect((await b.memory.status()).usage.not_found).toEqual([]);
});

test("a project that the shared one was merged into leaves only after a yes", async () => {
  const { path, a, b } = await pair({ wish: {} }, TEAM);
  await a.memory.remember({ text: "a kiln note", project: "kiln" });
  await a.memory.remember({ text: "a side note", project: "side" });
  await a.sync(TEAM.wish);
  await a.memory.mergeProject({ from: "kiln", into: "side" });
  await a.memory.remember({ text: "a later side note", project: "side" });
  await expect(a.sync()).rejects.toMatchObject({ code: "CONFIRMATION_NEEDED" });
  expect(bytesOf(path)).not.toContain("side note");
  await a.sync({ yes: true });
  await b.sync();
  expect(await texts(b.memory, "note")).toHaveLength(3);
});

test("a tide leaves without its lines from conversations, and keeps them when a teammate edits it", async () => {
  const { path, a, b } = await teamWithATide();
  const read = async ({ memory }) => Object.values(await pagesOf(memory));
  await settle(a, b);
  await b.memory.writePage({ page: "Kiln", text: "Moved to the annex", mode: "truth", project: "kiln" });
  await settle(b, a);
  await a.memory.writePage({ page: "Kiln", text: "Relined", project: "kiln" });
  await settle(a, b);
  expect(await read(a)).toEqual([expect.stringMatching(/annex.*Relined.*sleep — owner: Meiling/s)]);
  expect(await read(b)).toEqual([expect.stringMatching(/annex.*Relined/s)]);
  const shared = await recordsOf(a.memory, { share: true, project: "kiln" });
  expect(bytesOf(path) + JSON.stringify(shared)).not.toMatch(/owner|owned/);

  await a.sync({ conversations: true });
  await settle(a, b);
  expect(await read(b)).toEqual(await read(a));
  expect(await read(b)).toEqual([expect.stringContaining("owner: Meiling")]);
});

test("what was replaced before the sharing began stays here, and later corrections keep their history", async () => {
  const { path, a, b } = await pair(TEAM);
  const note = async (text, supersedes) => (await a.memory.remember({ text, supersedes, project: "kiln" })).id;
  const first = await note("We decided to fire at cone zq9, always.");
  await a.memory.sleep();
  await a.memory.link({ from: first, to: await note("the log"), label: "see" });
  const second = await note("fire at cone two", first);
  const root = folder();
  for (const text of ["plan zq9", "plan two"])
    await a.memory.ingest({ paths: [writeFiles(root, { "plan.md": text })], project: "kiln" });
  const fact = { subject: "Kiln", predicate: "owner", project: "kiln" };
  await a.memory.recordFact({ ...fact, object: "zq9", from: "2024-01-01" });
  await a.memory.recordFact({ ...fact, object: "Mei", from: "2025-01-01" });
  await settle(a, b);
  await a.memory.revise({ id: first, importance: 0.1 });
  await note("fire at cone four", await note("fire at cone three", second));
  await settle(a, b);
  expect(bytesOf(path)).not.toContain("zq9");
  expect(await texts(b.memory, "cone", { history: true })).toHaveLength(3);
  expect(await texts(b.memory, "cone")).toEqual(["fire at cone four"]);
  expect((await b.sync()).folders[0].waiting).toBe(0);
});

test("a shared export holds no replaced text, and still replaces what an earlier one gave", async () => {
  const { a, b } = await pair();
  const pass = async () => {
    const { path } = await a.memory.export({ path: join(folder(), "kiln.jsonl"), share: true, project: "kiln" });
    await b.memory.import({ path });
    return readFileSync(path, "utf8");
  };
  let { id } = await a.memory.remember({ text: "cone one", project: "kiln" });
  await pass();
  for (const text of ["cone zq9", "cone three"]) ({ id } = await a.memory.remember({ text, supersedes: id }));
  expect(await pass()).not.toMatch(/cone one|zq9/);
  expect(await texts(b.memory, "cone")).toEqual(["cone three"]);
});

test("a file that is made private is withdrawn from the team, until it is shared again", async () => {
  const { a, b } = await pair(TEAM);
  const paths = [folder({ "journal.md": "a worry" })];
  const seen = [];
  for (const wish of [{}, { private: true }, { shared: true }]) {
    await a.memory.ingest({ paths, project: "kiln", ...wish });
    await settle(a, b);
    seen.push([await texts(a.memory, "worry"), await texts(b.memory, "worry")].map(({ length }) => length));
  }
  expect(seen.join(" ")).toBe("1,1 1,0 1,1");
});

describe.each(ENGINES)("a teammate's tidying on $name", (leg) => {
  async function teamWithNotes() {
    const { a, b } = await pair({ ...TEAM, leg });
    const ids = [];
    for (const text of ["cone six", "cone ten"]) ids.push((await a.memory.remember({ text, project: "kiln" })).id);
    await a.memory.writePage({ page: "Pearl/cones", text: "cone chart", project: "kiln" });
    await b.memory.remember({ text: "cone of my own", project: "kiln" });
    await settle(a, b);
    return { a, b, ids, count: async () => (await settle(b, a).then(() => texts(a.memory, "cone"))).length };
  }

  test("hides others' records in bulk only once confirmed, and their author is told how to undo it", async () => {
    const { a, b, count } = await teamWithNotes();
    await b.memory.forget({ project: "kiln", yes: true });
    expect(await count()).toBe(3);
    expect((await b.memory.status()).problems.join()).toMatch(/3 records that teammates made.*--for-team/);
    expect((await b.sync({ for_team: true })).folders[0].unconfirmed).toBeUndefined();
    expect(await count()).toBe(0);
    const [{ batch, records }] = (await a.memory.status()).sync[0].hidden;
    expect(records).toBe(3);
    await a.memory.undo({ batch });
    expect(await count()).toBe(3);
    expect(await texts(b.memory, "cone")).toHaveLength(3);
    expect((await a.sync()).folders[0].hidden).toBeUndefined();
  });

  test("lets one record go unasked, and drops the question when the tidying is undone", async () => {
    const { a, b, ids, count } = await teamWithNotes();
    const { batch } = await b.memory.forget({ project: "kiln", yes: true });
    await b.sync();
    await b.memory.undo({ batch });
    expect((await b.sync()).folders[0].unconfirmed).toBeUndefined();
    await b.memory.forget({ id: ids[0] });
    expect(await count()).toBe(3);
    expect((await a.sync()).folders[0].hidden).toMatchObject([{ records: 1 }]);
  });

  test("purges others' records in bulk only once confirmed", async () => {
    const { b, count } = await teamWithNotes();
    await b.memory.forget({ project: "kiln", yes: true, purge: true });
    expect(await count()).toBe(3);
    await b.sync({ for_team: true });
    expect(await count()).toBe(0);
  });
});

test.for(ENGINES)(
  "rival edits of a team's page are both kept, listed and marked until one goes, on $name",
  async (leg) => {
    const { a, b } = await pair({ ...TEAM, leg }, TEAM);
    const set = ({ memory }, text) => memory.writePage({ page: "Kiln", mode: "truth", text, project: "kiln" });
    await set(a, "It is cold");
    await settle(a, b);
    await set(a, "It is firing");
    await set(b, "It is being relined");
    await a.sync();
    expect(await b.sync()).toMatchObject({ conflicts: 1, refused: 0 });
    await settle(a, b);
    expect(await pagesOf(a.memory)).toEqual(await pagesOf(b.memory));
    const { total, conflicts } = await a.memory.conflicts();
    const [page, copy] = conflicts[0].sides;
    expect([total, conflicts[0].kind, page.page]).toEqual([1, "page", "Currents/kiln/Kiln"]);
    expect([page.text, copy.text]).toEqual([expect.stringContaining("relined"), expect.stringContaining("firing")]);
    expect((await a.memory.wakeUp({ project: "kiln" })).text.match(/In conflict with/g)).toHaveLength(2);
    await a.memory.deletePage({ page: copy.page });
    await settle(a, b);
    expect([(await b.memory.conflicts()).total, Object.keys(await pagesOf(b.memory))]).toEqual([
      0,
      [`${page.page}.md`],
    ]);
  },
);
