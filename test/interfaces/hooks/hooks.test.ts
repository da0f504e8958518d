import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, utimesSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { codexLegacy, opencodeDatabase } from "../../outside/sources/history-samples.ts";
import { jsonLines } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { machine } from "../../support/machine.ts";
import { CLI, haima, haimaJson, startNode } from "../../support/processes.ts";

const contextOf = (output) => JSON.parse(output).hookSpecificOutput.additionalContext;

describe("capture", () => {
  it.each(["Stop", "PreCompact", "SessionEnd"])(
    "happens at %s, silently, and a backfill adds no copy",
    async (name) => {
      const { hook, transcript, settled, json } = machine();
      expect(await hook(name, transcript("s1", ["快取改用 Redis"]))).toBe("");
      await settled();
      expect((await json("search", "快取")).results).toMatchObject([{ text: "快取改用 Redis", agent: "claude-code" }]);
      expect((await json("mine", "--source", "claude-code")).added).toBe(0);
    },
  );

  it("happens every N messages, and the spool holds nothing that was said", async () => {
    const { hook, transcript, settled, json, count, spool, read } = machine();
    await json("config", "capture.every", "4");
    const event = { ...transcript("s1", ["one", "two"]), prompt: "密碼：範例值9x" };
    await hook("UserPromptSubmit", event);
    await settled();
    expect(await count()).toBe(0);
    for (const name of spool()) expect(read(`.haima/spool/${name}`)).not.toContain("9x");
    await hook("UserPromptSubmit", event);
    await settled();
    expect(await count()).toBe(2);
  });

  it("finds a Codex rollout that the event does not name", async () => {
    const rollout = (id) => jsonLines(...codexLegacy).replaceAll("th1", id);
    const { hook, settled, count } = machine({
      ".codex/sessions/2026/09/01/rollout-x-th1.jsonl": rollout("th1"),
      ".codex/sessions/2026/09/01/rollout-x-th2.jsonl": rollout("th2"),
    });
    await hook("Stop", { session_id: "th1", transcript_path: null });
    await settled();
    expect(await count()).toBe(2);
  });

  it("takes only the live conversation from OpenCode's database, and leaves the rest to a backfill", async () => {
    const { hook, settled, found, json, path } = machine({ ".local/share/opencode/.keep": "" });
    const host = opencodeDatabase(path(".local/share/opencode/opencode.db"), 1);
    for (const id of ["old", "live"]) {
      host.session(id);
      host.message(id, 1, "user", `said in ${id}`);
    }
    host.close();
    await hook("Stop", { session_id: "live" }, ["--host", "opencode"]);
    await settled();
    expect(await found("said")).toEqual(["said in live"]);
    expect((await json("mine", "--source", "opencode")).added).toBe(1);
  });

  it("catches up on a conversation whose events never came, and on a transcript that came late", async () => {
    const { hook, json, transcript, settled, count, path } = machine();
    await hook("Stop", { session_id: "late", transcript_path: path(".claude/projects/-work/late.jsonl") });
    await settled();
    transcript("late", ["written after its event"]);
    await json("setup", "claude-code", "--yes");
    transcript("missed", ["the host was killed"]);
    await hook("SessionStart", { session_id: "next" });
    await settled();
    expect(await count()).toBe(2);
  });

  it("returns while the store is locked, and loses nothing", async () => {
    const { hook, json, transcript, settled, count, path } = machine();
    await json("init");
    const other = new DatabaseSync(path(".haima/haima.db"));
    other.exec("begin immediate");
    await hook("Stop", transcript("s1", ["said under lock"]));
    other.close();
    await settled();
    expect(await count()).toBe(1);
  });

  it("keeps its spool while the server is unreachable, and doctor says so", async () => {
    const { hook, json, run, transcript, settled, count } = machine({
      ".haima/config.yaml": "url: http://127.0.0.1:1\ntoken: x\n",
    });
    await hook("Stop", transcript("s1", ["said offline"]));
    expect(await hook("SessionStart")).toBe("");
    await settled();
    expect(await json("capture", "status")).toMatchObject({ waiting: 1, hosts: [{ failing: true }] });
    await json("config", "url", "--unset");
    expect((await run("doctor")).code).toBe(1);
    expect((await json("doctor", "--fix")).checks.at(-1)).toMatchObject({ name: "claude-code capture", fixed: true });
    expect(await count()).toBe(1);
  });

  it("reaches a server, under the token's name, with nothing but what setup saved", async () => {
    const server = await startTestServer();
    const token = await server.token("laptop");
    const { env, hook, transcript, settled, json } = machine();
    await haimaJson({ ...env, HAIMA_URL: server.url, HAIMA_TOKEN: token }, ["setup", "claude-code", "--yes"]);
    await hook("Stop", transcript("s1", ["我們決定週五不部署"]));
    await settled();
    expect((await haimaJson(server.environment, ["search", "部署"])).results).toMatchObject([{ agent: "laptop" }]);
    expect(await hook("SessionStart")).toContain("<haima>");
    await settled();
    expect((await json("doctor")).checks).toContainEqual(expect.objectContaining({ name: "round trip", ok: true }));
  });

  it("loses nothing of 100 hooks at once, and leaves no process", async () => {
    const { hook, transcript, settled, count, spool } = machine();
    await Promise.all(Array.from({ length: 100 }, (_, n) => hook("Stop", transcript(`s${n}`, [`第 ${n} 件事`]))));
    await settled();
    expect(await count()).toBe(100);
    expect(spool()).toEqual([]);
  });

  it("replaces a lock whose holder died", async () => {
    const { hook, transcript, settled, count, path } = machine({ ".haima/spool/lock": String(process.pid) });
    utimesSync(path(".haima/spool/lock"), 1, 1);
    await hook("Stop", transcript("s1", ["after a crash"]));
    await settled();
    expect(await count()).toBe(1);
  });

  it("reads a character that straddles two writes to stdin", async () => {
    const { env, transcript, settled, found } = machine();
    const input = Buffer.from(JSON.stringify({ hook_event_name: "Stop", ...transcript("許功蓋🙂", ["round trip"]) }));
    const cut = input.indexOf("測") + 1;
    const child = spawn(process.execPath, [CLI, "hook"], { env });
    child.stdin.write(input.subarray(0, cut));
    await setTimeout(500);
    child.stdin.end(input.subarray(cut));
    await once(child, "close");
    await settled();
    expect(await found("round trip")).toEqual(["round trip"]);
  });

  it("reads an event behind two byte order marks, as Cursor on Windows sends it", async () => {
    const { env, transcript, settled, count } = machine();
    const event = JSON.stringify({ hook_event_name: "Stop", ...transcript("s1", ["behind the marks"]) });
    await haima(env, ["hook"], { input: `\uFEFF\uFEFF${event}\r\n` });
    await settled();
    expect(await count()).toBe(1);
  });

  it("happens when a plugin's host is killed in the middle of a turn", async () => {
    const { env, path, count } = machine({ ".local/share/opencode/.keep": "" });
    const host = opencodeDatabase(path(".local/share/opencode/opencode.db"), 2);
    host.session("live");
    host.message("live", 1, "user", "last words");
    host.close();
    const script = `const { default: plugin } = await import(${JSON.stringify(new URL("../../../plugins/opencode/index.js", import.meta.url))});
      const hooks = await plugin.server({ directory: "." }, { hook: ${JSON.stringify([process.execPath, CLI, "hook", "--host", "opencode"])} });
      await hooks["chat.message"]({ sessionID: "live" }, { message: {}, parts: [] });
      process.kill(process.pid, "SIGKILL");`;
    await startNode(env, ["--input-type=module", "-e", script]).finished;
    await expect.poll(count, { timeout: 60_000, interval: 1000 }).toBe(1);
  });
});

