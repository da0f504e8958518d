import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { chatgpt, claudeExport, slackFiles, telegramChat, zipOf } from "./chat-samples.ts";
import { claudeLine } from "./history-samples.ts";

const json = (files) => Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)]));
const january = [
  ["q1", "root", "user", "資料庫改用 MySQL"],
  ["a1", "q1", "assistant", "MySQL 裝好了"],
];

describe.each(LEGS)("mining conversations on $name", (leg) => {
  async function start() {
    const memory = await (await leg.create()).open({ time_zone: "Asia/Taipei" });
    return { memory, mine: (files) => memory.ingest({ paths: [folder(files)] }) };
  }

  it("answers who said it, where and when, from a folder of every export", async () => {
    const { memory, mine } = await start();
    const files = {
      "slack.zip": zipOf(slackFiles),
      "line.txt": "[LINE] 與家人的聊天記錄\n\n2026/01/05（一）\n下午03:04\t媽\t文件放在桌上\n",
      "WhatsApp Chat with Ben.txt": "1/25/26, 3:04 PM - Ben: The documents are signed\n",
      ...json({
        "gpt/conversations.json": [chatgpt("c", january)],
        "claude/conversations.json": claudeExport,
        "result.json": telegramChat,
      }),
    };
    expect(await mine(files)).toMatchObject({ added: 12, errors: [] });
    expect((await memory.search({ query: "文件", speaker: "媽" })).results).toMatchObject([
      { chat: "家人", time: expect.stringMatching(/^2026-01-05T07:04/) },
    ]);
    expect((await memory.search({ query: "文件", chat: "#研發" })).results[0].speaker).toBe("陳小美");
    expect(await texts(memory, "MySQL", { until: "2023-12-31" })).toHaveLength(2);
    expect((await mine(files)).added).toBe(0);
  });

  it("adds only what a later export gained, in either order", async () => {
    const { memory, mine } = await start();
    const exported = (nodes) => mine(json({ "conversations.json": [chatgpt("c", nodes)] }));
    await exported(january);
    expect((await exported([...january, ["q2", "a1", "user", "MySQL 要備份"]])).added).toBe(1);
    await exported(january);
    expect((await memory.status()).memories).toBe(3);
  });

  it("follows an edit to another branch", async () => {
    const { memory, mine } = await start();
    for (const nodes of [january, [...january, ["q2", "root", "user", "資料庫改用 MariaDB"]]])
      await mine(json({ "conversations.json": [chatgpt("c", nodes)] }));
    expect(await texts(memory, "資料庫")).toEqual(["資料庫改用 MariaDB"]);
  });

  it("stores each message of a growing log once, under the directory that it records", async () => {
    const { memory } = await start();
    const log = jsonLines(claudeLine(1, "user", "進貨烏龍茶"), claudeLine(2, "user", "進貨紅茶"));
    const root = folder({
      "-code---/a.jsonl": log.slice(0, -40),
      "-code---/b.jsonl": jsonLines(claudeLine(1, "user", "進貨小說", { sessionId: "s2", cwd: "/code/書店" })),
    });
    expect((await memory.ingest({ paths: [root] })).added).toBe(2);
    appendFileSync(join(root, "-code---/a.jsonl"), log.slice(-40));
    expect((await memory.ingest({ paths: [root] })).added).toBe(1);
    expect(await texts(memory, "進貨", { project: "書店" })).toEqual(["進貨小說"]);
    expect(await texts(memory, "進貨", { project: "茶行" })).toHaveLength(2);
  });
});
