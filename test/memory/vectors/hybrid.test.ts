import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { failing, MODELS, mockServer, SMALL_MODEL, toyEndpoint } from "../../support/models.ts";
import { texts } from "../../support/store.ts";

const conversation = (count, text) =>
  folder({ "talk.jsonl": jsonLines(...Array.from({ length: count }, (_, i) => ({ role: "user", content: text(i) }))) });

async function toyStore(leg, settings = {}, more = {}) {
  const endpoint = await toyEndpoint();
  const store = await leg.create({ embeddings: { ...endpoint.settings.embeddings, ...settings }, ...more });
  return { store, endpoint, memory: await store.open() };
}

async function rememberAll(memory, notes) {
  for (const text of notes) await memory.remember({ text });
}

describe.each(LEGS)("search by meaning on $name", (leg) => {
  it("finds a paraphrase that keywords miss, right after it was stored", async () => {
    const { memory } = await toyStore(leg);
    await rememberAll(memory, ["car serviced", "tea ordered", "doctor booked"]);
    expect(await texts(memory, "automobile", { mode: "keyword" })).toEqual([]);
    for (const [mode, used] of [
      ["auto", "hybrid"],
      ["hybrid", "hybrid"],
      ["vector", "vector"],
    ]) {
      const found = await memory.search({ query: "automobile", mode });
      expect([found.mode, found.degraded, found.results[0].text]).toEqual([used, undefined, "car serviced"]);
    }
  });

  it.each([
    "Mei: my physician was late again and again today\nBo: how annoying for you\nMei: and my automobile broke down on the way",
    '<Mei>: "my physician was late again and again today"\n<Bo>: "and your automobile broke down on the way"\n<Mei>: "yes"',
    "**Mei:** my physician was late again and again today\n\n**Bo:** oh\n\n**Mei:** and my\nautomobile broke down on the way",
  ])("takes a conversation to be about its last turn, not its speakers: %j", async (query) => {
    const { memory, endpoint } = await toyStore(leg);
    await rememberAll(memory, ["car", "doctor"]);
    expect((await texts(memory, query, { mode: "vector" }))[0]).toBe("car");
    expect(JSON.stringify(endpoint.requests.map(({ body }) => body))).not.toMatch(/Mei|Bo\b/);
  });

  it("applies operators before the cut by meaning alone", async () => {
    const { memory } = await toyStore(leg);
    await memory.ingest({ paths: [conversation(70, () => "cache redis")], global: true });
    await memory.remember({ text: "the cache runs on memcached these days" });
    expect(await texts(memory, "cache NOT redis", { mode: "vector" })).toEqual([
      "the cache runs on memcached these days",
    ]);
  });

  it("hides what is private, forgotten or superseded", async () => {
    const { store, memory } = await toyStore(leg);
    await (await store.open({ agent: "other" })).remember({ text: "car secret", private: true });
    await memory.forget({ id: [(await memory.remember({ text: "car forgotten" })).id] });
    const old = await memory.remember({ text: "car red" });
    await memory.remember({ text: "car blue", supersedes: [old.id] });
    expect(await texts(memory, "automobile", { mode: "vector" })).toEqual(["car blue"]);
  });

  it("keeps to a query's operators", async () => {
    const { memory } = await toyStore(leg);
    await rememberAll(memory, ["car red", "car blue"]);
    expect(await texts(memory, "car NOT red")).toEqual(["car blue"]);
  });
});

describe.each(ENGINES)("many vectors on $name", (leg) => {
  it.each([
    ["exactly", 1e6],
    ["by index", 100],
  ])("searched %s, are filtered before the cut", async (_, index_from) => {
    const { memory } = await toyStore(leg, { index_from });
    await memory.ingest({ paths: [conversation(700, (i) => `car car car n${i}`)], project: "a" });
    await memory.remember({ text: "one old car parked far behind the shed", project: "b" });
    for (const mode of ["vector", "hybrid"]) {
      expect(await texts(memory, "automobile", { project: "b", mode })).toEqual([
        "one old car parked far behind the shed",
      ]);
    }
    expect((await texts(memory, "n417", { mode: "vector" }))[0]).toBe("car car car n417");
  });
});