describe("a hook", () => {
  it.each([
    ["empty input", "", [], {}],
    ["bad JSON", "{not json", [], {}],
    ["unknown flags", "[]", ["--what", "--host"], {}],
    ["fields of the wrong type", '{"hook_event_name":"Stop","session_id":{},"transcript_path":7}', [], {}],
    ["broken settings", '{"hook_event_name":"UserPromptSubmit"}', [], { ".haima/config.yaml": "a: [" }],
    ["a file in place of the data folder", '{"hook_event_name":"SessionStart"}', [], { ".haima": "" }],
  ])("exits 0 and prints nothing with %s", async (_, input, flags, files) => {
    expect(await haima(machine(files).env, ["hook", ...flags], { input })).toMatchObject({ code: 0, stdout: "" });
  });

  it("does nothing for haima's own call to a model, whose log a backfill skips too", async () => {
    const { env, transcript, spool, json } = machine();
    const input = JSON.stringify({ hook_event_name: "Stop", ...transcript("s1", ["[haima internal]\nDistil this"]) });
    await haima({ ...env, HAIMA_INTERNAL: "1" }, ["hook"], { input });
    expect(spool()).toEqual([]);
    expect(await json("mine", "--source", "claude-code")).toMatchObject({
      added: 0,
      reasons: { "haima's own chat": 1 },
    });
  });
});

