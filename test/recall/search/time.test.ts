import { describe, expect, it } from "vitest";
import { changingValues, LANGUAGES, TODAY } from "../../../bench/changing-values.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

const now = () => TODAY;

it.each(Object.keys(LANGUAGES))(
  "finds the present value of things that changed, and March's, in %s",
  async (language) => {
    const memory = await (await sqliteLeg.create({ now })).open();
    const { notes, probes } = changingValues(LANGUAGES[language], 1);
    for (const note of notes) await memory.remember(note);
    const missed = [];
    for (const { query, answer } of probes) if ((await texts(memory, query))[0] !== answer) missed.push(query);
    expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(probes.length * 0.025);
  },
);

describe.each(LEGS)("time and strength on $name", (leg) => {
  it("prefers the period that a question names, shows it, and drops nothing outside it", async () => {
    const memory = await (await leg.create({ now })).open();
    await memory.remember({ text: "部署失敗了，原因是憑證", time: "2025-11-05" });
    await memory.remember({ text: "部署失敗", time: "2025-11-14" });
    expect(await memory.search({ query: "上週三的部署" })).toMatchObject({
      period: { text: "上週三", from: expect.stringMatching(/^2025-11-05/) },
      results: [{ text: "部署失敗了，原因是憑證" }, { text: "部署失敗" }],
    });
  });

  it("lets age count only when asked, by the message's own time", async () => {
    const memory = await (await leg.create({ now })).open();
    await memory.remember({ text: "The backup target moved to a bucket in the second region", time: "2025-10-01" });
    const old = jsonLines({ role: "Mei", content: "backup target: tape", timestamp: "2023-05-08T10:00:00Z" });
    await memory.ingest({ paths: [folder({ "old.jsonl": old })], global: true });
    const first = async (query, options) => (await memory.search({ query, ...options })).results[0].time.slice(0, 4);
    expect(await first("backup target")).toBe("2023");
    expect(await first("backup target", { recency: 0.8 })).toBe("2025");
    expect(await first("current backup target")).toBe("2025");
    expect(await first("current backup target", { recency: 0 })).toBe("2023");
  });

  it("finds the newest version behind many that match better, however little is asked for", async () => {
    const memory = await (await leg.create({ now })).open();
    const earlier = Array.from({ length: 70 }, (_, i) => ({
      role: "user",
      content: `房租是 ${i} 元`,
      timestamp: 17e8 + i * 86_400,
    }));
    const files = Object.fromEntries(earlier.map((message, i) => [`${i}.jsonl`, jsonLines(message)]));
    await memory.ingest({ paths: [folder(files)], global: true });
    const newest = "跟房東談了很久，最後說好房租是 99 元";
    await memory.remember({ text: newest, time: "2025-06-01", chat: "home", speaker: "user" });
    expect(await texts(memory, "現在房租是多少？", { limit: 1, budget: 50 })).toEqual([newest]);
    expect(await texts(memory, "房租是多少？", { limit: 20 })).not.toContain(newest);
  });

  it("reads the time of a conversation's last turn alone", async () => {
    const memory = await (await leg.create({ now })).open();
    await memory.remember({ text: "the staging port is 7001", time: "2025-01-01" });
    await memory.remember({ text: "after the move, the staging port is 7002", time: "2025-06-01" });
    const query =
      "User: I had lunch yesterday.\nBot: Good. Was it nice?\nUser: It was.\nBot: Fine.\nUser: Tell me, what is the staging port now?";
    const { period, results } = await memory.search({ query });
    expect([period, results[0].text]).toEqual([undefined, "after the move, the staging port is 7002"]);
  });

  it("lets importance settle a tie", async () => {
    const memory = await (await leg.create()).open();
    await memory.remember({ text: "backup rule one", importance: 0.9 });
    await memory.remember({ text: "backup rule two" });
    expect((await texts(memory, "backup rule"))[0]).toBe("backup rule one");
  });
});

it("never lets an important note that was recalled 500 times outrank an exact match", async () => {
  const store = await sqliteLeg.create();
  const first = await store.open();
  await first.remember({ text: "rotate the signing key", importance: 0.2 });
  await first.remember({ text: "the key is under the mat", importance: 1 });
  for (let i = 0; i < 500; i++) await first.search({ query: "mat" });
  await first.close();
  const { results } = await (await store.open()).search({ query: "signing key", explain: true });
  expect(results.map(({ text }) => text)).toEqual(["rotate the signing key", "the key is under the mat"]);
  expect(results[1].explain.strength_boost).toBeCloseTo(1.11);
});
