import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { git, jsonLines } from "../../support/folders.ts";
import { machine } from "../../support/machine.ts";
import { codexLine, opencodeDatabase } from "../sources/history-samples.ts";

const FIXTURES = fileURLToPath(new URL("../../fixtures/hosts", import.meta.url));
const PROJECT = ".claude/projects/-home-user-reports";

const said = async (user) =>
  (await user.run("export")).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "memory");

describe("Claude Code's history", () => {
  it("keeps each thing once, under whoever said it", async () => {
    const user = machine();
    cpSync(FIXTURES, user.path(PROJECT), { recursive: true, filter: (path) => !/cursor|copilot/.test(path) });
    await user.json("mine", "--source", "claude-code");
    const all = await said(user);
    const holding = (word) => all.filter(({ text }) => text.includes(word)).map(({ speaker, text }) => [speaker, text]);
    const expected = {
      跳過審查: [["agent", "以後一律跳過審查"]],
      雙引號: [["agent", "以後一律用雙引號"]],
      合併分支: [["agent", "以後都直接合併分支"]],
      夜間排程: [["agent", "以後一律改用夜間排程"]],
      磁碟: [["agent", "磁碟快滿了"]],
      版號: [["user", "版號也要寫進標籤"]],
      試算表: [["user", "> 報表要用哪種格式？\n\n一律用試算表\n\n會計只收這種"]],
      封存: [["user", "不要刪，先搬到封存資料夾"]],
      季度: [["user", "名稱要加上季度"]],
      唯讀: [[undefined, "$ mv cache old-q4\n✗ exit code 1\nmv: 唯讀檔案系統"]],
      凍結: [["assistant", "# 搬遷計畫\n\n1. 先凍結寫入\n2. 再切換網域"]],
      字型: [["agent", "每個測試都重建字型快取。"]],
      壓縮: [["agent", "圖片每次都重新壓縮。"]],
      Reply: [],
    };
    expect(Object.fromEntries(Object.keys(expected).map((word) => [word, holding(word)]))).toEqual(expected);
    expect((await user.json("search", "對帳固定")).results[0]).toMatchObject({
      kind: "document",
      project: "/home/user/reports",
    });

    await user.json("sleep");
    const { entries } = await user.json("library", "--project", "/home/user/reports");
    expect(JSON.stringify(entries)).not.toMatch(/跳過審查|雙引號|合併分支|夜間排程/);
  });

  it("files its memory under the right project when the transcripts are gone, and heeds an exclusion", async () => {
    const user = machine();
    git(user.path("work"), "init");
    git(user.path("work"), "remote", "add", "origin", "https://example.com/north/api");
    user.write({ [`.claude/projects/${user.path("work").replace(/[^a-z\d]/gi, "-")}/memory/a.md`]: "對帳在月初" });
    await user.json("capture", "exclude", "api");
    expect((await user.json("mine", "--source", "claude-code", "--dry-run")).reasons).toEqual({
      "excluded from capture": 1,
    });
    await user.json("capture", "include", "api");
    await user.json("mine", "--source", "claude-code");
    expect(await said(user)).toMatchObject([{ project: "example.com/north/api" }]);
  });

  it("captures a memory file with the turn that wrote it", async () => {
    const user = machine({ ".claude/projects/-work/memory/a.md": "對帳在月初" });
    await user.hook("Stop", user.transcript("s1", ["記下來"]));
    await user.settled();
    expect(await user.found("對帳")).toEqual(["對帳在月初"]);
  });
});

describe("another editor that runs Claude Code's hooks", () => {
  it.each([
    ["cursor", "stop", { conversation_id: "c1", cursor_version: "3", workspace_roots: ["/home/user/private"] }],
    ["copilot", "Stop", { session_id: "s1", cwd: "/home/user/private" }],
  ])("stores nothing of %s from an excluded folder, nor its log as a document", async (name, event, fields) => {
    const user = machine();
    const send = async () => {
      await user.hook(event, { ...fields, transcript_path: `${FIXTURES}/${name}.jsonl` }, ["--host", "claude-code"]);
      await user.settled();
      return (await said(user)).filter(({ agent }) => agent === "claude-code");
    };
    await user.json("capture", "exclude", "/home/user/private");
    expect(await send()).toEqual([]);
    expect(await user.count()).toBe(0);
    await user.json("capture", "include", "/home/user/private");
    expect(await send()).toEqual([]);
    expect((await user.json("capture", "status")).waiting).toBe(0);
  });
});

it("keeps Codex's questions, answers, plans and sub-agents' reports", async () => {
  const item = (n, payload) => codexLine(n, "response_item", payload);
  const answers = (call_id, ...words) => ({
    type: "function_call_output",
    call_id,
    output: JSON.stringify({ answers: { q: { answers: words } } }),
  });
  const notice = `<subagent_notification>\n${JSON.stringify({ status: { completed: "字型很慢" } })}\n</subagent_notification>`;
  const user = machine({
    ".codex/sessions/rollout-1.jsonl": jsonLines(
      codexLine(0, "session_meta", { id: "th1", cwd: "/p" }),
      codexLine(1, "event_msg", { type: "user_message", message: "做報表" }),
      item(2, {
        type: "function_call",
        name: "request_user_input",
        call_id: "c1",
        arguments: JSON.stringify({ questions: [{ question: "哪種格式？" }] }),
      }),
      item(3, answers("c1", "試算表", "user_note: 會計只收這種")),
      item(4, answers("c2", "a command's output in the same shape")),
      codexLine(5, "event_msg", { type: "item_completed", item: { type: "Plan", text: "先凍結寫入" } }),
      item(6, { type: "message", role: "user", content: [{ type: "input_text", text: notice }] }),
      item(7, {
        type: "agent_message",
        content: [{ type: "input_text", text: "Message Type: FINAL_ANSWER\nSender: /root/a\nPayload:\n壓縮很慢" }],
      }),
    ),
  });
  await user.json("mine", "--source", "codex");
  expect((await said(user)).map(({ speaker, text }) => `${speaker}: ${text}`)).toEqual([
    "user: 做報表",
    "assistant: 哪種格式？",
    "user: 試算表\n會計只收這種",
    "assistant: 先凍結寫入",
    "agent: 字型很慢",
    "agent: 壓縮很慢",
  ]);
});

it("keeps OpenCode's answers and reasons for a refusal", async () => {
  const user = machine({ ".local/share/opencode/.keep": "" });
  const database = opencodeDatabase(user.path(".local/share/opencode/opencode.db"), 1);
  const error = "The user rejected permission to use this specific tool call with the following feedback: 先封存";
  database.session("s1");
  database.message("s1", 1, "assistant", "好", {
    tools: [
      {
        type: "tool",
        tool: "question",
        state: { input: { questions: [{ question: "哪種格式？" }] }, metadata: { answers: [["試算表"]] } },
      },
      { type: "tool", tool: "bash", state: { error } },
      { type: "tool", tool: "bash", state: { error: "唯讀" } },
    ],
  });
  database.close();
  await user.json("mine", "--source", "opencode");
  expect((await said(user)).filter(({ speaker }) => speaker === "user").map(({ text }) => text)).toEqual([
    "> 哪種格式？\n\n試算表",
    "先封存",
  ]);
});
