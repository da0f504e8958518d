import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { fails, transcript, works } from "../../knowledge/lessons/support.ts";
import { filesHolding, folder, writeFiles } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";

const numRuns = Number(process.env.HAIMA_TEST_PROPERTY_RUNS ?? 5);
const seed = Number(process.env.HAIMA_TEST_PROPERTY_SEED ?? 7);
const SECRET = "zq9canary77";
const REFUSALS = ["NOT_FOUND", "CONFLICT", "INVALID_INPUT", "CONFIRMATION_NEEDED"];

const FAILURE = fails(`kiln fire ${SECRET}`, `Error: Cannot find module '${SECRET}'`);
const AT_FAILURE = { command: FAILURE.command, error: FAILURE.output, again: true };

/** A random step may not apply, such as correcting what was purged. Any other failure fails the test. */
const attempt = (promise) =>
  promise.catch((error) => (REFUSALS.includes(error.code) ? undefined : Promise.reject(error)));

/** What may happen to the secret, whose memories have the ids `world.ids`. `own` is the filing that they are given. */
const STEPS = {
  note: (w) => w.keep(w.author.remember({ text: `Kiln's code name is ${SECRET}.`, pinned: true, ...w.own })),
  message: (w) =>
    w.keep(w.author.remember({ text: `We decided to use ${SECRET} for Kiln.`, speaker: "user", chat: "c", ...w.own })),
  page: (w, n) => w.keep(w.author.writePage({ page: `Codes ${n}`, text: `Kiln is ${SECRET}.`, ...w.own })),
  correct: (w, n) => w.keep(w.author.remember({ text: `Kiln is ${SECRET}, take ${n}.`, supersedes: [w.pick(n)] })),
  fact: (w, n) => w.author.recordFact({ subject: "Kiln", predicate: "called", object: SECRET, source: w.pick(n) }),
  link: (w, n) => w.author.link({ from: w.pick(n), to: w.neighbour, label: `about ${SECRET}` }),
  forget: (w, n) => w.author.forget({ id: [w.pick(n)] }),
  recover: (w, n) => w.author.revise({ id: w.pick(n), recover: true }),
  move: (w, n) => w.author.revise({ id: w.pick(n), project: "moved" }),
  search: (w) => w.author.search({ query: `Kiln ${SECRET}` }),
  /** A failure and its remedy, of which a lesson is learnt. */
  async work(w, n) {
    const turns = [FAILURE, works(`npm install ${SECRET}`), works(FAILURE.command)];
    const paths = [folder({ "log.jsonl": transcript(1 + (n % 3), turns) })];
    await w.author.ingest({ paths, global: true, ...w.own });
    w.ids.push(...(await w.author.listMemories({ kind: "step" })).memories.map(({ id }) => id));
  },
  async tell(w, n) {
    const conversation = `talk ${n % 2}`;
    await w.author.wakeUp({ conversation });
    await w.author.recall({ ...AT_FAILURE, conversation });
    await w.author.recall({ prompt: "What is Kiln's code name?", conversation });
  },
  dismiss: (w, n) => w.author.dismiss({ id: w.pick(n) }),
  async reword(w) {
    for (const { id } of (await w.author.lessons({})).lessons)
      await w.author.reviseLesson({ id, wording: `Install ${SECRET} first.` });
  },
  undo: (w) => w.author.undo({}),
  sleep: (w) => w.author.sleep({ deep: true }),
  edit(w, n) {
    appendFileSync(join(w.root, "journal/day.md"), ` Line ${n}.`);
    return w.author.ingest({ paths: [w.root] });
  },
  ingestByOther: (w) => w.other.ingest({ paths: [w.root] }),
  backup: async (w) => w.backups.push((await w.author.backup()).path),
  restore: (w, n) => w.author.restore({ path: w.backups[n % w.backups.length], yes: true }),
  sync: async (w) => [await w.author.sync(w.folder), await w.replica.sync(w.folder)],
  backupOfReplica: (w) => w.replica.backup(),
  reindex: (w) => w.author.reindex({}),
};

const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(99)), { minLength: 12, maxLength: 20 });

