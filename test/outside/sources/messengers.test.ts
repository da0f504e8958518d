import { readFileSync } from "node:fs";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { HaimaError } from "../../../src/base/errors.ts";
import { folder as supportFolder } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { casePath, caseText, readCase, timeline } from "./cases.ts";
import { read as readIn } from "./conversations.ts";

const read = (name, content, options = {}) => readIn(name, content, { timeZone: "UTC", ...options });
const KOREAN = [
  "15:05 A: 토요일에 등산 갈까요",
  "15:06 B: 좋아요 김밥 준비할게요",
  "2025-03-15T00:10 A: 우산도 챙기세요",
];

/** The file, a legacy encoding that can hold it, its messages and its title. */
const CHATS = [
  ["whatsapp-korean-short.txt", "cp949", KOREAN],
  ["whatsapp-korean-long.txt", "cp949", KOREAN],
  ["whatsapp-thai.txt", "", ["15:05 A: พรุ่งนี้ไปตลาดกัน", "15:06 B: ได้ เจอกันแปดโมง", "2025-03-15T08:01 A: ถึงแล้ว"]],
  [
    "whatsapp-marks.txt",
    "",
    ["15:05 A: The kayaks are booked", "15:06 B: I will bring the paddles", "2025-03-15T08:01 A: Meet at the jetty"],
  ],
  [
    "whatsapp-french.txt",
    "cp1252",
    [
      "15:05 A: Le marché ouvre à huit heures",
      "15:06 B: Je prends les paniers",
      "2025-03-15T08:02 A: Je suis devant la fontaine",
    ],
  ],
  [
    "whatsapp-finnish.txt",
    "cp1252",
    ["15:05 A: Sauna lämpiää kuudelta", "15:06 B: Tuon pyyhkeet", "2025-03-15T08:01 A: Avain on maton alla"],
  ],
  [
    "whatsapp-old-ios.txt",
    "",
    [
      "2015-03-14T15:05 A: The choir meets in the annex",
      "2015-03-14T15:06 B: I have the sheet music",
      "2015-03-15T08:01 A: Rehearsal starts at nine",
    ],
  ],
  ["line-calls.txt", "", ["15:05 甲: 駅に着いたら電話して", "15:30 乙: 通話時間が長くなってごめん"], "乙"],
  [
    "deepseek-conversations.json",
    "gbk",
    ["01:00 user: 朝北的阳台适合种什么", "01:02 assistant: 建议种薄荷和韭菜。"],
    "阳台种菜",
  ],
  [
    "chatgpt-canvas.json",
    "big5",
    [
      "09:00 user: 幫我寫一份讀書會公告",
      "09:03 assistant: 公告寫好了。",
      "09:04 user: 換個有風景的地方",
      "09:05 assistant: # 讀書會公告\n\n地點在頂樓花園。\n請自備茶杯。",
      "09:07 assistant: 改好了。",
    ],
  ],
  [
    "gemini-MyActivity.json",
    "",
    [
      "09:00 user: How long should dough rest?",
      "09:00 assistant: Overnight, cool & covered.",
      "09:05 user: And for rye flour?",
      "09:05 assistant: Give rye two hours more.",
    ],
  ],
  ["wechat.csv", "gbk", ["07:05 乙: 周六去植物园吗", "07:06 甲: 去，我带水壶\n九点南门见"]],
  ["wechat.json", "gbk", ["07:05 甲: 场地订在三号馆", "07:08 乙: 我带两筒球"], "羽毛球群"],
  ["wechat.txt", "gbk", ["15:05 乙: 打印机没纸了", "15:06 甲: 柜子第二层还有\n钥匙在抽屉里", "15:09 乙: 找到了"]],
  ["qq.txt", "gbk", ["09:05 甲: 周日去湖边拍日出", "09:06 乙: 我带三脚架\n还有备用电池"], "摄影小组"],
  [
    "kakaotalk-windows.txt",
    "cp949",
    [
      "15:05 A: 회의실은 삼층입니다",
      "15:06 B: 자료는 제가 출력할게요\n열 부면 될까요",
      "2025-03-15T00:10 A: 열두 부 부탁해요",
    ],
    "B",
  ],
  ["kakaotalk-android.txt", "cp949", ["15:05 A: 화분에 물 줬어요", "15:07 B: 고마워요 창문도 닫아 주세요"], "B"],
  ["feishu-messages.json", "gbk", ["07:05 ou_a: @乙 样品周五寄出", "07:06 乙: 收货安排\n前台代收，当天验货"]],
  ["discord.json", "", ["15:05 A: The boards are in the blue cupboard", "15:06 B: I will fetch the clocks"]],
  [
    "telegram-messages.html",
    "big5",
    ["07:05 甲: 明天河濱集合", "07:06 甲: 記得帶打氣筒\n還有雨衣", "07:07 乙: 我會晚十分鐘"],
    "單車團",
  ],
  [
    "meeting.vtt",
    "",
    ["- A: We should move the bike racks to the east gate.", "- B: Agreed, nuts & bolts are ordered."],
  ],
];