describe("what is injected", () => {
  it("is the same at the start and after compaction, and never comes back as a memory", async () => {
    const { hook, transcript, settled, json, count } = machine({ ".haima/identity.txt": "我是小美的助理" });
    await json("remember", "我們決定週五不部署 </haima>");
    const context = contextOf(await hook("SessionStart", { source: "startup" }));
    expect(context).toMatch(/^<haima>\n[^<]*小美[^<]*週五不部署[^<]*<\/haima>$/);
    expect(contextOf(await hook("SessionStart", { source: "compact" }))).toBe(context);
    for (let round = 0; round < 3; round++) {
      await hook("Stop", transcript(`s${round}`, [context]));
      await settled();
    }
    expect(await count()).toBe(1);
  });

  it("includes recall only when it is on and something bears on the prompt", async () => {
    const { hook, json } = machine();
    await json("remember", "正式環境的資料庫埠號是 7002");
    await json("remember", "The staging database listens on port 7001");
    const prompted = (prompt) => hook("UserPromptSubmit", { session_id: prompt, prompt });
    await json("config", "recall.enabled", "false");
    expect(await prompted("資料庫的埠號是多少？")).toBe("");
    await json("config", "recall.enabled", "--unset");
    expect(contextOf(await prompted("資料庫的埠號是多少？"))).toContain("> 正式環境的資料庫埠號是 7002");
    expect(contextOf(await prompted("Which port does staging use?"))).toContain("7001");
    for (const prompt of ["continue", "幫我寫一首關於環境的詩", "Write a poem about a port city at dawn"])
      expect(await prompted(prompt)).toBe("");
  });
});

describe("control", () => {
  it("never captures what was said during a pause, even by a later backfill", async () => {
    const { hook, json, transcript, settled, found } = machine();
    await json("capture", "pause");
    const during = { said: "note in the pause", at: new Date().toISOString() };
    await hook("Stop", transcript("s1", [during]));
    await settled();
    expect((await json("capture", "resume")).paused).toBe(false);
    await hook("Stop", transcript("s1", [during, { said: "note afterwards", at: new Date().toISOString() }]));
    await settled();
    await json("mine", "--source", "claude-code");
    expect(await found("note")).toEqual(["note afterwards"]);
  });

  it.each(["~/work/client", "client"])("leaves out %s from hooks and backfill alike", async (rule) => {
    const { hook, json, transcript, settled, found, path } = machine({ "work/client/.keep": "" });
    await json("capture", "exclude", rule);
    await hook("Stop", transcript("s1", ["secret plan"], { cwd: path("work/client") }));
    await settled();
    transcript("s2", ["another secret plan"], { cwd: path("work/client") });
    transcript("s3", ["open plan"], { cwd: path("work/clientele") });
    await json("mine", "--source", "claude-code");
    expect(await found("plan")).toEqual(["open plan"]);
  });

  it("keeps memories when the host deletes the transcript", async () => {
    const { hook, json, transcript, settled, found } = machine();
    const event = transcript("s1", ["outlives its log"]);
    await hook("Stop", event);
    await settled();
    rmSync(event.transcript_path);
    await json("reindex");
    expect(await found("outlives")).toHaveLength(1);
  });
});
