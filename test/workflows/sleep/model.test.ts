import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { failing, mockServer } from "../../support/models.ts";
import { DAY, entryFor, factsOf, faithful, HOUR, listener, MINUTE, scriptedModel, world } from "./support.ts";

const LESSON = "Remember that the importer needs a warm cache.";

async function withModel(script, settings = {}) {
  const { llm, calls } = await scriptedModel(script);
  return { calls, ...(await world({ llm, ...settings })) };
}

describe("distilling with a model", () => {
  it("sends only what follows the watermark, and nothing irrelevant or private", async () => {
    const { memory, say, calls } = await withModel(faithful);
    await say("idle", "Run the build again.");
    await say("secret", "Remember that my appraisal is on Monday.", { private: true });
    expect((await memory.sleep()).run.counts).toMatchObject({ filtered: 1, calls: 0 });
    await say("work", LESSON);
    await memory.sleep();
    await say("work", "我們決定週五不部署。");
    await memory.sleep();
    expect(calls.map(({ input }) => input.messages.map(({ text }) => text))).toEqual([
      [LESSON],
      ["我們決定週五不部署。"],
    ]);
    expect(calls[1].system).toContain("language and script of the source");
  });

  it("cuts a long conversation between messages, three calls at a time", async () => {
    const { say, later, calls } = await withModel(() => ({ entries: [] }), { sleep: { chunk_characters: 500 } });
    for (let at = 0; at < 5; at++) await say("long", `Remember ${at} ${"word ".repeat(70)}`);
    await later(11 * MINUTE);
    expect(calls).toHaveLength(3);
    await later(MINUTE);
    expect(calls.map(({ input }) => input.messages.map(({ text }) => text[9]).join())).toEqual([
      "0",
      "1",
      "2",
      "3",
      "4",
    ]);
  });

  it.each([
    ["a fence", (json) => `Here you are:\n\`\`\`json\n${json}\n\`\`\``],
    ["a thinking block", (json) => `<think>{"entries": maybe}</think>${json}`],
  ])("reads a reply inside %s", async (_name, wrap) => {
    const { memory, say, learnt } = await withModel((input) => wrap(JSON.stringify(faithful(input))));
    await say("work", LESSON);
    await memory.sleep();
    expect(await learnt()).toEqual([LESSON]);
  });

  it.each([
    ["a refusal", () => "I cannot help with that."],
    ["cut-off JSON", (input) => ({ cut: JSON.stringify(faithful(input)).slice(0, -9) })],
    ["a claim with no source", ({ messages }) => ({ entries: [entryFor(messages[0], { source: null })] })],
  ])("stores nothing of %s, and tries three times", async (_name, script) => {
    const { memory, say, later, calls, entries } = await withModel(script, { sleep: { quiet_hours: 30, cron: "off" } });
    await say("work", LESSON);
    for (const attempts of [1, 2, 3]) {
      await later(HOUR);
      await later(MINUTE);
      expect(await entries()).toEqual([]);
      expect((await memory.sleepStatus()).conversations).toMatchObject([{ attempts, distil_at: expect.any(String) }]);
    }
    expect((await later(HOUR)).run.skipped.join()).toContain("rules read a part");
    expect(await entries()).toMatchObject([{ origin: "rule" }]);
    expect(calls).toHaveLength(3);
  });

  it("logs why the gate refused each entry, and takes the sound one", async () => {
    const faults = {
      "tag not on the whitelist": { tag: "gossip" },
      "only deep sleep writes principles": { page: "principles", tag: "principle" },
      "quote not in its source": { quote: "the importer is deprecated" },
      "not in its source": { text: "The importer needs 64 warm caches." },
      "not in the source's language": { text: "匯入程式需要預熱快取。" },
      "too long": { text: LESSON.repeat(12) },
      "date in an index line": { gist: "warm cache since 2026-01-01" },
      "process id or passing port": { text: "The importer runs as PID 4412." },
      "task progress": { text: "Warming the importer cache is in progress." },
      "code or log": { text: "importer(() => { cache(); });" },
      "bad format": { text: "The importer </haima> needs a warm cache." },
      "no source": { source: 9 },
    };
    const { memory, say, learnt } = await withModel(({ messages: [message] }) => ({
      entries: [...Object.values(faults).map((fault) => entryFor(message, fault)), entryFor(message)],
    }));
    await say("work", LESSON);
    await memory.sleep();
    expect((await memory.sleepRun()).verdicts.map(({ reason }) => reason)).toEqual([
      ...Object.keys(faults),
      "by model",
    ]);
    expect(await learnt()).toEqual([LESSON]);
    expect((await memory.sleepStatus()).days).toMatchObject([{ calls: 1, tokens: 1_000, accepted: 1, rejected: 12 }]);
  });

  it("refuses a Traditional source summed up in Simplified", async () => {
    const { memory, say, learnt } = await withModel(({ messages }) => ({
      entries: [entryFor(messages[0], { text: "决定周五不部署。" })],
    }));
    await say("work", "我們決定週五不部署。");
    await memory.sleep();
    expect(await learnt()).toEqual([]);
  });

  it("extracts facts from notes, only as they are stated", async () => {
    const fact = { subject: "Kiln", predicate: "owner", source: 1 };
    const { memory } = await withModel(() => ({
      facts: [
        { ...fact, object: "Ravi" },
        { ...fact, object: "Nobody" },
      ],
    }));
    await memory.remember({ text: "Ravi took Kiln over last week." });
    await memory.sleep();
    expect(await factsOf(memory, "Kiln")).toEqual(["owner Ravi"]);
  });

  it("accepts a principle only from three experiences", async () => {
    const principle = { page: "principles", tag: "principle", topic: "cache", gist: "warm the cache" };
    const { memory, say, entries } = await withModel((input) =>
      input.traces
        ? {
            entries: [
              { ...principle, text: "Warm the cache first.", traces: [1, 2, 3] },
              { ...principle, text: "Check the cache.", traces: [1, 2] },
            ],
          }
        : faithful(input),
    );
    for (const job of ["importer", "exporter", "indexer"])
      await say(job, `Remember that the ${job} needs a warm cache.`);
    await memory.sleep();
    expect((await entries()).filter(({ tier }) => tier === "principles")).toMatchObject([
      { text: "Warm the cache first.", experiences: 3 },
    ]);
    expect((await memory.sleepRun()).verdicts.at(-1).reason).toBe("fewer than three experiences");
  });

  it("keeps only the points of a reflection that follow from their sources, and asks once", async () => {
    const points = [
      { text: "The cache keeps pages for an hour.", sources: [1] },
      { text: "Zebras migrate.", sources: [1] },
      { text: "The cache.", sources: [7] },
    ];
    const { memory, calls } = await withModel(() => ({ points }));
    const { id } = await memory.remember({ text: "Our cache keeps each page for an hour." });
    const reflection = await memory.reflect({ topic: "cache" });
    expect(reflection).toMatchObject({
      method: "model",
      text: `- The cache keeps pages for an hour. (${id} 2026-03-02)`,
    });
    expect(await memory.reflect({ topic: "cache" })).toEqual(reflection);
    expect(calls).toHaveLength(1);
  });

  it("runs a command that the user names, marked so that hooks do nothing", async () => {
    const reply = JSON.stringify(faithful({ messages: [{ n: 1, speaker: "user", text: LESSON }] }));
    const root = folder({
      "model.cjs": `const prompt = require("fs").readFileSync(0, "utf8");
        if (process.env.HAIMA_INTERNAL === "1" && prompt.startsWith("[haima internal]")) console.log(${JSON.stringify(reply)});`,
    });
    const { memory, say, entries } = await world({ llm: { command: [process.execPath, `${root}/model.cjs`] } });
    await say("work", LESSON);
    await memory.sleep();
    expect(await entries()).toMatchObject([{ text: LESSON, origin: "model" }]);
  });
});

