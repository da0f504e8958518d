import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { codexLine, dshEvent, dshHeader, opencodeDatabase } from "../../outside/sources/history-samples.ts";
import { folder, git, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { mine, recaps } from "./support.ts";

const COMMITTED = "[main 1a2b3c4] Add tax\n";
const LIST = [{ content: "Test it", status: "pending" }];
const WORK = { files: ["src/tax.ts"], commits: ["1a2b3c4 Add tax"], next: ["Test it"], unfinished: true };

async function recapsOf(path) {
  const memory = await (await sqliteLeg.create()).open();
  await mine(memory, path);
  return recaps(memory);
}

const log = (...lines) => join(folder({ "session.jsonl": jsonLines(...lines) }), "session.jsonl");

it("reads Codex's patches, plan, commits and change of branch", async () => {
  const call = (call_id, name, input, output) => [
    codexLine(2, "response_item", { type: "function_call", call_id, name, arguments: JSON.stringify(input) }),
    codexLine(2, "response_item", { type: "function_call_output", call_id, output }),
  ];
  const patch = (file) => ({ input: `*** Begin Patch\n*** Update File: ${file}\n*** End Patch` });
  const path = log(
    codexLine(0, "session_meta", { id: "th1", cwd: "/p", git: { branch: "main" } }),
    codexLine(1, "event_msg", { type: "user_message", message: "Add tax" }),
    ...call("a", "exec_command", { cmd: "git switch -c tax" }, "Switched to a new branch 'tax'"),
    ...call("b", "apply_patch", patch("src/tax.ts"), "Success"),
    ...call("c", "apply_patch", patch("src/no.ts"), "apply_patch verification failed"),
    ...call(
      "d",
      "shell",
      { command: ["bash", "-lc", "git commit -m 'Add tax'"] },
      JSON.stringify({ output: COMMITTED }),
    ),
    ...call("e", "update_plan", { plan: [{ step: "Test it", status: "pending" }] }, "Plan updated"),
    codexLine(3, "event_msg", { type: "agent_message", message: "Tax is added." }),
  );
  expect(await recapsOf(path)).toMatchObject([{ ...WORK, branch: "tax" }]);
});

it("reads OpenCode's tools", async () => {
  const path = join(folder(), "opencode.db");
  const database = opencodeDatabase(path, 1);
  const part = (tool, input, output = "", status = "completed") => ({
    type: "tool",
    tool,
    state: { status, input, output },
  });
  const tools = [
    part("edit", { filePath: "/code/書店/src/tax.ts" }),
    part("write", { filePath: "/code/書店/no.ts" }, "", "error"),
    part("bash", { command: "git commit -m 'Add tax'" }, COMMITTED),
    part("todowrite", { todos: LIST }),
  ];
  database.session("a");
  database.message("a", 1, "user", "Add tax");
  database.message("a", 2, "assistant", "", { tools });
  database.close();
  expect(await recapsOf(path)).toMatchObject([WORK]);
});

it("reads DSH's events, and asks git which branch was checked out then", async () => {
  const root = repository();
  git(root, "commit", "--allow-empty", "-m", "first");
  git(root, "checkout", "-b", "tax");
  const time = Date.now() + 1000;
  const event = (type, data) => ({ type, time, data });
  const path = log(
    { ...dshHeader, cwd: root },
    dshEvent(1, "user", "Add tax", { time }),
    event("tool/call", { callId: "a", name: "write", arguments: '{"file_path":"src/tax.ts"}' }),
    event("tool/call", { callId: "b", name: "bash", arguments: '{"command":"git commit -m x"}' }),
    event("tool/result", { message: { content: [{ type: "tool-result", toolCallId: "b", content: COMMITTED }] } }),
    event("todo/write", { todos: LIST }),
  );
  expect(await recapsOf(path)).toMatchObject([{ ...WORK, branch: "tax" }]);
  const before = log({ ...dshHeader, cwd: root }, dshEvent(1, "user", "Add tax", { time: Date.UTC(2020, 0) }));
  expect(await recapsOf(before)).toMatchObject([{ branch: null }]);
});

it("tells the conversations in a store of release 0.1.0", async () => {
  const store = await sqliteLeg.create();
  const released = readFileSync(new URL("../../fixtures/releases/0.1.0/haima.db.gz", import.meta.url));
  writeFiles(store.home, { "haima.db": gunzipSync(released) });
  expect(await recaps(await store.open())).toMatchObject([{ asked: expect.stringContaining("배포"), files: [] }]);
});