describe.each(CHATS)("%s", (name, legacy, messages, title = undefined) => {
  it("gives what was said, by whom and when", async () => {
    const result = await readCase(name);
    expect([timeline(result), result.warnings, result.documents]).toEqual([messages, [], []]);
    if (title) expect(result.conversations[0].title).toBe(title);
  });

  it("reads the same when saved another way", async () => {
    const text = caseText(name).replaceAll("\r\n", "\n");
    const forms = [
      text,
      `\ufeff${text.replaceAll("\n", "\r\n")}`,
      text.replaceAll("\n", "\r"),
      text.trimEnd(),
      `\n${text}\n\n`,
    ];
    forms.push(iconv.encode(text, "utf-16le", { addBOM: true }));
    // These two have too few letters outside ASCII for their code page to be detected.
    const encoding = /french|telegram/.test(name) ? legacy : undefined;
    if (legacy) expect(timeline(await read(name, iconv.encode(text, legacy), { encoding }))).toEqual(messages);
    for (const [at, form] of forms.entries()) expect(timeline(await read(name, form)), `form ${at}`).toEqual(messages);
  });
});

it("reads or clearly refuses any piece of an export", async () => {
  const names = [...CHATS.map(([name]) => name), "mail-base64.eml", "subtitles.srt"];
  const damage = fc.asyncProperty(fc.constantFrom(...names), fc.nat(2000), fc.nat(60), async (name, at, length) => {
    const bytes = readFileSync(casePath(name));
    const cut = at % bytes.length;
    const outcome = await read(name, Buffer.concat([bytes.subarray(0, cut), bytes.subarray(cut + length)])).catch(
      (error) => error,
    );
    expect(outcome instanceof HaimaError || outcome.records?.length > 0, String(outcome)).toBe(true);
  });
  await fc.assert(damage, { seed: 20, numRuns: 300 });
});

describe("WhatsApp", () => {
  it.each([
    "١٤\u200f/٣\u200f/٢٠٢٥، ٣:٠٥ م - ",
    "۱۴۰۳/۱۲/۲۴،\u200f ۱۵:۰۵ - ",
    "14/9/1446 هـ 3:05 م - ",
    "[14/3/68 15:05:00] ",
    "民國114/3/14 下午3:05 - ",
    "[R7/03/14 15:05:00] ",
    "2025. 03. 14. 15:05 - ",
    "14.03.25, 3:05 nachm. - ",
    "14/03/2025 3:05 da tarde - ",
    "14/3/25 3:05 p. m. - ",
    "14.03.2025 ÖS 3:05 - ",
    "14.03.2025 г., 15:05 - ",
    "2025-03-14 15 h 05 - ",
    "14-03-25 15:05 - ",
    "14.03.25 15.05.00: ",
    "Mar 14, 2025, 3:05 PM - ",
  ])("reads the stamp %j", async (stamp) => {
    const result = await read("a.txt", `${stamp}A: one\n${stamp}B: <Medien ausgeschlossen>\n${stamp}B: <b>two</b>\n`);
    expect([timeline(result), result.warnings]).toEqual([["15:05 A: one", "15:05 B: <b>two</b>"], []]);
  });

  it("finds a two-digit year that comes first, or says how it read the date", async () => {
    const chat = (...dates) => dates.map((date) => `${date} 15:05 - A: hi\n`).join("");
    expect((await read("a.txt", chat("25/3/14", "25/3/15", "25/3/17"))).times[0]).toBe("2025-03-14T15:05:00");
    expect((await read("a.txt", chat("25/3/14", "25/3/15"))).warnings).toEqual([
      expect.stringContaining("was read as 2014-03-25"),
    ]);
  });
});

