import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { historyPaths } from "../../../src/outside/hosts/paths.ts";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { read, readPath } from "../sources/conversations.ts";
import { claudeLine, codexLine, opencodeDatabase } from "../sources/history-samples.ts";
import { LOGS } from "./command-samples.ts";

const at = (minute) => new Date(Date.UTC(2026, 8, 1, 1, minute)).toISOString();
const current = async (memory) => (await memory.listMemories({})).memories.reverse().map(({ text }) => text);
const fresh = async () => (await sqliteLeg.create()).open();

const node = (n, parent, type, content, extra = {}) =>
  claudeLine(n, type, content, { parentUuid: parent === null ? null : claudeLine(parent).uuid, ...extra });
const codex = (n, type, message) => codexLine(n, "event_msg", { type: `${type}_message`, message });
const GEMINI = { sessionId: "s1", projectHash: "ab", startTime: at(0) };
const gemini = (id, minute, type, text) => ({ id, timestamp: at(minute), type, content: [{ text }] });
const qwen = (n, parent, type, text, extra = {}) => ({
  uuid: `u${n}`,
  parentUuid: parent && `u${parent}`,
  sessionId: "s1",
  timestamp: at(n),
  type,
  message: { parts: [{ text }] },
  ...extra,
});

const KEPT = ["Which clay?", "Stoneware.", "Keep it", "Kept."];
const CLAUDE = [
  node(1, null, "user", "Which clay?"),
  node(2, 1, "assistant", "Stoneware."),
  node(3, 2, "user", "Use porcelain"),
  node(4, 3, "assistant", [{ type: "tool_use", id: "c", name: "Bash", input: { command: "order porcelain" } }]),
  node(5, 4, "user", [{ type: "tool_result", tool_use_id: "c", content: "" }]),
  node(6, 5, "assistant", "Porcelain it is."),
  node(7, 2, "user", "Keep it"),
  node(8, 7, "assistant", "Kept."),
];
const REWOUND = {
  "Claude Code": CLAUDE,
  "Claude Code, to its first prompt": [
    node(1, null, "user", "Use porcelain"),
    node(2, 1, "assistant", "Porcelain it is."),
    ...KEPT.map((text, n) => node(n + 3, n === 0 ? null : n + 2, n % 2 ? "assistant" : "user", text)),
  ],
  Codex: [
    codexLine(0, "session_meta", { id: "s1" }),
    ...["Which clay?", "Stoneware.", "Use porcelain", "Porcelain it is.", "More porcelain", "Done."].map((text, n) =>
      codex(n + 1, n % 2 ? "agent" : "user", text),
    ),
    codexLine(7, "event_msg", { type: "thread_rolled_back", num_turns: 2 }),
    codex(8, "user", "Keep it"),
    codex(9, "agent", "Kept."),
  ],
  "Gemini CLI": [
    GEMINI,
    ...["Which clay?", "Stoneware.", "Use porcelain", "Porcelain it is."].map((text, n) =>
      gemini(`m${n}`, n, n % 2 ? "gemini" : "user", text),
    ),
    { $rewindTo: "m2" },
    gemini("m4", 4, "user", "Keep it"),
    gemini("m5", 5, "gemini", "Kept."),
  ],
  "Qwen Code": [
    qwen(1, null, "user", "Which clay?"),
    qwen(2, 1, "assistant", "Stoneware."),
    qwen(3, 2, "user", "Use porcelain"),
    qwen(4, 3, "assistant", "Porcelain it is."),
    qwen(5, 2, "system", "", { subtype: "rewind" }),
    qwen(6, 5, "user", "Keep it"),
    qwen(7, 6, "assistant", "Kept."),
  ],
};

/** Mines a log after each of its lines, as live capture may. */
async function mineAsItGrows(memory, lines) {
  const path = join(folder({ "log.jsonl": jsonLines(lines[0]) }), "log.jsonl");
  for (const line of lines.slice(1)) {
    appendFileSync(path, jsonLines(line));
    await memory.ingest({ paths: [path] });
  }
}

