import { writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { zipOf } from "./chat-samples.ts";
import { folder, jsonLines, read } from "./conversations.ts";

const withStrayByte = (text) => Buffer.concat([Buffer.from(text), Buffer.from([0xe9]), Buffer.from(" end\n")]);

describe("a file that only looks like a chat is kept whole", () => {
  it.each([
    [
      "diary.txt",
      "2026/01/05 09:00 - Decision: Postgres\n2026/01/05 10:00 - rang the bank\n2026/01/06 09:00 - Todo: visa\n",
    ],
    ["diary.txt", "2026/01/05 (一)\n09:00\t站會\t討論快取\n10:30\trang the bank\n14:00\t看牙醫\n"],
    ["talks.json", [{ speaker: "Amy", abstract: "how we rang the bank", text: "Keynote" }]],
    ["staff.json", [{ name: "rang the bank", role: "Designer", content: "Owns the brand" }]],
    ["index.json", { create_time: 1, mapping: { id: "keyword" }, notes: "rang the bank" }],
  ])("%s %j", async (name, content) => {
    expect((await read(name, content)).documents).toMatchObject([{ text: expect.stringContaining("rang the bank") }]);
  });
});

describe("nothing said is lost", () => {
  it("beside a list of messages", async () => {
    const ticket = { id: 7, description: "The certificate expired", history: [{ author: "amy", message: "opened" }] };
    expect((await read("ticket.json", ticket)).said).toEqual([
      "system: description: The certificate expired",
      "amy: opened",
    ]);
  });

  it.each([
    [
      "[LINE] B.txt",
      '2026/01/05(Mon)\n10:00\tAmy\t"plan\n09:00\ttea\n11:00\tmuseum"\n10:05\tBob\tok\n',
      "plan\n09:00\ttea\n11:00\tmuseum",
    ],
    ["[LINE] B.txt", "2026.01.05 Monday\n10:00 Amy plan\n09:00 tea first\n10:05 Bob ok\n", "plan\n09:00 tea first"],
    [
      "WhatsApp Chat with B.txt",
      '13/01/2026, 10:00 - Amy: plan\n13/01/2026, 9:00 - tea\nthen\n13/01/2026, 10:01 - Amy named it "Trip: Japan"\n13/01/2026, 10:05 - Bob: ok\n',
      "plan\n13/01/2026, 9:00 - tea\nthen",
    ],
  ])("after a time inside a message of %s", async (name, content, first) => {
    expect((await read(name, content)).said).toEqual([`Amy: ${first}`, "Bob: ok"]);
  });

  it("to the speaker's name, or to another speaker", async () => {
    const line = "2026.01.05 Monday\n10:00 Amy We ship\n10:01 Bob 好 明天見\n10:02 Amy We will\n10:03 Bob 好 沒問題\n";
    expect((await read("[LINE]Team.txt", line)).said.slice(0, 2)).toEqual(["Amy: We ship", "Bob: 好 明天見"]);
    const talk =
      "Amy: Shall we ship?\nBob: Yes, we should.\nStephen: No, we wait.\nAmy: Then Monday.\nBob: Fine by me.\n";
    expect((await read("talk.txt", talk)).said[2]).toBe("Stephen: No, we wait.");
  });

  it("in Slack's links, shared messages and blocks", async () => {
    const day = [
      {
        text: "<https://example.com/x/plan|plan>",
        attachments: [{ from_url: "https://example.com", text: "preview" }],
      },
      { text: "see this", attachments: [{ is_share: true, from_url: "https://example.com", text: "we ship" }] },
      { blocks: [{ type: "section", text: { type: "mrkdwn", text: "build failed" } }] },
    ].map((message, at) => ({ type: "message", ts: `170000000${at}.0001`, user: "U1", ...message }));
    expect((await read("2026-01-05.json", day)).messages.map(({ text }) => text)).toEqual([
      "plan (https://example.com/x/plan)",
      "see this\nwe ship",
      "build failed",
    ]);
  });
});

describe("encodings", () => {
  it.each(["我們決定改用新的資料庫", "Café, résumé, déjà vu"])("refuse UTF-8 with a stray byte: %s", async (text) => {
    await expect(read("a.md", withStrayByte(`${text}\n`))).rejects.toMatchObject({
      message: expect.stringMatching(/^Line 2 holds bytes/),
    });
  });

  it("refuse a stray byte far into a streamed chat, but not a U+FFFD that was written", async () => {
    const start = jsonLines(Array.from({ length: 3_000 }, (_, i) => ({ role: "user", content: `line number ${i}` })));
    const streamed = { maxBytes: 70_000 };
    await expect(read("a.jsonl", withStrayByte(start), streamed)).rejects.toMatchObject({ code: "FILE_CORRUPT" });
    const written = start + jsonLines([{ role: "user", content: "a \uFFFD b" }]);
    expect((await read("a.jsonl", written, streamed)).said.at(-1)).toBe("user: a \uFFFD b");
  });

  it("apply a named one only to what is not UTF-8", async () => {
    for (const bytes of [Buffer.from("報價單"), iconv.encode("報價單", "big5")])
      expect((await read("a.md", bytes, { encoding: "big5" })).documents[0].text).toBe("報價單");
  });
});

it("reads a JSON chat's dates in the order given", async () => {
  const chat = jsonLines([{ role: "a", content: "x", timestamp: "01/02/2026 10:00" }]);
  expect((await read("a.jsonl", chat, { dateOrder: "dmy" })).times).toEqual(["2026-02-01T02:00:00"]);
  expect((await read("a.jsonl", chat, { dateOrder: "mdy" })).times).toEqual(["2026-01-02T02:00:00"]);
});

it("takes a short row that stands apart for a table's title", async () => {
  const { documents } = await read("a.csv", "Report,2026\n\nname,team,pay\nAmy,x,1\nBob,y,2\n");
  expect(documents[0].text).toMatch(/^Report 2026\n\n\| name \| team \| pay \|\n\| ---/);
});

it("leaves files of secrets out of an archive", async () => {
  const { documents, skipped } = await read("a.zip", zipOf({ "app/prod.env": "PASS=horse", "app/a.md": "kept" }));
  expect([documents.map(({ text }) => text), skipped]).toEqual([["kept"], { "file of secrets": 1 }]);
});

describe("mining", () => {
  it("keeps one version of a file that turns from a note into a chat, back, and blank", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const root = folder();
    const found = async (text) => {
      await memory.ingest({ paths: [writeFiles(root, { "a.txt": text })] });
      return texts(memory, "launch");
    };
    expect(await found("the launch is soon")).toEqual(["the launch is soon"]);
    expect(await found("User: when is the launch?\nAssistant: Friday")).toEqual(["when is the launch?"]);
    expect(await found("the launch is soon")).toEqual(["the launch is soon"]);
    expect(await found("\r\n\r\n")).toEqual([]);
  });

  it.runIf(process.platform === "linux")("says when a file's name is not UTF-8", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const root = folder({ "a.md": "fine" });
    writeFileSync(Buffer.concat([Buffer.from(join(root, "b")), iconv.encode("報價.md", "big5")]), "text");
    expect((await memory.ingest({ paths: [root] })).errors).toMatchObject([
      { message: expect.stringContaining("is not UTF-8") },
    ]);
  });
});
