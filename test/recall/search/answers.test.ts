import { describe, expect, it } from "vitest";
import { renderSearch } from "../../../src/recall/search/render.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";

const VIEW = { timeZone: "UTC", isShell: false };
const OTHERS = ["The office plants are watered on Fridays", "Invoices go to the finance mailbox", "下週一開會討論報價"];

async function holding(notes) {
  const memory = await open(freshEnvironment());
  for (const note of notes) await memory.remember(typeof note === "string" ? { text: note } : note);
  return memory;
}

async function mined(files, memory) {
  const store = memory ?? (await holding([]));
  await store.ingest({ paths: [folder(files)], project: "app" });
  return store;
}

const session = (timestamp, ...turns) =>
  jsonLines(...turns.map((content, at) => ({ role: at % 2 === 0 ? "user" : "assistant", content, timestamp })));
const shown = async (memory, input) => renderSearch(await memory.search(input), VIEW, () => input);

describe("other wordings", () => {
  it("find what the query's own words miss, and take at most four", async () => {
    const note = "The worker segfaults when the queue is empty";
    const memory = await holding([note, ...OTHERS]);
    expect(await texts(memory, "daemon crash")).toEqual([]);
    expect(await texts(memory, "daemon crash", { also: ["worker segfault", " "] })).toEqual([note]);
    await expect(memory.search({ query: "a", also: [..."bcdef"] })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });

  it("stay bound by the query's operators", async () => {
    const memory = await holding(["redis pool", "postgres pool"]);
    expect(await texts(memory, "pool NOT redis", { also: ["redis"] })).toEqual(["postgres pool"]);
  });
});

describe("in a session with an agent", () => {
  const code = (name) => `\`\`\`ts\n${`const ${name} = retry(upload, { timeout: limit });\n`.repeat(8)}\`\`\`\n`;

  it("the explanation leads the plan and the code, and holds none of the code", async () => {
    const finding = "The upload timeout was caused by the proxy, because it closes idle sockets.";
    const reply = `Let me look at the upload timeout, and then I'll check the rest of it.\n\n${code("a")}${code("b")}\n${finding}`;
    const memory = await mined({ "a.jsonl": session("2025-03-01", "Please have a look", reply) });
    const { results } = await memory.search({ query: "upload timeout", explain: true });
    expect(results[0].text).toBe(finding);
    const quoted = results.find(({ text }) => text.startsWith("```"));
    expect(quoted.explain.quoted_boost).toBeLessThan(1);
    expect(quoted.heading).toBeUndefined();
  });

  it("a request leads to the end of its reply, however far that is", async () => {
    const end = "Done: a stale lock file kept it waiting.";
    const reply = `${["a", "b", "c", "d"].map(code).join("")}\n${end}`;
    const memory = await mined({ "a.jsonl": session("2025-03-01", "Why does the nightly export hang?", reply) });
    expect(await texts(memory, "why did the nightly export hang?")).toContain(end);
  });

  it("messages do not outbid a better document by their neighbours", async () => {
    const page = "The Lisbon warehouse opens at seven on weekdays.";
    const talk = [
      "Is the Lisbon warehouse big?",
      "The Lisbon warehouse is big.",
      "Who runs the Lisbon warehouse?",
      "Rui runs the Lisbon warehouse.",
    ];
    const memory = await mined({
      "hours.md": page,
      "a.jsonl": session("2025-03-01", ...talk),
      "b.jsonl": session("2025-03-02", ...OTHERS),
    });
    expect((await texts(memory, "When does the Lisbon warehouse open?"))[0]).toBe(page);
  });
});

describe("near-copies", () => {
  const RULE = "Deploys of the billing service must run with 3 replicas in Oslo";

  it("are one result, which counts the others and leaves their places free", async () => {
    const other = "Billing deploys are announced in the channel";
    const memory = await holding([other, RULE, `**${RULE}.**`, `Please: ${RULE.toUpperCase()}`]);
    const { results } = await memory.search({ query: "billing deploys replicas", limit: 2 });
    expect(results.map(({ copies }) => copies)).toEqual([2, undefined]);
    expect((await memory.search({ query: "billing deploys replicas", copies: true })).results).toHaveLength(4);
    expect(results[1].text).toBe(other);
    expect(await shown(memory, { query: "replicas" })).toContain("and 2 more like it");
  });

  it("are found wherever their layout puts an identifier", async () => {
    const said =
      "getUserName in lib/session_cache.ts returns null when readSessionCache finds it cold, which breaks max_retries";
    const memory = await holding(Array.from({ length: 12 }, (_, at) => `${"-".repeat(at + 1)} ${said}`));
    expect((await memory.search({ query: "null cold" })).results.map(({ copies }) => copies)).toEqual([11]);
  });

  it.each([
    [RULE, RULE.replace("3", "5")],
    [RULE, RULE.replace("Oslo", "bergen")],
    [RULE, RULE.replace("must", "must not")],
    ["replicas move from Oslo to Bergen", "replicas move from Bergen to Oslo"],
    ["replicas > 3", "replicas < 3"],
    ["replicas 由張三負責", "replicas 由李四負責"],
    ["replicas 可以刪除", "replicas 不可以刪除"],
  ])("are never %s and %s", async (one, other) => {
    expect((await texts(await holding([one, other]), "replicas")).sort()).toEqual([one, other].sort());
  });

  it("put a changed value's later version first, unless the question names the earlier", async () => {
    const later = `${RULE.replace("3", "12")} today`;
    const memory = await holding([{ text: later, time: "2025-06-01" }, { text: RULE, time: "2025-01-01" }, ...OTHERS]);
    expect(await texts(memory, "billing replicas")).toEqual([later, RULE]);
    expect(await texts(memory, "billing 3 replicas")).toEqual([RULE, later]);
  });
});

describe("across languages", () => {
  it.each([
    ["資料庫的密碼多久更換？", "The database password is rotated every month"],
    ["where is the backup of the database?", "数据库的备份在第二台机器上"],
    ["コンソールの警告", "The console prints a warning at start"],
    ["economic forecast", "経済の予測は来週です"],
  ])("%s finds %s", async (query, note) => {
    expect((await texts(await holding([note, ...OTHERS]), query))[0]).toBe(note);
  });
});

describe("a weak match", () => {
  it("is called one, names the words that nothing matched, and still gives the nearest", async () => {
    const memory = await holding(["The staging database listens on port 5433", "快取放在第二台機器", ...OTHERS]);
    expect(await memory.search({ query: "which port does the staging database use?" })).toMatchObject({ weak: false });
    const input = { query: "who renews the TLS certificate for staging?" };
    expect(await memory.search(input)).toMatchObject({
      weak: true,
      unmatched: ["renews", "TLS", "certificate"],
      results: { length: 1 },
    });
    expect(await shown(memory, input)).toMatch(/^Weak match.*Nothing matched: renews, TLS, certificate\./);
    expect(await memory.search({ query: "快取的加密演算法" })).toMatchObject({ weak: true, unmatched: ["加密演算法"] });
  });

  it.each([
    ["軟體許可證", "软件许可证"],
    ["網路連線斷開", "网络连接总是断开"],
    ["服务器的内存", "伺服器的記憶體不夠"],
    ["打印机驱动程序", "印表機的驅動程式要更新"],
    ["配送をなぜ延期しましたか", "雪のため配送を延期した"],
    ["배포를 왜 미뤘나요", "오류가 있어서 배포를 화요일로 미뤘습니다"],
  ])("is not %s, where %s is stored", async (query, text) => {
    const memory = await holding([text, ...OTHERS]);
    expect(await memory.search({ query, limit: 1 })).toMatchObject({ weak: false, results: [{ text }] });
  });

  it("takes a word in katakana whole, however many of its sounds are stored", async () => {
    const memory = await holding(["プロジェクトとキシリトールの設定", ...OTHERS]);
    expect(await memory.search({ query: "プロキシを設定する手順" })).toMatchObject({ unmatched: ["プロキシ", "手順"] });
  });

  it("names the project or the filter that nothing passes, and shows the filters in force", async () => {
    const memory = await holding([
      { text: "port 5433", project: "api", tags: ["db"] },
      { text: "port 80", project: "api", topic: "web" },
    ]);
    const cause = async (filter) => (await memory.search({ query: "port", ...filter })).cause;
    expect(await cause({ project: "apu" })).toContain('project named "apu"');
    expect(await cause({ project: "api", speaker: "Mei", tags: ["db"] })).toContain('filter speaker "Mei"');
    expect(await cause({ tags: ["db"], topic: "web" })).toContain("together");
    expect(await cause({ query: "zebra", project: "api" })).toBeUndefined();
    expect(await shown(memory, { query: "port", project: "api", tags: ["db"] })).toMatch(
      /^Only project "api", tags "db"\./,
    );
  });
});

it.each([["\n"], ["\r\n"]])("gives the line of a hit in a text file (%j)", async (newline) => {
  const lines = [
    "",
    "",
    "# Guide 🦀",
    "",
    ...Array.from({ length: 300 }, (_, n) => `Step ${n} is routine 🦀 and needs no care.`),
    "",
    "## Rescue",
    "Pull the red lever.",
  ];
  const memory = await mined({ "guide.md": lines.join(newline), "a.jsonl": session("2025-03-01", "A lever?", "Yes") });
  for (const query of ["lever", "step 150", "step 0"]) {
    const { line, text } = (await memory.search({ query, kind: "document" })).results[0];
    expect(lines[line - 1], query).toBe(text.split(/\r?\n/)[0]);
  }
  expect(await shown(memory, { query: "rescue" })).toContain("guide.md:306");
  expect((await memory.search({ query: "lever", kind: "message" })).results[0].line).toBeUndefined();
});