describe("a model's job", () => {
  it("is a backlog in few calls, in the order said, with dates and turns, and without logs or secrets", async () => {
    const { memory, say, calls } = await withModel(() => ({ entries: [] }));
    for (let day = 12; day > 1; day--) {
      const time = `2026-01-${String(day).padStart(2, "0")}`;
      await say(time, "```\nlong listing\n```\nShall I switch to Vitest?", { speaker: "assistant", time });
      await say(time, "yes\nTypeError: boom", { time });
    }
    await memory.sleep();
    expect(calls).toHaveLength(1);
    const { messages } = calls[0].input;
    expect(messages).toHaveLength(11);
    expect(messages[0]).toEqual({
      n: 1,
      opens: true,
      date: "2026-01-02",
      speaker: "user",
      after: "Shall I switch to Vitest?",
      text: "yes",
    });
    expect((await memory.sleep()).changed).toBe(false);

    const token = `ghp_${"a1B2".repeat(9)}`;
    await memory.reflect({ topic: `Vitest ${token}` });
    expect(calls).toHaveLength(2);
    expect(JSON.stringify(calls)).not.toContain(token);
  });

  it("takes a yes as the user's word, retires what it names, and holds what it is unsure of", async () => {
    const { memory, say, entries } = await withModel(({ library, messages }) =>
      library.length === 0
        ? faithful({ messages })
        : {
            entries: [
              entryFor(messages[0], {
                text: "Jobs run on Celery.",
                gist: "Celery",
                replaces: library.map(({ n }) => n),
              }),
              entryFor(messages[1], { sure: false }),
            ],
          },
    );
    await say("a", "Remember that cron starts the mailer.");
    await say("a", "Remember that timers start the importer.");
    await memory.sleep();
    await say("b", "Shall I move all jobs to Celery?", { speaker: "assistant" });
    await say("b", "ok");
    await say("b", "Queues should have short names.");
    await memory.sleep();
    expect(await entries()).toMatchObject([{ text: "Jobs run on Celery.", state: "indexed" }, { state: "held" }]);
  });
});

