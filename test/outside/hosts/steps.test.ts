import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stepOf } from "../../../src/memory/memories/steps.ts";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { read, readPath } from "../sources/conversations.ts";
import { claudeLine, codexLine, opencodeDatabase } from "../sources/history-samples.ts";
import { LOGS } from "./command-samples.ts";

const RUNS = [
  { command: "git commit -q -m 'Light it'", output: "error: the hook found soot", exit: 1 },
  { edit: "flue.ts", output: "done" },
  { command: "grep -n soot flue.ts", output: "", exit: 1 },
  { command: "git commit -F message", output: "[main 1a2b3c4] Sweep the flue\n 1 file changed" },
];
const STEPS = [
  ["$ git commit -q -m 'Light it'\n✗ exit code 1\nerror: the hook found soot", "failed", undefined],
  ["$ grep -n soot flue.ts", "worked", ["flue.ts"]],
  ["$ git commit -F message\n✓ committed 1a2b3c4 Sweep the flue", "worked", undefined],
];
const stepsIn = ({ messages }) =>
  messages.flatMap(({ text, step }) => (step ? [[text, step.outcome, step.edited]] : []));

describe("a host's commands", () => {
  it.each(Object.keys(LOGS))("become steps in %s, where a rejected commit is no commit", async (host) => {
    const log = await read("log.jsonl", jsonLines(...LOGS[host](RUNS)));
    expect(stepsIn(log)).toEqual(STEPS);
    expect(log.messages.map(({ speaker }) => speaker)).toEqual(["user", "tool", "tool", "tool", "assistant"]);
    expect(log.messages[0].work.commits).toEqual([{ hash: "1a2b3c4", subject: "Sweep the flue" }]);
  });

  it.each(Object.keys(LOGS))("are the same in a log of %s that was saved again, or opens with damage", async (host) => {
    const text = jsonLines(...LOGS[host](RUNS));
    const forms = [Buffer.from(`\ufeff${text}`, "utf16le"), text.replaceAll("\n", "\r"), `of a line"}\n${text}`];
    for (const form of forms) expect(stepsIn(await read("log.jsonl", form))).toEqual(STEPS);
  });

  it("become steps in OpenCode", async () => {
    const path = join(folder(), "opencode.db");
    const host = opencodeDatabase(path, 1);
    const tools = RUNS.map(({ command, output, exit = 0, edit }, n) => ({
      type: "tool",
      callID: `c${n}`,
      tool: edit ? "edit" : "bash",
      state: { status: "completed", input: { command, filePath: edit }, output, metadata: { exit } },
    }));
    host.session("s1");
    host.message("s1", 1, "user", "Fire the kiln");
    host.message("s1", 2, "assistant", "It is lit.", { tools });
    host.close();
    expect(stepsIn(await readPath(path))).toEqual(STEPS);
  });

  it("have no known outcome in Cursor, which logs no results", async () => {
    const lines = [
      { role: "user", message: { content: [{ type: "text", text: "<user_query>Fire it</user_query>" }] } },
      {
        role: "assistant",
        message: { content: [{ type: "tool_use", name: "Shell", input: { command: "kiln fire" } }] },
      },
    ];
    expect(stepsIn(await read("s1.jsonl", jsonLines(...lines)))).toEqual([["$ kiln fire", "unknown", undefined]]);
  });

  it("are one step in Codex, however many calls and events report them", async () => {
    const item = (n, payload) => codexLine(n, "response_item", payload);
    const call = (n, name, input) =>
      item(n, { type: "function_call", call_id: `c${n}`, name, arguments: JSON.stringify(input) });
    const result = (n, state, text) =>
      item(n, {
        type: "function_call_output",
        call_id: `c${n}`,
        output: `Wall time: 1 seconds\nProcess ${state}\nOutput:\n${text}`,
      });
    const ran = { type: "CommandExecution", id: "c3", command: ["bash", "-lc", "ls"], exit_code: 0 };
    const lines = [
      ...LOGS.codex([]).slice(0, 2),
      call(1, "exec_command", { cmd: "make" }),
      result(1, "running with session ID 9", "error: no glaze\n"),
      call(2, "write_stdin", { session_id: 9 }),
      result(2, "exited with code 2", "stopped"),
      call(3, "shell", { command: ran.command }),
      codexLine(3, "event_msg", { type: "item_completed", item: ran }),
      result(3, "exited with code 0", "flue.ts"),
    ];
    expect(stepsIn(await read("log.jsonl", jsonLines(...lines)))).toEqual([
      ["$ make\n✗ exit code 2\nerror: no glaze\nstopped", "failed", undefined],
      ["$ ls", "worked", undefined],
    ]);
  });

  it.each([null, 7, { a: 1 }, [null, { type: "text", text: {} }]])(
    "lose nothing else to the result %j",
    async (output) => {
      const log = await read(
        "log.jsonl",
        jsonLines(...LOGS["claude-code"]([{ command: "odd", output }, { command: {} }, ...RUNS])),
      );
      expect(stepsIn(log).slice(1)).toEqual(STEPS);
      expect(log.said.at(-1)).toBe("assistant: It is lit.");
    },
  );
});

