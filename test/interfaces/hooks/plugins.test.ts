import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import plugin from "../../../plugins/opencode/index.js";
import { opencodeDatabase } from "../../outside/sources/history-samples.ts";
import { machine } from "../../support/machine.ts";
import { CLI, haimaJson } from "../../support/processes.ts";

it("OpenCode's plugin keeps wake-up unchanged until compaction, and captures in the middle of a long turn", async () => {
  const user = machine({
    ".haima/identity.txt": "first",
    ".haima/config.yaml": "capture: { every: 2 }",
    ".local/share/opencode/.keep": "",
  });
  const database = opencodeDatabase(user.path(".local/share/opencode/opencode.db"), 1);
  database.session("s");
  const hook = [
    "env",
    "-i",
    `HOME=${user.env.HOME}`,
    "HAIMA_RECALL_TIMEOUT_SECONDS=120",
    process.execPath,
    CLI,
    "hook",
    "--host",
    "opencode",
    "--home",
    user.path(".haima"),
  ];
  const hooks = await plugin.server({ directory: user.path("work") }, { hook, timeout: 120 });
  onTestFinished(() => hooks.dispose().then(database.close));
  const injected = async (name) => {
    const output = { system: [], context: [] };
    await hooks[name]({ sessionID: "s" }, output);
    return [...output.system, ...output.context].join();
  };
  const emit = (type, properties) => hooks.event({ event: { type, properties } });
  const counted = (count) => expect.poll(user.count, { timeout: 60_000, interval: 500 }).toBe(count);

  await hooks["chat.message"]({ sessionID: "s" }, { message: {}, parts: [] });
  user.write({ ".haima/identity.txt": "second" });
  expect(await injected("experimental.chat.system.transform")).toContain("first");
  for (const n of [1, 2]) {
    database.message("s", n, "assistant", `step ${n}`);
    await emit("message.updated", { info: { sessionID: "s", id: `m${n}` } });
  }
  await counted(2);

  database.message("s", 3, "assistant", "step 3");
  expect(await injected("experimental.session.compacting")).toContain("first");
  await counted(3);
  await emit("session.compacted", { sessionID: "s" });
  expect(await injected("experimental.chat.system.transform")).toContain("second");
});

it("Claude Code's plugin has the hooks that setup writes, but for the names of its command and its server", async () => {
  const user = machine();
  user.install("claude", "2.1.358");
  await haimaJson({ ...user.env, HAIMA_RECALL_TIMEOUT_SECONDS: "" }, ["setup", "claude-code", "--yes"]);
  const own = { server: "plugin:haima:haima", command: "haima hook --host claude-code" };
  const renamed = (key, value) => (Object.hasOwn(own, key) && !value.startsWith("$") ? own[key] : value);
  const shipped = readFileSync(new URL("../../../plugins/claude-code/hooks/hooks.json", import.meta.url), "utf8");
  expect(JSON.parse(shipped).hooks).toEqual(JSON.parse(user.read(".claude/settings.json"), renamed).hooks);
});