describe("the HNSW file", () => {
  async function indexed() {
    const made = await toyStore(sqliteLeg, { index_from: 100 });
    await made.memory.ingest({ paths: [conversation(200, (i) => `item n${i}`)], project: "a" });
    const directory = join(made.store.home, "vectors");
    return { ...made, files: () => readdirSync(directory).map((name) => join(directory, name)) };
  }

  it("serves other handles, together with what is newer than it", async () => {
    const { store, memory, files } = await indexed();
    const other = await store.open();
    expect((await texts(other, "n42", { mode: "vector" }))[0]).toBe("item n42");
    await memory.remember({ text: "car" });
    expect((await texts(other, "vehicle", { mode: "vector" }))[0]).toBe("car");
    expect(files()).toHaveLength(1);
  });

  it("answers under a filter as an exact scan does, while what passes it changes", async () => {
    const { store, memory, endpoint } = await indexed();
    const word = (i) => ["car", "tea", "doctor", "shed", "kiln"][i % 5];
    const note = (i) => `${word(i)} ${word(i >> 1)} k${i} ${`k${i % 7} `.repeat(i % 4)}`;
    await memory.ingest({ paths: [conversation(900, note)], project: "a" });
    await memory.ingest({ paths: [conversation(300, (i) => note(900 + i))], project: "b" });
    await memory.ingest({ paths: [conversation(30, (i) => note(1_200 + i))], project: "c" });
    const exact = await store.open({ embeddings: { ...endpoint.settings.embeddings, index_from: 1e6 } });
    let id = null;
    for (const change of [
      () => undefined,
      async () => ({ id } = await memory.remember({ text: "car k3", project: "c" })),
      () => memory.revise({ id, project: "b" }),
      () => memory.forget({ id: [id] }),
    ]) {
      await change();
      for (const project of ["b", "c"]) {
        const ask = (from) => texts(from, "automobile k3", { project, mode: "vector", limit: 5 });
        expect(await ask(memory)).toEqual(await ask(exact));
      }
    }
  });

  it("is only a cache: damaged, it is dropped and built again", async () => {
    const { memory, files } = await indexed();
    writeFileSync(files()[0], "not an index");
    expect((await texts(memory, "n42", { mode: "vector" }))[0]).toBe("item n42");
    expect(files()).toEqual([]);
    await memory.reindex({});
    expect(files()).toHaveLength(1);
  });

  it("does not outlive a purge", async () => {
    const { memory, files } = await indexed();
    const [{ id }] = (await memory.search({ query: "n42", mode: "vector" })).results;
    await memory.forget({ id: [id], purge: true });
    expect(files()).toEqual([]);
    expect(await texts(memory, "n42", { mode: "vector" })).not.toContain("item n42");
  });
});

describe("with a real model", () => {
  const NOTES = [
    "I am allergic to peanuts",
    "The cat is called Miso",
    "We moved the cache to Redis on Friday",
    "Ticket ZQ-7731 covers the office plants",
    "The outage was caused by an expired certificate",
  ];

  it("one command switches it on; paraphrases and identifiers are found, and nonsense finds nothing", async () => {
    const store = await sqliteLeg.create({ models: MODELS });
    const before = await store.open();
    await rememberAll(before, NOTES);
    expect(await before.enableEmbeddings({ model: SMALL_MODEL })).toMatchObject({ passages: 5, backlog: 0 });
    const memory = await store.open();
    expect((await texts(memory, "food I must avoid"))[0]).toBe(NOTES[0]);
    expect((await texts(memory, "why was the site down"))[0]).toBe(NOTES[4]);
    expect((await texts(memory, "ZQ-7731"))[0]).toBe(NOTES[3]);
    for (const query of ["qwpzk vlorth", "mmnbv 8hgt"]) expect(await texts(memory, query)).toEqual([]);
  });
});