const stored = async (memory) => (await memory.listMemories({ kind: "step" })).memories.reverse();
const transcript = (runs = RUNS) => join(folder({ "s1.jsonl": jsonLines(...LOGS["claude-code"](runs)) }), "s1.jsonl");

describe.each(LEGS)("steps on $name", (leg) => {
  it("are searched, but are not counted or read as messages", async () => {
    const memory = await (await leg.create()).open();
    const todos = [{ content: "Order more grog", status: "pending" }];
    const paths = [
      transcript([
        ...RUNS,
        { todos },
        { todos },
        { command: "ls", description: "List the shelves", output: "porcelain" },
      ]),
    ];
    expect(await memory.ingest({ paths })).toMatchObject({ added: 2, steps: 5 });
    expect(await texts(memory, "the hook found soot")).toContain(STEPS[0][0]);
    expect(await texts(memory, "grog", { kind: "step" })).toEqual(["To-do: Order more grog"]);
    expect(await texts(memory, "shelves")).toEqual(["# List the shelves\n$ ls"]);
    expect(await texts(memory, "porcelain")).toEqual([]);
    const steps = await stored(memory);
    expect(steps.slice(0, 2).map(stepOf)).toEqual([
      { command: RUNS[0].command, outcome: "failed", exit: 1, error: RUNS[0].output, edited: [] },
      { command: RUNS[2].command, outcome: "worked", edited: ["flue.ts"] },
    ]);
    expect((await memory.status({})).memories).toBe(2);
    expect((await memory.listMemories({})).total).toBe(2);
    expect((await memory.get({ id: steps[0].conversation })).text).not.toContain("soot");
    await memory.forget({ chat: steps[0].conversation, purge: true, yes: true });
    expect(await stored(memory)).toEqual([]);
  });
});

describe("steps", () => {
  const withSettings = async (store, capture) => {
    writeFiles(store.home, { "config.yaml": JSON.stringify({ capture }) });
    return store.open();
  };

  it("are the same when the log is read line by line as it grows", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const lines = LOGS["claude-code"](RUNS);
    // The user types while the first command runs.
    lines.splice(2, 0, claudeLine(40, "user", "Mind the flue"));
    const path = join(folder(), "s1.jsonl");
    for (const line of lines) {
      appendFileSync(path, jsonLines(line));
      await memory.ingest({ paths: [path] });
    }
    expect(
      (await stored(memory)).map(({ text, context }) => [text, context.step.outcome, context.step.edited]),
    ).toEqual(STEPS);
  });

  it.each([
    ["added to a conversation that was stored without them", undefined, 3],
    ["not added to one that was forgotten", {}, 0],
    ["not added to one that was purged", { purge: true }, 0],
  ])("are %s", async (_, forgetting, count) => {
    const store = await sqliteLeg.create();
    const paths = [transcript()];
    const before = await withSettings(store, { steps: false });
    await before.ingest({ paths, project: "pottery" });
    expect(await stored(before)).toEqual([]);
    if (forgetting) await before.forget({ project: "pottery", yes: true, ...forgetting });
    const after = await withSettings(store, {});
    expect((await after.ingest({ paths })).added).toBe(0);
    expect((await stored(after)).map(({ project }) => project)).toEqual(Array(count).fill("pottery"));
  });

  it("follow a pause, also in the files that they name", async () => {
    const memory = await withSettings(await sqliteLeg.create(), {
      pauses: ["2026-01-05T03:00:01Z/2026-01-05T03:00:04Z"],
    });
    await memory.ingest({ paths: [transcript()] });
    expect((await stored(memory)).map(stepOf)).toMatchObject([{ command: RUNS[2].command, edited: [] }, {}]);
  });

  it("keep no password of a command or of its error", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const command = "sqlcmd -S db -U sa -P notReal77k";
    await memory.ingest({ paths: [transcript([{ command, output: `error: ${command} was refused`, exit: 1 }])] });
    expect((await stored(memory)).map(stepOf)).toMatchObject([
      { command: "sqlcmd -S db -U sa -P [REDACTED]", error: "error: sqlcmd -S db -U sa -P [REDACTED] was refused" },
    ]);
  });

  it("are not kept from an excluded folder", async () => {
    const memory = await withSettings(await sqliteLeg.create(), { exclude: ["/code/茶行"] });
    await memory.ingest({ paths: [transcript()] });
    expect(await stored(memory)).toEqual([]);
  });

  it("are private with their conversation", async () => {
    const store = await sqliteLeg.create();
    const [own, other] = [await store.open({ agent: "ann" }), await store.open({ agent: "bo" })];
    await own.ingest({ paths: [transcript()], private: true });
    expect([(await stored(own)).length, await stored(other), await texts(other, "soot")]).toEqual([3, [], []]);
  });
});