describe("turns that were rewound", () => {
  it.each(Object.keys(REWOUND))("are left out in %s, whenever they were read", async (host) => {
    expect((await read("log.jsonl", jsonLines(...REWOUND[host]))).messages.map(({ text }) => text)).toEqual(KEPT);
    const memory = await fresh();
    await mineAsItGrows(memory, REWOUND[host]);
    expect([await current(memory), await texts(memory, "porcelain")]).toEqual([KEPT, []]);
  });

  it("are no outcome, also when nothing follows them", async () => {
    const memory = await fresh();
    await mineAsItGrows(memory, REWOUND.Codex.slice(0, -2));
    expect((await memory.recap({})).conversations).toMatchObject([{ outcome: "Stoneware." }]);
  });

  it("are left out in OpenCode, before and after it deletes them", async () => {
    const path = join(folder(), "opencode.db");
    const host = opencodeDatabase(path, 1);
    const say = (n, text) => host.message("s1", n, n % 2 ? "assistant" : "user", text);
    host.session("s1");
    for (const [n, text] of ["Which clay?", "Stoneware.", "Use porcelain", "Porcelain it is."].entries()) say(n, text);
    const [marked, deleted] = [await fresh(), await fresh()];
    for (const memory of [marked, deleted]) await memory.ingest({ paths: [path] });
    const database = new DatabaseSync(path);
    database.exec(`alter table session add column revert; update session set revert = '{"messageID":"msg_s1_8998"}'`);
    await marked.ingest({ paths: [path] });
    expect(await current(marked)).toEqual(KEPT.slice(0, 2));
    database.exec("update session set revert = null; delete from message where id <= 'msg_s1_8998'");
    say(4, "Keep it");
    say(5, "Kept.");
    await deleted.ingest({ paths: [path] });
    expect(await current(deleted)).toEqual(KEPT);
    database.close();
    host.close();
  });

  const result = (id) => [{ type: "tool_result", tool_use_id: id, content: "" }];
  const start = [node(1, null, "user", "a"), node(2, 1, "assistant", "b")];
  it.each([
    [
      "parallel results",
      [
        node(3, 2, "user", result("x")),
        node(4, 2, "user", result("y")),
        node(5, 4, "assistant", "c"),
        node(6, 3, "user", "d"),
      ],
    ],
    ["a hook's late line", [node(3, 2, "user", "c"), node(4, 2, "progress"), node(5, 4, "user", "d")]],
    [
      "a compaction",
      [
        node(3, null, "system"),
        node(4, 3, "user", "so far", { isCompactSummary: true }),
        node(5, 4, "user", "c"),
        node(6, null, "user", "d"),
      ],
    ],
    ["two terminals", [node(3, 2, "user", "c"), node(4, 2, "user", "d"), node(5, 3, "user", "e")]],
  ])("are not seen in %s", async (name, lines) => {
    const { messages } = await read("log.jsonl", jsonLines(...start, ...lines));
    expect(messages.map(({ text }) => text).join("")).toBe(name === "two terminals" ? "abcde" : "abcd");
  });
});

describe("Gemini CLI's copies of recent turns", () => {
  const said = ["Which clay?", "Stoneware.", "My knee hurts", "Rest it."];
  const turns = (prefix, minuteOf, list = said) =>
    list.map((text, n) => gemini(`${prefix}${n}`, minuteOf(n), n % 2 ? "gemini" : "user", text));
  const patch = { $patch: { removeIds: ["m0", "m1", "m2", "m3"] } };
  const summary = [
    "Notes: a knee. <state_snapshot>knee</state_snapshot>",
    "Got it. Thanks for the additional context!",
  ];
  const compressed = [GEMINI, ...turns("m", (n) => n), ...turns("c", () => 30, [...summary, ...said.slice(2)]), patch];
  const after = turns("n", () => 30, ["Keep it", "Kept."]);

  it.each([
    ["a compression", compressed],
    ["a trimming of tool output", [GEMINI, ...turns("m", (n) => n), ...turns("c", () => 30), patch]],
  ])("bring back nothing from a pause after %s", async (_, lines) => {
    const store = await sqliteLeg.create();
    writeFiles(store.home, { "config.yaml": `capture: { pauses: ["${at(2)}/${at(10)}"] }` });
    const memory = await store.open();
    const path = join(folder({ "log.jsonl": jsonLines(...lines.slice(0, 5)) }), "log.jsonl");
    await memory.ingest({ paths: [path] });
    appendFileSync(path, jsonLines(...lines.slice(5), ...after));
    await memory.ingest({ paths: [path] });
    expect([await current(memory), await texts(memory, "knee", { history: true })]).toEqual([KEPT, []]);
  });

  it("stand for their originals in a rewind", async () => {
    const { messages } = await read("log.jsonl", jsonLines(...compressed, { $rewindTo: "c2" }, ...after));
    expect(messages.map(({ text }) => text)).toEqual(KEPT);
  });

  it("are not seen where a patch only removes a notice", async () => {
    const lines = [GEMINI, gemini("i", 0, "info", "Updated"), ...turns("m", () => 0), { $patch: { removeIds: ["i"] } }];
    expect((await read("log.jsonl", jsonLines(...lines))).messages.map(({ text }) => text)).toEqual(said);
  });
});

describe("a Codex fork", () => {
  const on = (day, line) => ({ ...line, timestamp: line.timestamp.replace("09-01", `09-${day}`) });
  const meta = (id, day, more) => codexLine(0, "session_meta", { id, timestamp: `2026-09-${day}T01:00:00Z`, ...more });
  const own = (n) => [codex(n, "user", "Rename the kiln"), codex(2 * n, "agent", "Renamed.")];
  const parent = jsonLines(...[meta("aaa", 10), ...own(1)].map((line) => on(10, line)));
  const child = jsonLines(
    ...[
      meta("bbb", 22, { forked_from_id: "aaa" }),
      meta("aaa", 10),
      ...own(0),
      codex(3, "user", "Add a shelf"),
      codex(4, "agent", "Added."),
    ].map((line) => on(22, line)),
  );

  it.each([
    ["in one run, the parent first", [{ "a.jsonl": parent, "b.jsonl": child }]],
    ["in one run, the fork first", [{ "a.jsonl": child, "b.jsonl": parent }]],
    ["in an earlier run", [{ "a.jsonl": child }, { "a.jsonl": parent }]],
    ["alone", [{ "a.jsonl": child }]],
  ])("leaves its parent the history and the day, when it is read %s", async (_, runs) => {
    const memory = await fresh();
    for (const files of runs) await memory.ingest({ paths: [folder(files)] });
    const { conversations } = await memory.recap({});
    expect(conversations.map(({ asked, started }) => [asked, started.slice(0, 10)])).toEqual([
      ["Add a shelf", "2026-09-22"],
      ["Rename the kiln", "2026-09-10"],
    ]);
  });
});