it.each([
  "ศ. 14/03/2568 BE",
  "Jum, 14/03/2025",
  "vie, 14/3/2025",
  "2025년 3월 14일 금요일",
  "114/03/14（五）",
  "2025/03/14 週五",
])("reads LINE's day %j", async (day) => {
  const text = `[LINE] B\n\n${day}\n15:05\tA\tone\nDue 15/03/2025\n15:06\tB\t☎ Call time 3:12\n15:07\tB\t☎ 0912345678\n`;
  expect(timeline(await read("a.txt", text))).toEqual(["15:05 A: one\nDue 15/03/2025", "15:07 B: ☎ 0912345678"]);
});

it.each([
  [
    "a.txt",
    "Talk_1.txt\n저장한 날짜 : 2025. 3. 15. 오전 9:00\n\n2025년 3월 14일 금요일\n2025. 3. 14. 15:04: A님이 B님을 초대했습니다.\n2025. 3. 14. 오후 3:05, A : one\nC님이 들어왔습니다.\n2025. 3. 14. 15:06, B : two\n",
  ],
  [
    "a.txt",
    "Talk with B\nDate Saved : Mar 15, 2025 at 9:00 AM\n\nFriday, March 14, 2025\nMarch 14, 2025, 3:05 PM, A : one\nMar 14, 2025 at 3:06 PM, B : two\n",
  ],
  ["a.csv", "Date;User;Message\n2025-03-14 15:05:00;A;one\n2025-03-14 15:05:30;A;사진\n\n2025/3/14 15:06;B;two\n"],
  [
    "a.csv",
    "Chat\nType\tIsSender\tCreateTime\tStrContent\tStrTime\tNickName\n1\t1\t1.74E+09\tone\t2025/3/14 15:05\tA\n49\t0\t1741964760\t<msg><appmsg><title>two</title></appmsg></msg>\t\tB\n",
  ],
  [
    "a.txt",
    "KakaoTalk Chats with B\nDate Saved : 9:00AM, March 15, 2025\n\n3:05PM, March 14, 2025\n3:05PM, March 14, 2025, A : one\n3:06PM, March 14, 2025, B : two\n",
  ],
  ["微信.txt", "A 2025/3/14 15:05:00\none\n\nB 2025/3/14 15:06:00\ntwo\n"],
  [
    "a.csv",
    "AuthorID,Author,Date,Content,Attachments,Reactions\n1,A#1234,2025-03-14T15:05:00.0000000+00:00,one,,\n2,B,2025-03-14T15:05:30+00:00,Joined the server.,,\n2,B,14-Mar-25 03:06 PM,two,,\n",
  ],
  [
    "a.txt",
    `${"=".repeat(62)}\nGuild: G\nChannel: Text / c\n${"=".repeat(62)}\n\n[3/14/2025 3:05 PM] A\none\n\n{Attachments}\nhttps://example.com/a.png\n\n\n[3/14/2025 3:06 PM] B (pinned)\ntwo\n\n\n${"=".repeat(62)}\nExported 2 message(s)\n${"=".repeat(62)}\n`,
  ],
  [
    "a.json",
    {
      metadata: {},
      chatInfo: { name: "G" },
      messages: [
        ["A", "one", 5],
        ["A", "joined", 5, true],
        ["B", "two", 6],
      ].map(([name, text, minute, isSystemMessage]) => ({
        timestamp: `2025-03-14T15:0${minute}:00Z`,
        sender: { uin: "1", name },
        content: { text },
        isSystemMessage,
      })),
    },
  ],
])("reads another layout of a messenger: %s %j", async (name, content) => {
  expect(timeline(await read(name, content))).toEqual(["15:05 A: one", "15:06 B: two"]);
});

it("keeps the chats of one QQ file apart", async () => {
  const rule = "=".repeat(64);
  const chat = (name) =>
    `${rule}\n消息分组:好友\n${rule}\n消息对象:${name}\n${rule}\n\n2025-03-14 15:05:00 ${name}\n你好\n\n`;
  const { conversations } = await read(
    "a.txt",
    `消息记录（此消息记录为文本格式，不支持重新导入）\n\n${chat("甲")}${chat("乙")}`,
  );
  expect(conversations).toMatchObject(
    ["甲", "乙"].map((title) => ({ title, messages: [{ speaker: title, text: "你好" }] })),
  );
});

