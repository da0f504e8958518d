import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { post, send } from "../interfaces/http/requests.ts";
import { folder } from "../support/folders.ts";
import { startTestServer } from "../support/http.ts";
import { ENGINES } from "../support/legs.ts";
import { CLI, haimaJson } from "../support/processes.ts";
import { freshEnvironment, open } from "../support/store.ts";

describe.each(ENGINES)("on $name", (leg) => {
  test("growth is counted by the day in the store's time zone", async () => {
    let time = Date.parse("2026-03-01T18:29:00Z");
    const memory = await (await leg.create({ now: () => time, time_zone: "Asia/Kolkata" })).open();
    for (const text of ["one", "two", "three"]) {
      await memory.remember({ text });
      time += 60_000;
    }
    expect((await memory.overview({ days: 3 })).growth).toEqual([
      { day: "2026-02-28", added: 0 },
      { day: "2026-03-01", added: 1 },
      { day: "2026-03-02", added: 2 },
    ]);
  });

  test("a message's neighbours come in order, even when all have one time", async () => {
    const memory = await (await leg.create({ now: () => 1e12 })).open();
    const said = [];
    for (const text of "abcdef") said.push(await memory.remember({ text, chat: "talk" }));
    await memory.revise({ id: said[3].id, pinned: true });
    const { before, after, changes } = await memory.memoryHistory({ id: said[3].id, around: 2 });
    expect([before, after].map((side) => side.map(({ text }) => text).join(""))).toEqual(["bc", "ef"]);
    expect(changes).toMatchObject([{ action: "update", fields: ["pinned"] }, { action: "add" }]);
  });
});

describe("the settings' file", () => {
  async function withFile(text) {
    const env = freshEnvironment();
    const memory = await open(env);
    await memory.init();
    const path = join(env.HAIMA_HOME, "config.yaml");
    writeFileSync(path, text);
    return { memory, stored: () => readFileSync(path, "utf8") };
  }

  test.each([
    "llm:\n  api_key: hush-hush # ours\n",
    'llm: { "api_key": "hush, hush" }\r\n',
    "llm:\n  api_key: >-\n    hush\n    hush\n",
    "llm:\n  api_key: &key hush\nembeddings:\n  api_key: *key\n",
    "# token: hush\n#   api_key: 'hush'\n",
  ])("hides the key in %j, and keeps it through an edit", async (original) => {
    const { memory, stored } = await withFile(original);
    const { text } = await memory.settingsFile();
    expect(text).not.toContain("hush");
    expect((await memory.settingsFile({ text: `${text}agent: me\n`, base: text })).text).not.toContain("hush");
    expect(stored()).toBe(`${original}agent: me\n`);
  });

  test("refuses a hidden key moved into view", async () => {
    const { memory } = await withFile("token: hush\n");
    const { text } = await memory.settingsFile();
    const moved = memory.settingsFile({ text: text.replace("token", "agent"), base: text });
    await expect(moved).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });

  test.each([
    ["", "sleep:\n  idle_minutes: 5\n", "sleep:\n  idle_minutes: 5\n  enabled: false\n"],
    ["", "# mine\nsleep:\n", "# mine\nsleep:\n  enabled: false\n"],
    ["token: hush\n", "token: (hidden-1)\nagent: me\n", "token: hush\nagent: me\nsleep:\n  enabled: false\n"],
  ])("a draft of %j keeps a setting that was changed meanwhile", async (original, text, merged) => {
    const { memory, stored } = await withFile(original);
    const { text: base } = await memory.settingsFile();
    await memory.config({ key: "sleep.enabled", value: false });
    await memory.settingsFile({ text, base });
    expect(stored()).toBe(merged);
  });

  test("a setting that both changed is named, and the draft wins the second time", async () => {
    const { memory, stored } = await withFile("token: hush\n");
    const { text: base } = await memory.settingsFile();
    await memory.config({ key: "agent", value: "other" });
    const draft = { text: `${base}agent: me\n`, base };
    await expect(memory.settingsFile(draft)).rejects.toThrow(/^agent was changed/);
    expect(stored()).toBe("token: hush\nagent: other\n");
    await memory.settingsFile({ ...draft, overwrite: true });
    expect(stored()).toBe("token: hush\nagent: me\n");
  });
});

test("only the panel's own files are served without a token, and doctor needs an owner", async () => {
  const server = await startTestServer();
  expect((await send(server, "/assets/..%2F..%2Fcli.js")).status).toBe(404);
  expect((await send(server, "/doctor", { token: await server.token("a"), body: {} })).status).toBe(403);
});

test("`haima panel` starts a server and opens a browser; a second one finds that server", async () => {
  const tools = folder({ browser: '#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.opened"\n' });
  chmodSync(join(tools, "browser"), 0o755);
  const env = freshEnvironment({ BROWSER: join(tools, "browser"), HAIMA_SERVER_PORT: "0" });
  const child = spawn(process.execPath, [CLI, "panel", "--json"], { env, cwd: env.HOME });
  onTestFinished(() => void child.kill("SIGKILL"));
  const first = JSON.parse((await once(createInterface({ input: child.stdout }), "line"))[0]);
  await expect.poll(() => existsSync(join(tools, "browser.opened")), { timeout: 60_000 }).toBe(true);
  expect(readFileSync(join(tools, "browser.opened"), "utf8").trim()).toBe(first.url);

  const second = await haimaJson(env, ["panel", "--no-open"]);
  expect([first.started, second.started]).toEqual([true, false]);
  const [url, link] = second.url.split("/#/?link=");
  expect(url).toBe(new URL(first.url).origin);
  expect((await post({ url }, link, "whoami")).body.access).toBe("owner");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});
