import { appendFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { HOSTS } from "../../../src/outside/hosts/names.ts";
import { historyPaths } from "../../../src/outside/hosts/paths.ts";
import { folder, jsonLines, read, readPath } from "./conversations.ts";
import {
  claudeLine,
  codexLegacy,
  codexLine,
  dshEvent,
  dshHeader,
  opencodeDatabase,
  zstdFrame,
} from "./history-samples.ts";

const keys = ({ messages }) => messages.map((message) => message.key);

describe("Claude Code", () => {
  const reply = (n, block) => claudeLine(n, "assistant", [], { message: { id: "msg_1", content: [block] } });

  it("keeps the one real exchange among the host's noise", async () => {
    const { said, conversations, times, skipped } = await read(
      "s1.jsonl",
      jsonLines([
        { type: "file-history-snapshot", messageId: "x" },
        claudeLine(1, "user", "Project instructions", { isMeta: true }),
        claudeLine(2, "user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        claudeLine(3, "user", "A summary", { isCompactSummary: true }),
        claudeLine(4, "user", [
          {
            type: "text",
            text: "<system-reminder>noise</system-reminder>\n<haima>recalled</haima>\n改用  pnpm，別提 `<haima>`",
          },
          { type: "image", source: { data: "QUJD".repeat(1000) } },
        ]),
        reply(5, { type: "text", text: "Checking." }),
        reply(6, { type: "tool_use", name: "Bash" }),
        claudeLine(7, "user", [{ type: "tool_result", content: "x".repeat(2_000_000) }]),
        reply(8, { type: "text", text: "Done." }),
        claudeLine(9, "user", "Search the repo", { isSidechain: true }),
        claudeLine(10, "user", "[Request interrupted by user]"),
        claudeLine(11, "attachment", undefined, { attachment: { type: "queued_command", prompt: "and CI too" } }),
        claudeLine(12, "user", "<command-name>/review</command-name><command-args>the lock file</command-args>"),
        { type: "ai-title", aiTitle: "換套件管理器", sessionId: "s1" },
      ]),
    );
    expect(said).toEqual([
      "user: 改用  pnpm，別提 `<haima>`",
      "assistant: Checking.\n\nDone.",
      "user: and CI too",
      "user: /review the lock file",
    ]);
    expect(times[0]).toBe("2026-01-05T03:00:04");
    expect(conversations).toMatchObject([{ key: "claude-code:s1", title: "換套件管理器", directory: "/code/茶行" }]);
    expect(skipped).toMatchObject({ "sub-agent": 1, "tool call or output": 2, "compaction summary": 1 });
  });

  it("reads on from its cursor through a torn line, and starts again after a rewrite", async () => {
    const lines = [1, 2, 3, 4].map((n) => jsonLines([claudeLine(n, "user", `第 ${n} 句`)]));
    const path = join(folder({ "s.jsonl": lines[0] + lines[1] + lines[2].slice(0, 50) }), "s.jsonl");
    const first = await readPath(path);
    appendFileSync(path, lines[2].slice(50) + lines[3]);
    const second = await readPath(path, { cursor: first.cursor });
    expect(second.said).toEqual(["user: 第 2 句", "user: 第 3 句", "user: 第 4 句"]);
    expect(second.conversations[0]).toMatchObject({ key: "claude-code:s1", directory: "/code/茶行" });
    expect([...new Set([...keys(first), ...keys(second)])]).toEqual(keys(await readPath(path)));
    writeFileSync(path, lines.toReversed().join(""));
    expect((await readPath(path, { cursor: second.cursor })).messages).toHaveLength(4);
  });

  it("gives a fork's copies the keys of their originals", async () => {
    const original = claudeLine(1, "user", "hi");
    const copy = claudeLine(1, "user", "hi", {
      sessionId: "s2",
      forkedFrom: { sessionId: "s1", messageUuid: original.uuid },
    });
    expect(keys(await read("b.jsonl", jsonLines([copy])))).toEqual(keys(await read("a.jsonl", jsonLines([original]))));
  });

  it.each([
    ["sub-agent", claudeLine(1, "user", "Search", { isSidechain: true })],
    ["host's own chat", claudeLine(1, "user", "Generate a short branch name for this task", { entrypoint: "sdk-ts" })],
    ["host's own chat", claudeLine(1, "user", "Write a short title for this conversation", { entrypoint: "sdk-ts" })],
  ])("skips and counts a %s", async (reason, line) => {
    expect(await read("a.jsonl", jsonLines([line]))).toMatchObject({ said: [], skipped: { [reason]: 1 } });
  });

  it.each([
    "Write a function that slugifies a post title",
    "Suggest a title for my essay",
    "Create a hook to check the branch name",
  ])("keeps an SDK session that opens with: %s", async (prompt) => {
    const line = claudeLine(1, "user", prompt, { entrypoint: "sdk-ts" });
    expect((await read("a.jsonl", jsonLines([line]))).said).toEqual([`user: ${prompt}`]);
  });

  it("refuses a transcript with no messages", async () => {
    await expect(read("a.jsonl", jsonLines([{ type: "summary", summary: "x", leafUuid: "u" }]))).rejects.toMatchObject({
      code: "NO_MESSAGES",
    });
  });
});

describe("Codex", () => {
  const item = (n, type, block, text) =>
    codexLine(n, "event_msg", {
      type: "item_completed",
      item: { type, id: `item-${n}`, content: [{ type: block, text }] },
    });
  const paginated = [
    codexLegacy[0],
    codexLegacy[2],
    item(1, "UserMessage", "text", "你好"),
    item(2, "AgentMessage", "Text", "Hello"),
    codexLegacy[5],
  ];

  it.each([
    ["legacy", "r.jsonl", jsonLines(codexLegacy)],
    ["paginated", "r.jsonl", jsonLines(paginated)],
    ["compressed", "r.jsonl.zst", zstdFrame(jsonLines(paginated))],
    ["eventless", "r.jsonl", jsonLines(codexLegacy.filter((line) => line.type !== "event_msg"))],
  ])("reads a %s rollout once", async (_, name, content) => {
    const { said, conversations, times } = await read(name, content);
    expect(said).toEqual(["user: 你好", "assistant: Hello"]);
    expect(times).toEqual(["2026-09-01T01:01:00", "2026-09-01T01:02:00"]);
    expect(conversations).toMatchObject([{ key: "codex:th1", directory: "/p" }]);
  });

  it("gives a fork's copies the keys of their originals", async () => {
    const copied = codexLegacy.map((line) => ({ ...line, timestamp: "2026-10-01T00:00:00Z" }));
    const fork = [codexLine(9, "session_meta", { id: "th2", forked_from_id: "th1" }), ...copied];
    expect(keys(await read("b.jsonl", jsonLines(fork)))).toEqual(keys(await read("a.jsonl", jsonLines(codexLegacy))));
  });

  it("skips a sub-agent", async () => {
    const lines = [
      codexLine(0, "session_meta", { id: "th3", source: { subagent: "review" } }),
      ...codexLegacy.slice(1),
    ];
    expect(await read("a.jsonl", jsonLines(lines))).toMatchObject({ said: [], skipped: { "sub-agent": 2 } });
  });
});

describe("DSH", () => {
  const events = [
    dshEvent(1, "user", "你好"),
    dshEvent(2, "user", "injected", { kind: "plugin" }),
    dshEvent(3, "assistant", "Hello"),
    dshEvent(4, "user", "summary", { surfaceOp: { op: "replace" } }),
  ];

  it("reads every frame of a compressed log with a torn tail", async () => {
    const frames = [dshHeader, ...events, dshEvent(5, "user", "torn")].map((event) => zstdFrame(jsonLines([event])));
    const { said, conversations } = await read("session.jsonl.zstd", Buffer.concat(frames).subarray(0, -20));
    expect(said).toEqual(["user: 你好", "assistant: Hello"]);
    expect(conversations).toMatchObject([{ key: "dsh:d1", directory: "/p" }]);
  });

  it("reads only the newest generation", async () => {
    const log = jsonLines([dshHeader, ...events]);
    const path = folder({ "session.jsonl": log, "session.v3.jsonl": log });
    expect((await readPath(join(path, "session.jsonl"))).said).toEqual([]);
    expect((await readPath(join(path, "session.v3.jsonl"))).said).toHaveLength(2);
  });

  it.each([
    [[{ ...dshHeader, seedLength: 5 }, ...events]],
    [[dshHeader, ...events, { type: "session/end-seed", data: { inherited: true } }]],
  ])("skips what a fork inherited", async (seed) => {
    expect((await read("session.jsonl", jsonLines([...seed, dshEvent(6, "user", "mine")]))).said).toEqual([
      "user: mine",
    ]);
  });
});

describe.each([1, 2])("OpenCode %i", (version) => {
  it("reads a database in use, waits for a streaming reply, and then reads only what changed", async () => {
    const path = join(folder(), "opencode.db");
    const host = opencodeDatabase(path, version);
    await expect(readPath(path)).rejects.toMatchObject({ code: "NO_MESSAGES" });
    for (const [id, parent] of [["old"], ["live"], ["child", "live"]]) host.session(id, parent);
    host.message("old", 1, "user", "Ship on Monday");
    host.message("child", 2, "user", "Search the repo");
    host.message("live", 3, "user", "改用 pnpm");
    host.message("live", 4, "user", "Continue", { synthetic: true });
    host.message("live", 5, "assistant", "好", { streaming: true });
    const first = await readPath(path);
    expect(first.said).toEqual(["user: Ship on Monday", "user: 改用 pnpm"]);
    expect(first.conversations[1]).toMatchObject({
      key: "opencode:live",
      title: "About live",
      directory: "/code/書店",
    });

    host.message("live", 5, "assistant", "好，已經改了");
    const second = await readPath(path, { cursor: first.cursor });
    expect(second.said).toEqual(["user: 改用 pnpm", "assistant: 好，已經改了"]);
    expect(keys(second)[0]).toBe(keys(first)[1]);

    host.message("old", 0, "user", "Imported later");
    expect((await readPath(path, { cursor: second.cursor })).said).toContain("user: Imported later");
    host.close();
  });
});

it("finds each host's history and nothing beside it", () => {
  const logs = [
    ".claude/projects/-p/s1.jsonl",
    "data/opencode/opencode.db",
    ".codex/sessions/2026/09/01/rollout-a.jsonl.zst",
    ".dsh/sessions/--p--/d1/session.v4.jsonl.zstd",
  ];
  const others = [".claude/projects/-p/s1/tool-results/a.txt", "data/opencode/auth.json", ".codex/auth.json"];
  const HOME = folder(Object.fromEntries([...logs, ...others].map((name) => [name, ""])));
  const found = HOSTS.flatMap((host) => historyPaths(host, { HOME, XDG_DATA_HOME: join(HOME, "data") }));
  expect(found.map((path) => relative(HOME, path))).toEqual(logs);
});
