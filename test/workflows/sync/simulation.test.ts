import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seeded } from "../../../bench/measure.ts";
import { HaimaError } from "../../../src/index.ts";
import { folder } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { postgresLegs } from "../../support/postgres.ts";
import { Carrier } from "./carrier.ts";
import { bytesOf, holdings } from "./support.ts";

const RUNS = Number(process.env.HAIMA_TEST_SYNC_RUNS ?? 6);
const FIRST = Number(process.env.HAIMA_TEST_SYNC_SEED ?? 1);
const STEPS = 70;
const [HOUR, YEAR] = [3_600_000, 31_536_000_000];
const SKEWS = [0, 0, 0, 3 * HOUR, -3 * HOUR, -10 * YEAR, 5 * YEAR, 200 * YEAR];

class Killed extends Error {}

async function simulate(seed) {
  const random = seeded(seed * 7_919);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const carrier = new Carrier(seeded(seed));
  const desk = folder();
  const story = [];
  let [time, serial] = [Date.UTC(2026, 2, 1), 0];
  const word = () => `w${seed}x${serial++}z`;
  // The words that must be in every store at the end, those that must be nowhere, and the state that some ids must have.
  const [kept, purged, states] = [new Set(), new Set(), new Map()];
  const copied = new Set();
  const [notes, facts, tasks, cards] = [[], [], [], new Map()];

  async function start(leg, source) {
    const skew = pick(SKEWS);
    const store = await leg.create({ now: () => ++time + skew });
    if (source) {
      await source.memory.close();
      cpSync(source.store.home, store.home, { recursive: true });
      source.memory = await source.store.open();
      copied.add(source.plan);
    }
    // A copy of a data folder remembers the same sync folder.
    const copy = source?.copy ?? carrier.add(folder());
    return { store, skew, copy, memory: await store.open(), batches: [], plan: source?.plan, name: `r${serial++}` };
  }

  async function sync(one, killAt = Infinity) {
    let steps = 0;
    const onProgress = () => {
      if (steps++ >= killAt) throw new Killed();
    };
    const result = await one.memory.sync({ folder: one.copy.path, plain: true }, { onProgress }).catch((error) => {
      if (!(error.cause instanceof Killed) && error.code !== "STORE_BUSY") throw error;
      return { sent: 1, received: 0, refused: 0 };
    });
    expect(result.refused).toBe(0);
    return result.sent + result.received + carrier.collect(one.copy);
  }

  const call = (one, method, input) => one.memory[method](input, { requestId: `${seed} ${serial++}` });
  const touch = (id) => states.delete(id);
  async function note(one, fields = {}) {
    const text = word();
    const input = { text: `Note ${text}`, project: pick(["kiln", "glaze"]), ...fields };
    const { id, batch } = await call(one, "remember", input);
    notes.push({ id, text, corrects: fields.supersedes });
    kept.add(text);
    states.set(id, "active");
    one.batches.push({ batch, ids: [id, fields.supersedes] });
  }
  async function change(one, method, id, input) {
    const { batch } = await call(one, method, input);
    if (batch) one.batches.push({ batch, ids: [id] });
  }

  const noteWith = (id) => notes.find((one) => one.id === id);

  const actions = {
    note: (one) => note(one),
    async correct(one, { id }) {
      await note(one, { supersedes: id });
      touch(id);
    },
    async forget(one, { id }) {
      await change(one, "forget", id, { id });
      if (states.has(id)) states.set(id, "forgotten");
    },
    async recover(one, { id }) {
      await call(one, "revise", { id, recover: true });
      touch(id);
    },
    revise: (one, { id }) =>
      call(one, "revise", { id, ...pick([{ pinned: random() < 0.5 }, { importance: random() }, { project: "clay" }]) }),
    async undo(one) {
      const { batch, ids = [] } = one.batches.pop() ?? {};
      ids.forEach(touch);
      if (batch) await call(one, "undo", { batch });
    },
    async purge(one, { id, text }) {
      await call(one, "forget", { id, purge: true });
      purged.add(text);
      // What it corrected goes too, with its facts, unless that is current again where the purge is made.
      for (let old = noteWith(noteWith(id).corrects); old; old = noteWith(old.corrects)) {
        if (await one.memory.get({ id: old.id }).catch(() => undefined)) continue;
        touch(old.id);
        for (const gone of [old, ...facts.filter(({ source }) => source === old.id)]) kept.delete(gone.text);
      }
      for (const fact of facts) if (fact.source === id) purged.add(fact.text);
      touch(id);
    },
    async fact(one, { id, text: said }) {
      await one.memory.get({ id });
      const text = word();
      await call(one, "recordFact", { subject: text, predicate: "is", object: "noted", source: id });
      facts.push({ source: id, text });
      (purged.has(said) ? purged : kept).add(text);
    },
    async task(one) {
      if (tasks.length > 0 && random() < 0.6)
        return call(one, "task", { id: pick(tasks), ...pick([{ action: "claim" }, { description: word() }]) });
      const title = word();
      tasks.push((await call(one, "task", { action: "create", title })).id);
      kept.add(title);
    },
    scratch: (one) =>
      call(one, "workingState", { key: "plan", ...(random() < 0.7 ? { text: word() } : { clear: true }) }),
    /** Each machine has its own file at one path, and may take over the text of another's. */
    async mine(one) {
      const other = pick(replicas).plan;
      // Whoever shares a text cannot tell an edit of it from a newer checkout.
      const shares = (text) => text && copied.add(text) && text;
      one.plan = (random() < 0.3 && shares(other)) || word();
      writeFileSync(join(desk, "plan.md"), `# Plan\n\n${one.plan}\n`);
      await call(one, "ingest", { paths: [desk], project: "kiln" });
    },
    async prune(one) {
      rmSync(join(desk, "plan.md"), { force: true });
      await call(one, "ingest", { paths: [desk], project: "kiln", prune: true, yes: true });
      one.plan = undefined;
    },
    /** A backup, some tidying that reaches the folder, and a restore that takes it back. */
    async restore(one) {
      const { path } = await call(one, "backup", {});
      await call(one, "forget", { project: "glaze", yes: true });
      await sync(one);
      // What it tidied away may have been forgotten elsewhere before, and its restore is the later word.
      for (const [id, state] of states) if (state === "forgotten") touch(id);
      await call(one, "restore", { path, yes: true });
    },
    async undoSync(one) {
      const { batch } = await call(one, "undo", { agent: "sync" });
      // What a sync had hidden comes back for everyone.
      if (batch) for (const [id, state] of states) if (state === "forgotten") touch(id);
    },
    /** One of its files is emptied or cut for good, on every machine. */
    async damage(one) {
      const own = (await one.memory.replicas()).folders[0]?.replicas.find(({ self }) => self).id;
      const name = pick(
        readdirSync(one.copy.path)
          .filter((file) => new RegExp(`^haima-${own}-\\d+-\\w+\\.jsonl$`).test(file))
          .sort(),
      );
      if (name) carrier.damage(name, pick([0, 40]));
    },
    async append(one) {
      const text = word();
      await call(one, "writePage", { page: "Pearl/shared", text });
      kept.add(text);
    },
    async draft(one) {
      const page = `Research/draft${pick([1, 2])}`;
      const [method, input] = pick([
        ["writePage", { page, text: word() }],
        ["writePage", { page, text: word() }],
        ["writePage", { page, text: word(), mode: "replace" }],
        ["deletePage", { page }],
        ["movePage", { page, to: `Research/draft${pick([1, 2, 3])}` }],
      ]);
      await change(one, method, undefined, input);
      story.push(`  ${method} ${JSON.stringify(input)}`);
    },
    /** A page that is purged, and made once more by the replica that purged it. */
    async card(one) {
      const page = `Chart/card${pick([1, 2])}`;
      const found = await one.memory.readPage({ page }).catch(() => undefined);
      const card = cards.get(page);
      if (found) {
        await call(one, "forget", { id: found.memory.id, purge: true });
        for (const text of found.text.match(/w\d+x\d+z/g)) purged.add(text);
        // A second purge may also take the new page, which its maker had not seen yet.
        kept.delete(card.text);
        card.purgers.push(one);
      } else if (!card || (card.purgers.length === 1 && card.purgers[0] === one && !card.isSecond)) {
        const text = word();
        await call(one, "writePage", { page, text });
        kept.add(text);
        cards.set(page, { text, purgers: [], isSecond: Boolean(card) });
      }
    },
  };
  const weighted = [...Object.keys(actions), "note", "note", "correct", "append", "draft", "mine"];

  const replicas = [];
  for (const leg of [sqliteLeg, sqliteLeg, sqliteLeg, postgresLegs[0] ?? sqliteLeg]) replicas.push(await start(leg));
  await note(replicas[0]);
  for (let step = 0; step < STEPS; step++) {
    time += Math.round(random() * 600_000);
    if (step === 20) replicas.push(await start(sqliteLeg, seed % 2 ? replicas[0] : undefined));
    const one = pick(replicas);
    if (random() < 0.4) {
      carrier.deliverSome(one.copy);
      const killAt = random() < 0.25 ? Math.floor(random() * 6) : Infinity;
      story.push(`${one.name} sync ${killAt}`);
      await sync(one, killAt);
      continue;
    }
    const [name, target] = [pick(weighted), pick(notes)];
    await actions[name](one, target).then(
      () => story.push(`${one.name} ${name} ${target.id}`),
      (error) => {
        // It has not heard of the record yet, or the record has moved on.
        if (!(error instanceof HaimaError && ["NOT_FOUND", "CONFLICT"].includes(error.code))) throw error;
      },
    );
  }

  async function converge() {
    for (let round = 0, moved = 1; moved > 0; round++) {
      expect(round, "rounds until all are quiet").toBeLessThan(12);
      moved = 0;
      for (const one of replicas) {
        moved += one.copy.inbox.length;
        carrier.deliverAll(one.copy);
        moved += await sync(one);
      }
    }
  }
  await converge();
  // Whatever the others' clocks said, the slowest machine's next change stands.
  const slowest = replicas.reduce((a, b) => (a.skew <= b.skew ? a : b));
  const last = notes.find(({ text }) => !purged.has(text));
  if (last) {
    await call(slowest, "revise", { id: last.id, importance: 0.125 });
    await converge();
  }

  const told = `${replicas.map(({ name, skew }) => `${name} ${skew / HOUR}h`).join(", ")}; ${story.join("; ")}\n`;
  const [first, ...others] = await Promise.all(replicas.map(({ memory }) => holdings(memory)));
  const without = (lines, rest) => lines.filter((line) => !rest.includes(line));
  for (const other of others) expect(without(other, first), told).toEqual(without(first, other));
  const [all, records] = [first.join("\n"), first.map((line) => JSON.parse(line))];
  const lost = [...kept].filter((text) => !purged.has(text) && !all.includes(text));
  const everywhere = [all, ...carrier.copies.map(({ path }) => bytesOf(path))].join("\n");
  const revived = [...purged].filter((text) => everywhere.includes(text));
  expect({ lost, revived }, told).toEqual({ lost: [], revived: [] });
  for (const [id, state] of states) expect(records.find((record) => record.id === id).state, told).toBe(state);
  if (last) expect(records.find(({ id }) => id === last.id).importance).toBe(0.125);
  const plans = records.flatMap(({ kind, state, text }) =>
    kind === "document" && state === "active" ? text.match(/w\d+x\d+z/)[0] : [],
  );
  const unshared = (texts) => texts.filter((text) => text && !copied.has(text));
  expect(plans, told).toEqual(expect.arrayContaining(unshared(replicas.map(({ plan }) => plan))));
  expect(new Set(plans).size, told).toBe(plans.length);
}

/** In this run two texts of one page each come to know the other as its past. */
const TANGLED_PAGE = 301;

test.for([...new Set([...Array.from({ length: RUNS }, (_, run) => FIRST + run), TANGLED_PAGE])])(
  "five replicas converge through a bad folder, and lose and revive nothing: seed %i",
  simulate,
);
