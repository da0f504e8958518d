import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

const CACHE = "週五把快取改成Redis之後延遲降了一半";
const OTHERS = ["下週一開會討論報價", "我們為什麼不去吃飯", "The deploy script lives in ops/", "備份每天凌晨三點執行"];

describe.each(LEGS)("search on $name", (leg) => {
  async function holding(notes, shared = {}) {
    const memory = await (await leg.create(shared)).open();
    for (const note of notes) await memory.remember(typeof note === "string" ? { text: note } : note);
    return memory;
  }

  it("finds one- and two-character words, in either script, width or case", async () => {
    const memory = await holding([CACHE, ...OTHERS]);
    for (const query of ["快取", "延遲", "延迟", "redis", "Ｒｅｄｉｓ", "半"])
      expect(await texts(memory, query), query).toEqual([CACHE]);
    expect((await texts(memory, "我們為什麼要換掉快取？"))[0]).toBe(CACHE);
  });

  it("keeps apart words whose characters fold together, and highlights the stored script", async () => {
    const memory = await holding(["头发", "发布", "ﬁle 𠮷田說延遲很高"]);
    expect(await texts(memory, "頭髮")).toEqual(["头发"]);
    expect(await texts(memory, "發佈")).toEqual(["发布"]);
    const [{ text, highlights }] = (await memory.search({ query: "延迟", highlight: true })).results;
    expect(highlights.map(([start, end]) => text.slice(start, end))).toEqual(["延遲"]);
  });

  it("finds a Korean or Japanese noun of one character under any particle", async () => {
    const notes = [
      "키는 금고에 있다",
      "차를 창고에 두었다",
      "집에서 일한다",
      "돈이 부족해서 예산을 줄였다",
      "猫が好きです",
    ];
    const memory = await holding([...notes, "편집 회의", "子猫の写真"]);
    for (const [index, query] of [
      "키가 어디 있어?",
      "차는 어디야?",
      "집은",
      "돈은 왜 없어?",
      "猫について教えて",
    ].entries())
      expect(await texts(memory, query), query).toEqual([notes[index]]);
  });

  it("finds regional terms, Japanese, Korean and radicals", async () => {
    const notes = ["伺服器記憶體不足", "明日の会議は中止", "배포를 미뤘다", "三個\u2f08", "软件更新"];
    const memory = await holding(notes);
    for (const [index, query] of ["服务器内存", "会議", "배포", "人", "軟體"].entries()) {
      expect(await texts(memory, query), query).toEqual([notes[index]]);
    }
  });

  it("takes any input as a query, and ranks exact identifiers first", async () => {
    const exact = [
      "INC-204 is closed",
      "pinned to v3.10.2",
      "raise max_retries to 5",
      "written in C++",
      "call getUserName",
    ];
    const memory = await holding([
      ...exact,
      "INC-205 affects 204 users",
      "v3.2 has 10 fixes",
      "max retries reached",
      "written in C",
    ]);
    for (const query of [
      "blue-green",
      "lib/db.ts",
      "it's",
      "key:val",
      '"open',
      "NOT",
      "(",
      "*",
      "50%",
      "「報價」",
      "a\0b",
      "a AND",
      "error at 0x1f\n".repeat(1_500),
    ]) {
      await expect(memory.search({ query })).resolves.toHaveProperty("results");
    }
    for (const [index, query] of ["INC-204", "v3.10.2", "max_retries", "C++", "user name"].entries()) {
      expect((await texts(memory, query))[0], query).toBe(exact[index]);
    }
  });

  it("obeys quotes and operators in a short query, and only favours quotes in prose", async () => {
    const [pool, swimming, redis, chinese] = [
      "the connection pool is full",
      "a connection to the swimming pool",
      "redis pool",
      "快取連線已滿",
    ];
    const memory = await holding([pool, swimming, redis, chinese, "連線很快，取消了"]);
    const found = async (query) => (await texts(memory, query)).sort();
    expect(await found('"connection pool"')).toEqual([pool]);
    expect(await found("redis NOT red")).toEqual([redis]);
    expect(await found("pool AND redis")).toEqual([redis]);
    expect(await found("pool NOT connection")).toEqual([redis]);
    expect(await found('pool NOT "swimming pool"')).toEqual([redis, pool]);
    expect(await found("(redis OR swimming) AND pool")).toEqual([swimming, redis]);
    expect(await found("連線 AND 快取")).toEqual([chinese]);
    expect(await found("連線 NOT 快取")).toEqual(["連線很快，取消了"]);
    expect(await texts(memory, 'A: "redis?"\nB: "no idea"')).toEqual([redis]);
    const prose = await texts(memory, 'What did we say about the "connection pool" last time?');
    expect(prose[0]).toBe(pool);
    expect(prose).toContain(swimming);
  });

  it("tells an empty store from no match, and returns nothing for stray characters", async () => {
    const memory = await holding([]);
    expect(await memory.search({ query: "快取" })).toMatchObject({ results: [], empty: true });
    for (const text of [CACHE, ...OTHERS]) await memory.remember({ text });
    for (const query of ["火星殖民地的一天", "快遞", "what is the zxqv?", "我們的潛水艇呢"]) {
      const { results, empty } = await memory.search({ query });
      expect({ results, empty }, query).toEqual({ results: [], empty: undefined });
    }
  });

  it("applies every filter before the cut", async () => {
    const store = await leg.create();
    const memory = await store.open();
    const strong = Array.from({ length: 5_000 }, (_, n) => ({
      role: "user",
      content: `timeout timeout retry ${n}`,
      timestamp: "2025-01-01",
    }));
    await memory.ingest({ paths: [folder({ "a.jsonl": jsonLines(...strong) })], project: "a" });
    const weak = "A long note that mentions, among many other unrelated matters of the day, one timeout.";
    const other = await store.open({ agent: "scout" });
    await other.remember({
      text: weak,
      project: "b",
      topic: "odd",
      tags: ["rare"],
      time: "2020-05-05",
      speaker: "Mei",
      chat: "Ops",
    });
    const filters = [
      { project: "b" },
      { topic: "odd" },
      { tags: ["rare"] },
      { agent: "Scout" },
      { until: "2020-05-05" },
      { speaker: "mei" },
      { chat: "ops" },
    ];
    for (const filter of filters)
      expect(await texts(memory, "timeout retry", filter), JSON.stringify(filter)).toEqual([weak]);
    expect(await texts(memory, "timeout retry", { project: "a" })).toHaveLength(10);
  });

  it("finds a weak match in a large project, behind strong ones elsewhere", async () => {
    const memory = await holding([]);
    const said = (count, text) => Array.from({ length: count }, (_, n) => ({ role: "user", content: `${text} ${n}` }));
    const weak = "A long note that mentions, among many other unrelated matters of the day, one timeout.";
    for (const [project, messages] of Object.entries({ a: said(1_500, "timeout retry"), b: said(5_500, "hello") }))
      await memory.ingest({ paths: [folder({ "a.jsonl": jsonLines(...messages) })], project });
    await memory.remember({ text: weak, project: "b" });
    expect(await texts(memory, "timeout retry", { project: "b" })).toEqual([weak]);
  });

  it("hides a superseded memory, and labels it when history is asked for", async () => {
    const memory = await holding([]);
    const old = await memory.remember({ text: "埠號用 7001" });
    const { id } = await memory.remember({ text: "埠號改用 7002", supersedes: [old.id] });
    expect(await texts(memory, "埠號")).toEqual(["埠號改用 7002"]);
    const { results } = await memory.search({ query: "7001", history: true });
    expect(results).toMatchObject([{ id: old.id, state: "superseded", superseded_by: id }]);
    await expect(memory.remember({ text: "埠號改用 7003", supersedes: [old.id] })).rejects.toMatchObject({
      code: "CONFLICT",
    });
    expect(await texts(memory, "7003")).toEqual([]);
  });

  it("gives a snippet of a huge note, which `get` pages through whole", async () => {
    const text = `${"無關緊要的句子。".repeat(11_000)}最後的暗號是海馬。`;
    const memory = await holding([text]);
    const [hit] = (await memory.search({ query: "暗號", budget: 40 })).results;
    expect(hit).toMatchObject({ cut: true, text: "最後的暗號是海馬。" });
    expect(text.slice(hit.offset).startsWith(hit.text)).toBe(true);
    let whole = "";
    for (let offset = 0; offset !== null; ) {
      const page = await memory.get({ id: hit.id, offset, budget: 20_000 });
      whole += page.text;
      expect(page.remaining).toBe(text.length - whole.length);
      offset = page.next_offset;
    }
    expect(whole).toBe(text);
  });

  it("fills the budget whatever the results' script, and says when more is left", async () => {
    const english = Array.from({ length: 9 }, (_, i) => `報價 ${i}: ${"some words on the price ".repeat(18)}`);
    const chinese = Array.from({ length: 9 }, (_, i) => `合約 ${i}：${"條款還在討論。".repeat(60)}`);
    const memory = await holding([...english, ...chinese]);
    expect(await memory.search({ query: "報價" })).toMatchObject({ results: { length: 9 }, more: 0 });
    const { results, more } = await memory.search({ query: "合約" });
    expect(results.map(({ cut }) => cut)).toEqual([undefined, undefined, undefined, true]);
    expect(more).toBeGreaterThan(0);
  });

  it("finds the best among near equals, however small the budget", async () => {
    const pad = (times) => "Other routine matters were discussed at some length here. ".repeat(times);
    const others = Array.from({ length: 10 }, (_, i) => `${i}. A bad connection. A pool. A timeout. ${pad(6)}`);
    const memory = await holding([`${pad(3)}The connection pool timeout is a minute. ${pad(4)}`, ...others]);
    expect((await texts(memory, "connection pool timeout", { budget: 30 }))[0]).toContain("pool timeout is a minute");
  });

  it("takes a conversation to be about its last turn", async () => {
    const memory = await holding(["週末去爬山", "鋼琴在客廳", ...OTHERS]);
    const talk = (first, last) => `小美：今天一直想到${first}的事\n助手：然後呢\n小美：後來又一直想到${last}的事`;
    expect((await texts(memory, talk("爬山", "鋼琴")))[0]).toBe("鋼琴在客廳");
    expect((await texts(memory, talk("鋼琴", "爬山")))[0]).toBe("週末去爬山");
  });

  it("returns the answer that follows a matching question, though they share no word", async () => {
    const said = (speaker, text, chat = "trip") => ({ speaker, text, chat });
    const memory = await holding([
      said("Ana", "Which hotel did you book for Kyoto?"),
      said("Bo", "Lunch?", "other"),
      said("Ken", "Sakura Inn, two nights."),
    ]);
    expect(await texts(memory, "Which hotel did we book in Kyoto?")).toEqual([
      "Which hotel did you book for Kyoto?",
      "Sakura Inn, two nights.",
    ]);
    expect(await texts(memory, "Kyoto")).toHaveLength(1);
  });

  it("reads date filters in the configured zone, and refuses impossible ones", async () => {
    const memory = await holding([{ text: "late meeting", time: "2026-03-01T17:30:00Z" }], {
      time_zone: "Asia/Taipei",
    });
    expect(await texts(memory, "meeting", { since: "2026-03-02", until: "2026-03-02" })).toHaveLength(1);
    expect(await texts(memory, "meeting", { until: "2026/3/1" })).toEqual([]);
    for (const filter of [{ since: "2026-02-30" }, { since: "2026-03-02", until: "2026-01-01" }, { until: "soon" }]) {
      await expect(memory.search({ query: "meeting", ...filter })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    }
  });
});