describe("assistants", () => {
  it("Qwen Code's and Cursor's transcripts", async () => {
    const qwen = await readCase("qwen-code.jsonl");
    expect(timeline(qwen)).toEqual(["09:00:11 user: 浇水间隔现在是多少", "09:00:15 assistant: 每三十六小时浇一次。"]);
    expect(qwen.conversations[0].directory).toBe("/srv/garden");
    expect((await readCase("cursor-transcript.jsonl")).said.join(" ")).toMatch(
      /^user: Why is the label printer slow\? assistant: I will look at its settings\.\s+(?:assistant: )?It redraws the logo for every label\.$/,
    );
  });

  it("Gemini's HTML", async () => {
    const cell = (body) =>
      `<div class="outer-cell mdl-cell"><p class="mdl-typography--title">Gemini Apps<br></p><div class="content-cell a">${body}</div><div class="content-cell b"></div></div>`;
    const page =
      cell("Prompted\u00a0Tea &amp; milk?<br>Mar 14, 2025, 9:00:00\u202fAM CET<br><p>Milk <b>last</b>.</p>") +
      cell("Used a feature<br>Mar 14, 2025, 8:00:00 AM CET<br>");
    expect(timeline(await read("MyActivity.html", page))).toEqual([
      "09:00 user: Tea & milk?",
      "09:00 assistant: Milk last.",
    ]);
  });

  it.each([
    ["(.*)樓.*", "\\1 $& 層", "# 讀書會公告\n\n地點在二 $& 層", 0],
    ["(.*.*.*.*.*.*.*.*.*.*.*.*.*.*)*x", "新的一行", "# 讀書會公告\n\n地點在二樓交誼廳。\n請自備茶杯。\n\n新的一行", 1],
  ])("a canvas edited by %s", async (pattern, replacement, text, warnings) => {
    const [chat] = JSON.parse(caseText("chatgpt-canvas.json"));
    chat.mapping.m5.message.content.text = JSON.stringify({ updates: [{ pattern, replacement }] });
    const result = await read("conversations.json", [chat]);
    expect([result.messages[3].text, result.warnings.length]).toEqual([text, warnings]);
  });

  const SPECSTORY = [
    "<!-- Generated by SpecStory, Markdown v2.1.0 -->",
    "# Slow labels (2025-03-14 09:00Z)",
    "<!-- cursor Session 0000-1111-2222 (2025-03-14 09:00Z) -->",
    "_**User (2025-03-14 10:05:00+0100)**_",
    "Why so slow?",
    "---",
    "_**Agent (model x, mode Agent)**_",
    "<think><details><summary>Thought Process</summary>\nhm\n</details></think>",
    "It redraws the logo.",
    '<tool-use data-tool-name="read"><details>\n_**User**_\noutput\n</details></tool-use>',
    "---",
    "_**Agent - sidechain**_",
    "A helper's words.",
  ].join("\n\n");

  it("SpecStory's and Cursor's Markdown", async () => {
    const story = await read("a.md", SPECSTORY.replaceAll("\n", "\r\n"));
    expect(timeline(story)).toEqual(["09:05 user: Why so slow?", "09:05 assistant: It redraws the logo."]);
    expect(story.conversations[0].title).toBe("Slow labels");
    const exported =
      "# Slow labels\n_Exported on 3/14/2025 at 17:05:00 GMT+8 from Cursor (1.0.0)_\n\n---\n\n**User**\n\nWhy so slow?\n\n---\n\n**Cursor**\n\nIt redraws the logo.\n\n---\n\n";
    expect(timeline(await read("a.md", exported))).toEqual(timeline(story));
  });

  it("SpecStory's history is mined with its repository", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const root = supportFolder({ ".specstory/history/a.md": SPECSTORY, ".specstory/.project.json": "{}" });
    expect(await memory.ingest({ paths: [root] })).toMatchObject({ added: 2, files: { read: 1 } });
  });
});

describe("a file that was read as a document", () => {
  it.each([
    [
      "a.txt",
      "14 mars 2025, 15:05 | Amy: salut\n14 mars 2025, 15:06 | Bob: ça va\n14 mars 2025, 15:07 | Amy: oui\n",
      1,
    ],
    ["a.csv", "发送人,时间,内容,设备\n甲,2025-03-14,你好,手机\n", 1],
    ["a.txt", "2025-03-14 15:05:00 INFO: up\n2025-03-14 15:05:01 WARN: slow\n2025-03-14 15:05:02 INFO: down\n", 0],
    ["a.txt", "2025-03-14 09:00:00 Morning run\nFive laps.\n\n2025-03-14 20:00:00 Dinner\nSoup.\n", 0],
    ["a.csv", "date,user,message,level\n2025-03-14,root,up,3\n", 0],
  ])("is reported only if it looks like a chat: %s %j", async (name, content, count) => {
    const { documents, warnings } = await read(name, content);
    expect([documents.length, warnings.filter((warning) => warning.includes("looks like a chat")).length]).toEqual([
      1,
      count,
    ]);
  });
});
