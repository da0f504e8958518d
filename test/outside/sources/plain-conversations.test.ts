import { describe, expect, it } from "vitest";
import { jsonLines, read } from "./conversations.ts";

const rows = [
  { role: "user", content: "週五不要部署", timestamp: "2023-05-01T02:00:00Z" },
  { role: "Caroline", content: "Agreed.\nMonday, then.", timestamp: "2023-05-01T02:01:00Z" },
];
const clean = jsonLines(rows);

describe("messages as JSON", () => {
  it.each([
    ["JSON Lines", "a.jsonl", clean],
    ["a BOM, CRLF and blank lines", "a.jsonl", `\ufeff\r\n${clean.replaceAll("\n", "\r\n\r\n")}`],
    ["UTF-16", "a.jsonl", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["another extension", "a.txt", clean],
    ["a torn last line", "a.jsonl", `${clean}{"role":"user","cont`],
    ["a header line", "a.jsonl", `{"exported":true}\n${clean}`],
    ["trailing commas", "a.jsonl", clean.replace(/\}\n$/, ",}\n")],
    ["a comment", "a.json", `// by hand\n${JSON.stringify(rows, null, 2)}`],
    ["an array", "a.json", JSON.stringify(rows, null, 2)],
    ["a messages key", "a.json", JSON.stringify({ title: "t", messages: rows }, null, 2)],
    [
      "other key names",
      "a.jsonl",
      jsonLines(
        rows.map((row) => ({ Speaker: row.role, TEXT: row.content, created_at: Date.parse(row.timestamp) / 1000 })),
      ),
    ],
    [
      "content blocks",
      "a.jsonl",
      jsonLines(rows.map((row) => ({ ...row, content: [{ type: "text", text: row.content }, { type: "image" }] }))),
    ],
  ])("reads %s", async (_, name, content) => {
    const { said, times } = await read(name, content);
    expect(said).toEqual(["user: 週五不要部署", "Caroline: Agreed.\nMonday, then."]);
    expect(times).toEqual(["2023-05-01T02:00:00", "2023-05-01T02:01:00"]);
  });

  it.each([
    ["lines", (many) => jsonLines(many)],
    ["an array on one line", (many) => JSON.stringify(many)],
    ["an indented object", (many) => JSON.stringify({ messages: many }, null, 1)],
  ])("reads a long conversation as %s", async (_, write) => {
    const many = Array.from({ length: 3000 }, (_, n) => ({ role: "小美", content: `第 ${n} 句話，說得很長` }));
    for (const maxBytes of [2 ** 24, 1000]) {
      const { said } = await read("a.json", write(many), { maxBytes });
      expect(said).toEqual(many.map((row) => `小美: ${row.content}`));
    }
  });

  it("keeps conversations on separate lines apart", async () => {
    const { conversations } = await read(
      "a.jsonl",
      jsonLines([{ messages: rows }, { conversations: [{ from: "human", value: "hi" }] }]),
    );
    expect(conversations.map((conversation) => conversation.messages.length)).toEqual([2, 1]);
    expect(conversations[0].key).not.toBe(conversations[1].key);
  });

  it("warns of a time that it cannot read", async () => {
    const { said, warnings } = await read(
      "a.jsonl",
      jsonLines([{ role: "user", content: "hi", timestamp: "01/02/2026" }]),
    );
    expect(said).toEqual(["user: hi"]);
    expect(warnings[0]).toContain("01/02/2026");
  });

  it.each([
    [{ name: "timeout", value: "30" }],
    [{ author: "魯迅", title: "故鄉", text: "我冒了嚴寒" }],
    [{ name: "Ann", role: "engineer", text: "Likes maps" }],
  ])("leaves the data row %j to the document readers", async (row) => {
    expect((await read("a.jsonl", jsonLines([row, row]))).conversations).toEqual([]);
  });

  it("refuses a conversation with no text", async () => {
    await expect(read("a.jsonl", jsonLines([{ role: "user", content: "" }]))).rejects.toMatchObject({
      code: "NO_MESSAGES",
    });
  });
});

describe("dialogue as plain text", () => {
  it("keeps a reply's own labels and code inside the reply", async () => {
    const reply = "Like this:\n\n```\nUser: root\n```\nNote: restart after.";
    expect((await read("a.md", `**User:** How?\n\n**Assistant:** ${reply}\n`)).said).toEqual([
      "user: How?",
      `assistant: ${reply}`,
    ]);
  });

  it("reads names, stamps and a title", async () => {
    const text =
      "週會\r\n[2026/1/5 下午3:04] 小美：快取要換嗎？\r\n阿明：換成 Redis。\r\n明天動手\r\n小美 (2026-01-05 15:10)：好，就這樣\r\n阿明：收到\r\n";
    const { said, times, documents } = await read("a.txt", text);
    expect(said).toEqual(["小美: 快取要換嗎？", "阿明: 換成 Redis。\n明天動手", "小美: 好，就這樣", "阿明: 收到"]);
    expect(times).toEqual(["2026-01-05T07:04:00", "2026-01-05T07:04:00", "2026-01-05T07:10:00", "2026-01-05T07:10:00"]);
    expect(documents).toMatchObject([{ text: "週會" }]);
  });

  it.each([
    ["a.yaml", "user: root\nassistant: none\n"],
    ["a.txt", "host: a\nport: 1\nhost: b\nport: 2\n"],
    ["a.txt", "姓名：歐陽小美\n電話：123\n姓名：司馬阿明\n電話：456\n"],
    ["a.txt", "Colour: red\nSize: L\nColour: blue\nSize: M\n"],
    ["a.md", "Q: Why is it slow?\nA: It has no index.\nQ: And now?\nA: It is fast.\n"],
    ["a.txt", "2026-01-05 10:00:00 INFO: It started.\n2026-01-05 10:00:01 WARN: It is slow.\n".repeat(3)],
    ["a.md", `# Prompts\n\n${"A paragraph.\n\n".repeat(6)}User: hi\nAssistant: hello\n`],
  ])("leaves %s with %j a document", async (name, text) => {
    const { conversations, documents } = await read(name, text);
    expect(conversations).toEqual([]);
    expect(documents).toHaveLength(1);
  });
});
