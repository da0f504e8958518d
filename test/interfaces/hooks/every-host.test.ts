import { existsSync, readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { HOSTS } from "../../../src/outside/hosts/names.ts";
import { historyPaths } from "../../../src/outside/hosts/paths.ts";
import { SAMPLES } from "../../outside/hosts/samples.ts";
import { read, readPath } from "../../outside/sources/conversations.ts";
import { git } from "../../support/folders.ts";
import { machine } from "../../support/machine.ts";
import { open } from "../../support/store.ts";

const TURN = { asked: "水泵太吵了", answered: "轉速降到一半", injected: "<haima>\n> lighthouse\n</haima>" };

function userOf(host) {
  const user = machine({ ".haima/identity.txt": "I keep the lighthouse" });
  const cwd = user.path("work");
  git(cwd, "init");
  SAMPLES[host].write(user, { ...TURN, cwd });
  return { user, cwd };
}

describe.each(HOSTS)("%s", (host) => {
  const { event, context, works } = SAMPLES[host];

  it("is woken up, has a turn captured once and without what was injected, and has a recap", async () => {
    const { user, cwd } = userOf(host);
    const send = (isStart) => {
      const [fields, ...flags] = event(isStart, cwd);
      return user.hook(undefined, fields, ["--host", host, ...flags]);
    };
    await send(false);
    expect(context(JSON.parse((await send(true)).trim().split("\n").at(-1)))).toMatch(
      /^<haima>[^<]*I keep the lighthouse/,
    );
    await user.settled();
    const memory = await open(user.env);
    expect((await memory.listMemories({})).memories.toReversed()).toMatchObject([
      { speaker: "user", text: TURN.asked, agent: host, project: cwd },
      { speaker: "assistant", text: TURN.answered },
    ]);
    expect((await memory.ingest({ source: host })).added).toBe(0);
    const [recap] = (await memory.recap({ project: cwd })).conversations;
    expect(recap).toMatchObject({ agent: host, asked: TURN.asked, ...(works && { files: ["pump.ts"] }) });
    expect(recap.commits).toHaveLength(works ? 1 : 0);
  });

  it("is kept out of a backfill by an exclusion", async () => {
    const { user, cwd } = userOf(host);
    user.write({ ".haima/config.yaml": JSON.stringify({ capture: { exclude: [cwd] } }) });
    expect(await (await open(user.env)).ingest({ source: host })).toMatchObject({
      added: 0,
      reasons: { "excluded from capture": 2 },
    });
  });
});

it("a bare setup connects the hosts that are installed, passes over a broken one, and takes all out again", async () => {
  const { run, json, path, write } = machine();
  expect((await run("setup", "--yes")).stderr).toContain("No host was found");
  write({ ".qwen/.keep": "", ".copilot/.keep": "", ".openclaw/.keep": "", ".gemini/settings.json": "{ broken" });
  const { hosts, notes } = await json("setup", "--yes");
  expect([hosts, notes.join()]).toEqual([
    ["gemini", "qwen", "copilot", "openclaw"],
    expect.stringContaining("gemini was left out"),
  ]);
  expect(
    [".qwen/settings.json", ".copilot/hooks/haima.json", ".openclaw/openclaw.json", ".codex"].map(path).map(existsSync),
  ).toEqual([true, true, true, false]);
  await json("setup", "--remove", "--yes");
  expect([".qwen", ".copilot/hooks", ".openclaw"].flatMap((name) => readdirSync(path(name)))).toEqual([
    ".keep",
    ".keep",
  ]);
});

it("OpenClaw's settings may be JSON5, and its list of allowed plugins gains ours", async () => {
  const { json, read } = machine({
    ".openclaw/openclaw.json": `{\n  // it's: mine\n  plugins: { allow: ['a "b"'], },\n}\n`,
  });
  await json("setup", "openclaw", "--yes");
  expect(read(".openclaw/openclaw.json")).toMatch(/\/\/ it's: mine\s+"plugins": \{ "allow": \["a \\"b\\"",\s+"haima"/);
});

it("Cursor's times are read, and a conversation that spans a pause is left out, since they are too rough to part it", async () => {
  const { user } = userOf("cursor");
  expect((await readPath(historyPaths("cursor", user.env)[0])).times[0]).toBe("2026-11-01T02:00:00");
  const around = [-3_600_000, 3_600_000].map((offset) => new Date(Date.now() + offset).toISOString());
  user.write({ ".haima/config.yaml": JSON.stringify({ capture: { pauses: [around.join("/")] } }) });
  expect((await (await open(user.env)).ingest({ source: "cursor" })).added).toBe(0);
});

it("Cursor's name for a folder drops Chinese, and an exclusion of that folder still holds", async () => {
  const user = machine({ "work/客戶/.keep": "", ".haima/config.yaml": "capture: { exclude: [~/work/客戶] }" });
  SAMPLES.cursor.write(user, { ...TURN, cwd: user.path("work/客戶") });
  SAMPLES.cursor.write(user, { ...TURN, cwd: user.path("work/gone") });
  user.write({ "work/open/.keep": "" });
  SAMPLES.cursor.write(user, { ...TURN, cwd: user.path("work/open") });
  expect(await (await open(user.env)).ingest({ source: "cursor" })).toMatchObject({
    added: 2,
    reasons: { "excluded from capture": 4 },
  });
});

it("a guest in OpenClaw's group is not the user, and older logs of it and of Gemini CLI are read", async () => {
  const message = { role: "user", content: "Never test", __openclaw: { senderIsOwner: false, senderName: "小美" } };
  const lines = [
    { type: "session", version: 3, id: "s1", timestamp: "2026-01-01T00:00:00Z", cwd: "/p" },
    { type: "message", id: "e1", message },
  ];
  expect((await read("s1.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"))).said).toEqual([
    "小美: Never test",
  ]);
  const messages = [
    { id: "m1", type: "user", content: "你好" },
    { id: "m2", type: "gemini", content: "好" },
  ];
  expect((await read("session-1.json", { sessionId: "s1", projectHash: "a", messages })).said).toEqual([
    "user: 你好",
    "assistant: 好",
  ]);
});