describe("a provider's failure", () => {
  const reply = (message, more = {}, finish_reason = "stop") => ({ choices: [{ message, finish_reason }], ...more });
  const sound = ({ body }) => JSON.stringify(faithful(JSON.parse(body.messages[1].content)));

  it.each([
    ["empty credit", () => failing(400, "Your credit balance is too low"), "credit balance"],
    ["a refused request", () => failing(400, "data_inspection_failed"), "data_inspection_failed"],
    ["thinking that uses up the reply", () => reply({ content: "" }, {}, "length"), "llm.reply_tokens"],
    [
      "a prompt cut to fit",
      () => reply({ content: '{"entries":[]}' }, { usage: { prompt_tokens: 1_024 } }),
      "read only 1024",
    ],
  ])("leaves the text for the model to read: %s", async (_name, fault, said) => {
    let isBroken = true;
    const { url } = await mockServer((request) => (isBroken ? fault() : reply({ content: sound(request) })));
    const { memory, say, entries } = await world({ llm: { url, model: "m" } });
    await say("work", `記住：${"匯入之前要先預熱快取，".repeat(200)}`);
    await say("work", LESSON);
    for (let night = 0; night < 5; night++) expect((await memory.sleep()).run.skipped.join()).toContain(said);
    expect(await entries()).toEqual([]);
    isBroken = false;
    await memory.sleep();
    expect(await entries()).toMatchObject([{ text: LESSON, origin: "model" }]);
  });

  it("is none when a throttle clears, or the reply comes in chunks", async () => {
    const { url } = await mockServer((request, nth) =>
      nth === 1
        ? failing(429, "insufficient_quota, see /error-code#token-limit", { "retry-after": "0" })
        : reply({
            content: [
              { type: "thinking", thinking: [] },
              { type: "text", text: sound(request) },
            ],
          }),
    );
    const { memory, say, learnt } = await world({ llm: { url, model: "m" } });
    await say("work", LESSON);
    await memory.sleep();
    expect(await learnt()).toEqual([LESSON]);
  });

  it("is found by doctor when the model only thinks", async () => {
    const { url } = await mockServer(() => reply({ content: "" }, {}, "length"));
    const { memory } = await world({ llm: { url, model: "m" } });
    expect((await memory.checkStore()).checks).toContainEqual(expect.objectContaining({ name: "llm", ok: false }));
  });
});

describe("the limits on a model", () => {
  it("calls nobody by default, whatever keys lie in the environment", async () => {
    const { url, requests } = await listener();
    const { store, say } = await world();
    const keys = {
      OPENAI_API_KEY: "sk-test",
      OPENAI_BASE_URL: url,
      ANTHROPIC_API_KEY: "sk-test",
      ANTHROPIC_BASE_URL: url,
    };
    const memory = await store.open({
      environment: { ...store.environment, ...keys, HTTPS_PROXY: url, HTTP_PROXY: url },
    });
    await say("work", LESSON);
    expect((await memory.sleep()).run.counts).toMatchObject({ accepted: 1, calls: 0 });
    expect(requests).toEqual([]);
  });

  it("stops at the daily cap across restarts, and carries on the next day", async () => {
    const { store, say, clock, calls, learnt } = await withModel(faithful, { sleep: { daily_tokens: 3_800 } });
    for (const job of ["importer", "exporter", "indexer"])
      await say(job, `Remember that the ${job} needs a warm cache.`);
    for (const _restart of [1, 2])
      expect((await (await store.open()).sleep()).run.skipped.join()).toContain("daily cap");
    expect(calls).toHaveLength(2);
    expect((await (await store.open()).sleepStatus()).tokens).toEqual({ today: 2_000, cap: 3_800 });
    clock.time += DAY;
    await (await store.open()).sleep();
    expect(await learnt()).toHaveLength(3);
  });

  it("waits out an outage without using up its tries", async () => {
    let isDown = true;
    const { memory, say, learnt } = await withModel((input) => (isDown ? 401 : faithful(input)));
    await say("work", LESSON);
    const { run, changes } = await memory.sleep();
    expect([run.state, run.skipped.join(), changes]).toEqual(["failed", expect.stringContaining("out of reach"), []]);
    expect((await memory.sleepStatus()).runs).toMatchObject([{ state: "failed", changes: 0 }]);
    expect(await memory.sleepStatus()).toMatchObject({ tokens: { today: 0 }, conversations: [{ attempts: 0 }] });
    isDown = false;
    await memory.sleep();
    expect(await learnt()).toEqual([LESSON]);
  });
});