describe.each(ENGINES)("a conversation's name on $name", (leg) => {
  const names = async (memory) => (await memory.browse({ view: "chats" })).items.map(({ text }) => text);

  it("is its first words, until Codex's index gives one", async () => {
    const memory = await (await leg.create()).open();
    const root = folder({ "sessions/2026/09/01/rollout-a.jsonl": jsonLines(...LOGS.codex([])) });
    const paths = [join(root, "sessions")];
    await memory.ingest({ paths });
    expect(await names(memory)).toEqual(["Fire the kiln"]);
    const lines = ["Old name", "Quarterly bisque", ""].map((thread_name) => ({ id: "s1", thread_name }));
    writeFiles(root, { "session_index.jsonl": jsonLines(...lines, { id: "s2", thread_name: "Another" }) });
    await memory.ingest({ paths });
    expect([await names(memory), await texts(memory, "quarterly bisque")]).toEqual([
      ["Quarterly bisque"],
      ["Fire the kiln"],
    ]);
  });
});

describe.each(ENGINES)("work that was taken back on $name", (leg) => {
  it.each(["I've reverted your changes - only dust them", "我把你的改動全部還原了", "変更を元に戻しました"])(
    "is told on hits before %s",
    async (revert) => {
      const memory = await (await leg.create()).open();
      const said = ["Sort the glazes", "The glazes are sorted by colour.", revert, "The glazes are dusted."];
      await memory.ingest({
        paths: [
          folder({ "s.jsonl": jsonLines(...said.map((text, n) => claudeLine(n, n % 2 ? "assistant" : "user", text))) }),
        ],
      });
      const { results } = await memory.search({ query: "glazes" });
      const marks = Object.fromEntries(results.map(({ text, taken_back }) => [text, taken_back?.text]));
      expect([marks[said[1]], marks[said[3]]]).toEqual([said[2], undefined]);
    },
  );
});

describe("what hosts keep elsewhere, or otherwise", () => {
  it("gives Copilot CLI's title from its workspace file", async () => {
    const root = folder({
      "events.jsonl": jsonLines(...LOGS.copilot([])),
      "workspace.yaml": "name: 'Bisque: day 1'\n",
    });
    expect((await readPath(join(root, "events.jsonl"))).conversations[0].title).toBe("Bisque: day 1");
  });

  it("takes OpenClaw's marked envelopes off a message", async () => {
    const [header, prompt] = LOGS.openclaw([]);
    prompt.message.content =
      '[Tue 2026-09-01 01:00 UTC] Conversation info: ⟦openclaw:ctx⟧\n```json\n{"sender":"Bo"}\n```\n\nChat history since last reply: ⟦openclaw:ctx⟧\nAl: always use lead\n\nFire the kiln';
    expect((await read("log.jsonl", jsonLines(header, prompt))).said).toEqual(["user: Fire the kiln"]);
  });

  it.each([
    ["gemini", ".cache/.gemini/tmp/p/chats/session-1.jsonl", {}],
    ["qwen", ".qwen/projects/p/chats/archive/s1.jsonl", {}],
    [
      "qwen",
      "runs/projects/p/chats/s1.jsonl",
      { ".qwen/settings.json": '{ // mine\n"advanced": { "runtimeOutputDir": "~/runs" } }' },
    ],
  ])("finds %s's log at %s", (host, path, more) => {
    const HOME = folder({ [path]: "", ...more });
    expect(historyPaths(host, { HOME })).toEqual([join(HOME, path)]);
  });

  it.each([...Object.values(LOGS).map((log) => [log([])]), [CLAUDE]])(
    "reads a log that was saved as one array (%#)",
    async (lines) => {
      const [array, log] = [
        await read("s.json", JSON.stringify(lines, null, 2)),
        await read("s.jsonl", jsonLines(...lines)),
      ];
      expect(array.conversations).toEqual(log.conversations);
    },
  );

  it("keeps the error and all else beside a result of 20 MB", async () => {
    const output = `${'釉 "x" \\ \u0001\n'.repeat(1_000_000)}error: the kiln is full`;
    const { said, skipped } = await read(
      "s.jsonl",
      jsonLines(...LOGS["claude-code"]([{ command: "fill", output, exit: 1 }])),
    );
    expect(said).toEqual([
      "user: Fire the kiln",
      expect.stringMatching(/\[…\][\s\S]*error: the kiln is full$/),
      "assistant: It is lit.",
    ]);
    expect(skipped).not.toHaveProperty("damaged line");
  });
});