async function worldOf(own) {
  const [store, second] = [await sqliteLeg.create(), await sqliteLeg.create()];
  const [author, other] = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
  const root = folder({ "journal/day.md": `Kiln's journal says ${SECRET}.`, "readme.md": "Kiln fires pots." });
  const ids = [];
  const world = {
    store,
    second,
    author,
    other,
    root,
    own,
    ids,
    replica: await second.open({ agent: "ravi" }),
    folder: { folder: folder(), plain: true },
    neighbour: (await other.remember({ text: "Kiln ships in spring." })).id,
    pick: (n) => ids[n % ids.length],
    keep: async (writing) => ids.push((await writing).id),
  };
  await author.ingest({ paths: [join(root, "journal")], ...own });
  await STEPS.note(world);
  await STEPS.work(world, 0);
  await STEPS.tell(world, 0);
  world.backups = [(await author.backup()).path];
  return world;
}

async function run(world, sequence) {
  for (const [name, n] of sequence) await attempt(Promise.resolve(STEPS[name](world, n)));
}

async function allThatIsRead(memory, ids) {
  const views = ["recent", "pinned", "forgotten", "chats", "sources", "links", "pages", "recap", "contexts"];
  const batches = (await memory.browse({ view: "batches", limit: 100 })).items.map(({ name }) => name);
  const reads = [
    () => memory.search({ query: "Kiln code name journal decided", history: true, limit: 50 }),
    () => memory.recall({ prompt: "What did we decide to use for Kiln, and what is its code name?" }),
    () => memory.wakeUp({}),
    () => memory.recall({ ...AT_FAILURE, command: "kiln fire", error: "Error: Cannot find module 'frit'" }),
    () => memory.lessons({ dropped: true }),
    () => memory.told({}),
    () => memory.library({}),
    () => memory.facts({ entity: "Kiln", hops: 2 }),
    () => memory.facts({ view: "timeline" }),
    () => memory.names({ of: "entity" }),
    () => memory.sonar({}),
    () => memory.status({}),
    () => memory.batchPreviews({ batches }),
    async () => readFileSync((await memory.export({ path: join(folder(), "e.jsonl") })).path, "utf8"),
    ...views.map((view) => () => memory.browse({ view })),
    ...ids.flatMap((id) => [() => memory.get({ id }), () => memory.memoryHistory({ id })]),
  ];
  const results = [];
  for (const read of reads)
    results.push(await read().catch((error) => (error.code === "NOT_FOUND" ? null : Promise.reject(error))));
  return JSON.stringify(results);
}

it("after any sequence of operations, no other agent reads a private text", {
  timeout: numRuns * 120_000,
}, async () => {
  const property = fc.asyncProperty(steps, async (sequence) => {
    const world = await worldOf({ private: true });
    expect(await allThatIsRead(world.author, world.ids)).toContain(SECRET);
    await run(world, sequence);
    writeFiles(world.root, { "journal/later.md": `Kiln's later journal says ${SECRET} too.` });
    await run(world, [["ingestByOther"], ["sleep"], ["sync"]]);
    for (const reader of [world.other, world.replica])
      expect(await allThatIsRead(reader, world.ids)).not.toContain(SECRET);
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
});

it("after any sequence of operations, no file in a data folder holds a purged text", {
  timeout: numRuns * 120_000,
}, async () => {
  const afterwards = fc.array(
    fc.tuple(fc.constantFrom("edit", "ingestByOther", "restore", "sleep", "undo", "backup"), fc.nat(99)),
    { maxLength: 4 },
  );
  const property = fc.asyncProperty(steps, afterwards, async (sequence, later) => {
    const world = await worldOf({});
    // A restore would take back memories that this test could then no longer name.
    await run(
      world,
      sequence.filter(([name]) => name !== "restore"),
    );
    expect(filesHolding(world.store.home, SECRET)).not.toEqual([]);
    const file = join(world.root, "journal/day.md");
    await attempt(world.author.forget({ source: file, purge: true, yes: true }));
    for (const id of world.ids) await attempt(world.author.forget({ id: [id], purge: true, corrections: true }));
    await run(world, [...later, ["sync"], ["sync"]]);
    for (const root of [world.store.home, world.second.home, world.folder.folder])
      expect(filesHolding(root, SECRET)).toEqual([]);
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
});
