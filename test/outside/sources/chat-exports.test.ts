import { join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { chatgpt, claudeExport, slackFiles, telegramChat, zipOf } from "./chat-samples.ts";
import { folder, read, readPath } from "./conversations.ts";

describe("ChatGPT", () => {
  const edited = () =>
    chatgpt("c1", [
      ["q1", "root", "user", "改用 MySQL"],
      ["a1", "q1", "assistant", "好，MySQL"],
      ["q2", "root", "user", "改用 MariaDB"],
      ["a2", "q2", "assistant", "MariaDB it is\ue200cite\ue202turn0\ue201."],
    ]);

  it("follows the current branch, with each message's own time", async () => {
    const { said, times, skipped, conversations } = await read("conversations.json", [edited()]);
    expect(said).toEqual(["user: 改用 MariaDB", "assistant: MariaDB it is."]);
    expect(times).toEqual(["2023-11-14T22:15:20", "2023-11-14T22:16:20"]);
    expect(skipped).toEqual({ "abandoned branch": 2 });
    expect(conversations).toMatchObject([{ key: "chatgpt:c1", title: "資料庫 c1", complete: true }]);
  });

  it.each([
    ["See \ue200url\ue202the docs\ue202https://example.com\ue201 now", "See [the docs](https://example.com) now"],
    ["See \ue200url\ue202the docs\ue202turn0search1\ue201 now", "See the docs now"],
    ['Buy \ue200product_entity\ue202["turn0product1","Kiln 5"]\ue201.', "Buy Kiln 5."],
    ['At \ue200entity\ue202["place","Caf\\u00e9 \\"X\\"",0]\ue201.', 'At Café "X".'],
    ['At \ue200entity\ue202["place","Kiln\ue201.', 'At ["place","Kiln.'],
    ["\ue203Tea is up\ue204【12†source】【4:0†a.pdf】【注意】", "Tea is up【注意】"],
  ])("keeps the words of a marker, and drops the rest %#", async (written, shown) => {
    const { said } = await read("conversations.json", [chatgpt("c1", [["a1", "root", "assistant", written]])]);
    expect(said).toEqual([`assistant: ${shown}`]);
  });

  it("takes the newest leaf, and warns, when no branch is current", async () => {
    const { said, warnings } = await read("conversations.json", [{ ...edited(), current_node: null }]);
    expect(said[0]).toBe("user: 改用 MariaDB");
    expect(warnings).toHaveLength(1);
  });

  it("survives a cycle and 20,000 levels", async () => {
    const cycle = chatgpt("c1", [
      ["a", "b", "user", "one"],
      ["b", "a", "assistant", "two"],
    ]);
    const deep = chatgpt(
      "c2",
      Array.from({ length: 20_000 }, (_, n) => [`n${n}`, `n${n - 1}`, "user", `m${n}`]),
    );
    expect((await read("conversations.json", [cycle, deep])).messages).toHaveLength(20_002);
  });

  it("reads every shard of a zip, and counts what it leaves out", async () => {
    const parts = [
      { content_type: "image_asset_pointer" },
      { content_type: "audio_transcription", text: "語音" },
      "看圖",
    ];
    const odd = chatgpt("c2", [
      ["s", "root", "system", ""],
      ["u", "s", "user", { content_type: "multimodal_text", parts }],
      ["t", "u", "assistant", { content_type: "thoughts" }],
      ["o", "t", "tool", "output"],
    ]);
    const zip = zipOf({
      "conversations-000.json": [edited()],
      "conversations-001.json": [odd],
      "chat.html": "<html><body>改用 MariaDB</body></html>",
      "user.json": { email: "a@example.com" },
      "file-1.png": "x",
    });
    const { said, skipped, documents } = await read("export.zip", zip);
    expect(said).toEqual(["user: 改用 MariaDB", "assistant: MariaDB it is.", "user: 語音\n\n看圖"]);
    expect(skipped).toMatchObject({
      "not text": 1,
      reasoning: 1,
      "tool call or output": 1,
      "an export's side file": 2,
    });
    expect(documents).toEqual([]);
  });

  const large = JSON.stringify(
    Array.from({ length: 300 }, (_, n) => chatgpt(`c${n}`, [["u", "root", "user", `${n}"\\𠮷 `.repeat(3000)]])),
  );

  it.each([
    ["conversations.json", large],
    ["export.zip", zipSync({ "conversations.json": Buffer.from(large) }, { level: 0 })],
  ])("streams %s past the size limit, and resumes from a cursor", async (name, content) => {
    const path = join(folder({ [name]: content }), name);
    const { records, messages } = await readPath(path, { maxBytes: 1000 });
    expect(messages.map((message) => message.text)).toEqual(
      Array.from({ length: 300 }, (_, n) => `${n}"\\𠮷 `.repeat(3000)),
    );
    const stop = records.findIndex((record) => record.kind === "cursor");
    const resumed = await readPath(path, { cursor: records[stop].cursor });
    expect(resumed.messages).toHaveLength(300 - stop);
    const another = await read("conversations.json", [edited()], { cursor: records[stop].cursor });
    expect(another.messages).toHaveLength(2);
  });

  it.each([
    ["NO_MESSAGES", "[]"],
    ["NO_MESSAGES", JSON.stringify([chatgpt("c", [])])],
    ["FILE_CORRUPT", JSON.stringify([edited(), edited()]).slice(0, -50)],
  ])("reports %s", async (code, content) => {
    await expect(read("conversations.json", content)).rejects.toMatchObject({ code });
  });
});

describe("Claude.ai", () => {
  it("keeps text and attachments, and drops reasoning and abandoned branches", async () => {
    const { said, conversations, skipped } = await read("conversations.json", claudeExport);
    expect(said).toEqual([
      "user: 請看報價\n\n[報價.txt]\n總價三萬",
      "assistant: The total is 30,000.",
      "user: no blocks here",
    ]);
    expect(conversations[0].title).toBe("報價");
    expect(skipped).toEqual({ "abandoned branch": 1, reasoning: 1 });
  });
});

describe("Slack", () => {
  const said = [
    "陳小美: @Ben Wu 請看 #研發 的 文件 (https://example.com/a) <ok> &",
    "deploy: Build passed",
    "Ben Wu: Looks good",
  ];

  it("reads a zip, naming people and joining a thread across days", async () => {
    const result = await read("slack.zip", zipOf(slackFiles));
    expect(result.said).toEqual(said);
    expect(result.conversations.map(({ title }) => title)).toEqual(["#研發", "#研發", "#研發"]);
    expect(result.conversations[2].key).toBe(result.conversations[0].key);
    expect(result.documents).toEqual([]);
  });

  it("finds the names beside a day file", async () => {
    const result = await readPath(join(folder(slackFiles), "研發/2026-01-05.json"));
    expect(result.said).toEqual(said.slice(0, 2));
    expect(result.times[0]).toBe("2026-01-05T03:04:05");
  });

  it("reads channel names in a zip that does not mark them as UTF-8", async () => {
    const zip = Buffer.from(zipOf(slackFiles));
    for (let at = zip.indexOf("PK\x01\x02"); at >= 0; at = zip.indexOf("PK\x01\x02", at + 1)) zip[at + 9] = 0;
    expect((await read("slack.zip", zip)).conversations[0].title).toBe("#研發");
  });
});

describe("Telegram", () => {
  it("reads one chat", async () => {
    const { said, times, skipped } = await read("result.json", telegramChat, { timeZone: "UTC" });
    expect(said).toEqual(["小美: 見 文件 (https://example.com)", "Ben: [Forwarded from News]\nRain today"]);
    expect(times[0]).toBe("2026-01-05T03:04:05");
    expect(skipped).toEqual({ notice: 1 });
  });

  it("reads a whole account, with the chats that were left", async () => {
    const account = {
      about: "Here is the data you requested.",
      chats: { about: "", list: [telegramChat] },
      left_chats: { list: [{ ...telegramChat, name: "Old", id: 2 }] },
    };
    const { conversations, messages } = await read("result.json", JSON.stringify(account, null, 1));
    expect(conversations.map(({ title }) => title)).toEqual(["週末", "Old"]);
    expect(new Set(messages.map(({ key }) => key)).size).toBe(4);
  });
});

describe("LINE", () => {
  it.each([
    ["[LINE] 與小美的聊天記錄\r\n儲存日期：2026/01/06 10:00", "2026/01/05（一）", "下午03:04"],
    ["[LINE] 小美とのトーク履歴\r\n保存日時：2026/01/06 10:00", "2026/01/05(月)", "15:04"],
    ["[LINE] Chat history with 小美\r\nSaved on: 01/06/2026, 10:00", "Mon, 01/05/2026", "3:04 PM"],
    ["Chat history with 小美", "Mon, 05/01/2026", "15:04"],
  ])("reads %j", async (title, day, clock) => {
    const lines = [
      title,
      "",
      day,
      `${clock}\t小美\t"第一行`,
      '""第二行"""',
      `${clock}\t\tnotice`,
      `${clock}\tBen Wu\t[貼圖]`,
      `${clock}\tBen Wu\tok`,
      `${clock}\tBen Wu\tok`,
      "",
    ];
    const { said, times, conversations, messages } = await read("chat.txt", `\ufeff${lines.join("\r\n")}`);
    expect(said).toEqual(['小美: 第一行\n"第二行"', "Ben Wu: ok", "Ben Wu: ok"]);
    expect(times[0]).toBe("2026-01-05T07:04:00");
    expect(conversations[0].title).toBe("小美");
    expect(messages[1].key).not.toBe(messages[2].key);
  });

  it("reads the desktop's export, where spaces separate", async () => {
    const text =
      "2026.01.05 Monday\n15:04 Ben Wu see you\n15:05 小美 好 明天見\n15:06 Ben Wu bring tea\n15:07 小美 沒問題\n";
    expect((await read("a.txt", text)).said).toEqual([
      "Ben Wu: see you",
      "小美: 好 明天見",
      "Ben Wu: bring tea",
      "小美: 沒問題",
    ]);
  });

  it("leaves a diary alone", async () => {
    expect((await read("a.txt", "2026/01/05(月)\n09:00 起床 散歩\n12:00 昼食 蕎麦\n")).conversations).toEqual([]);
  });
});

describe("WhatsApp", () => {
  it.each([
    "2026/1/25 15:04 - ",
    "2026/1/25 下午3:04 - ",
    "\u200e[2026/1/25 下午3:04:00] ",
    "1/25/26, 3:04\u202fPM - ",
    "25/01/2026, 15:04 - ",
    "[25.01.26, 15:04:00] ",
  ])("reads lines that start with %j", async (stamp) => {
    const text = `${stamp}Messages are end-to-end encrypted.\n${stamp}小美: 時間: 三點\n第二行\n${stamp}Ben: <Media omitted>\n${stamp}Ben: ok\n`;
    const { said, times, conversations } = await read("WhatsApp Chat with 小美 (1).txt", text);
    expect(said).toEqual(["小美: 時間: 三點\n第二行", "Ben: ok"]);
    expect(times[0]).toBe("2026-01-25T07:04:00");
    expect(conversations[0].title).toBe("小美");
  });

  it("infers the order of dates from the whole file, and asks when it cannot", async () => {
    const text = "1/2/26, 15:04 - Ann: hi\n";
    expect((await read("a.txt", `${text}13/2/26, 15:04 - Ben: late\n`)).times[0]).toBe("2026-02-01T07:04:00");
    await expect(read("a.txt", text)).rejects.toMatchObject({ code: "FILE_AMBIGUOUS" });
    expect((await read("a.txt", text, { dateOrder: "mdy" })).times[0]).toBe("2026-01-02T07:04:00");
  });

  it("takes an iOS chat's title from its archive", async () => {
    const { conversations } = await read(
      "WhatsApp Chat - 家人.zip",
      zipOf({ "_chat.txt": "[2026/1/5 晚上9:04:05] 媽: 吃飯了\n" }),
    );
    expect(conversations).toMatchObject([{ title: "家人", messages: [{ time: Date.UTC(2026, 0, 5, 13, 4, 5) }] }]);
  });
});

describe("archives", () => {
  it("reads documents and inner archives, skips hidden files, and goes on after a bad entry", async () => {
    const zip = zipOf({
      "conversations.json": "[]",
      "筆記/a.md": "快取",
      ".env": "KEY=1",
      "in.zip": zipOf({ "b.txt": "cache" }),
    });
    const { documents, warnings } = await read("a.zip", zip);
    expect(documents.map(({ part, text }) => [part, text])).toEqual([
      ["筆記/a.md", "快取"],
      ["in.zip#b.txt", "cache"],
    ]);
    expect(warnings).toEqual([expect.stringContaining("NO_MESSAGES")]);
  });

  const encrypted = Buffer.from(zipOf({ "a.txt": "secret" }));
  encrypted[encrypted.indexOf("PK\x01\x02") + 8] |= 1;
  const understated = Buffer.from(zipOf({ "a.txt": "x".repeat(100_000) }));
  understated.writeUInt32LE(10, understated.indexOf("PK\x01\x02") + 24);

  it.each([
    ["ARCHIVE_LIMIT", () => zipSync({ "a.txt": new Uint8Array(70 * 2 ** 20) }, { level: 1 })],
    ["ARCHIVE_LIMIT", () => [1, 2, 3].reduce((inner) => zipOf({ "in.zip": inner }), zipOf({ "a.txt": "deep" }))],
    ["FILE_ENCRYPTED", () => encrypted],
    ["FILE_CORRUPT", () => understated],
    ["FILE_CORRUPT", () => zipOf({ "a.txt": "cut" }).subarray(0, 50)],
    ["NO_MESSAGES", () => zipOf({ "a.png": "x" })],
  ])("reports %s", async (code, make) => {
    await expect(read("a.zip", make())).rejects.toMatchObject({ code });
  });
});