describe("later stages", () => {
  const NOTES = [
    "green tea and black tea",
    "tea is in the cupboard above the sink",
    "some tea went cold on the desk last night",
  ];

  async function withReranker(answer, settings = {}) {
    const { url, requests } = await mockServer(answer);
    const memory = await (await sqliteLeg.create({ rerank: { url, model: "m", ...settings } })).open();
    await rememberAll(memory, NOTES);
    return { memory, requests };
  }
  const likesCupboards = ({ body }) => ({
    results: body.documents.map((text, index) => ({ index, relevance_score: text.includes("cupboard") ? 5 : -5 })),
  });

  it("a reranker is blended in by its weight, and left out of keyword mode", async () => {
    const strong = await withReranker(likesCupboards, { weight: 0.7 });
    expect((await texts(strong.memory, "tea", { mode: "keyword" }))[0]).toBe(NOTES[0]);
    expect(strong.requests).toEqual([]);
    expect((await texts(strong.memory, "tea")).slice(0, 2)).toEqual([NOTES[1], NOTES[0]]);
    expect((await texts((await withReranker(likesCupboards, { weight: 0.1 })).memory, "tea"))[0]).toBe(NOTES[0]);
  });

  it("benchmark times each stage that is set up, and reports one that fails", async () => {
    const { url } = await mockServer(() => failing(401));
    const { memory } = await toyStore(sqliteLeg, { index_from: 50 }, { rerank: { url, model: "m" } });
    await memory.ingest({ paths: [conversation(60, (i) => `item n${i}`)], project: "a" });
    expect((await memory.benchmark({ queries: 4 })).timings).toMatchObject([
      { name: "keyword", runs: 4 },
      { name: "embeddings endpoint", runs: 4 },
      { name: "exact vector", runs: 4 },
      { name: "hnsw", recall: 100 },
      { name: "hybrid", runs: 4 },
      { name: "reranker", error: expect.stringContaining("401") },
    ]);
  });

  it("a failing reranker leaves the first order, and says so", async () => {
    const { results, degraded } = await (await withReranker(() => failing(401))).memory.search({ query: "tea" });
    expect([results.length, degraded]).toEqual([3, expect.stringContaining("Not reranked")]);
  });

  it("an imagined answer finds what the question's words do not, only when asked for", async () => {
    const { url, requests } = await mockServer(() => ({
      choices: [{ message: { content: "It is kept in a cupboard." } }],
    }));
    const memory = await (await sqliteLeg.create({ llm: { url, model: "m" } })).open();
    await rememberAll(memory, NOTES);
    expect([await texts(memory, "oolong storage"), requests]).toEqual([[], []]);
    expect(await texts(memory, "oolong storage", { expand: true })).toEqual([NOTES[1]]);
  });
});

describe.each(ENGINES)("the backlog on $name", (leg) => {
  it("is embedded newest first, each text once, and without the code that messages quote", async () => {
    const { memory, endpoint } = await toyStore(leg);
    const day = (timestamp, text) =>
      jsonLines(...Array.from({ length: 70 }, (_, i) => ({ role: "assistant", content: text(i), timestamp })));
    const code = `\`\`\`js\n${"const wheels = spin(axle);\n".repeat(12)}\`\`\`\n`;
    const files = {
      "a.jsonl": day("2025-06-01", (i) => `new ${i}`),
      "b.jsonl": day("2025-01-01", () => `old car\n\n${code}`),
    };
    await memory.ingest({ paths: [folder(files)], global: true });
    await memory.reindex({});
    const sent = endpoint.requests.flatMap(({ body }) => body.input).filter((text) => text.startsWith("assistant"));
    expect(sent.slice(0, 64).every((text) => text.includes("new"))).toBe(true);
    expect(sent.filter((text) => !text.includes("new"))).toEqual(["assistant: old car"]);
    expect((await memory.status()).backlog.embeddings).toBe(0);
    expect((await texts(memory, "automobile"))[0]).toBe("old car");
    expect((await texts(memory, "axle"))[0]).toContain("spin(axle)");
  });

  it("does not call a match weak that is near in meaning", async () => {
    const { memory } = await toyStore(leg);
    await rememberAll(memory, ["car", "tea"]);
    expect(await memory.search({ query: "automobile" })).toMatchObject({ weak: false });
    expect(await memory.search({ query: "automobile", mode: "keyword" })).toMatchObject({ weak: true });
  });
});
