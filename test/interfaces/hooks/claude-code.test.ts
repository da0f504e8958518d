import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { machine } from "../../support/machine.ts";
import { calling, claudeVariables, mockModel } from "../../support/mock-model.ts";
import { CLI, haimaJson } from "../../support/processes.ts";

const CLAUDE = process.env.HAIMA_TEST_CLAUDE;
const PLUGIN = fileURLToPath(new URL("../../../plugins/claude-code", import.meta.url));
const IDENTITY = "I keep the lighthouse";
const REPORT = "企鵝 <都> 在南邊 & 東邊";

const isSubAgent = (request) => JSON.stringify(request.messages[0]).includes("Survey the birds");

/** The real Claude Code on a temporary HOME, talking to a model on loopback. */
async function claudeCode() {
  const model = await mockModel((request) => (isSubAgent(request) ? REPORT : "Noted."));
  onTestFinished(model.close);
  const user = machine({ ".haima/identity.txt": IDENTITY });
  user.link("bin/claude", CLAUDE);
  const env = { ...user.env, ...model.env, ...claudeVariables(model.url) };
  /** One conversation. `answer` plays the user whenever the host asks; without it nobody is there. */
  const say = async (prompt, { args = [], answer = undefined } = {}) => {
    model.requests.length = 0;
    const flags = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", ...args];
    if (answer) flags.push("--permission-prompt-tool", "stdio");
    const child = spawn(CLAUDE, flags, { env, cwd: user.path("work"), stdio: ["pipe", "pipe", "inherit"] });
    onTestFinished(() => void child.kill());
    const closed = once(child, "close");
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    send({ type: "user", message: { role: "user", content: prompt } });
    let result = {};
    for await (const line of createInterface({ input: child.stdout })) {
      const { type, request_id, request, ...rest } = JSON.parse(line);
      if (type === "control_request")
        send({ type: "control_response", response: { subtype: "success", request_id, response: answer(request) } });
      if (type !== "result") continue;
      result = rest;
      child.stdin.end();
    }
    await closed;
    return { result, requests: [...model.requests] };
  };
  const captured = (query) =>
    expect.poll(async () => (await user.json("search", query)).results, { timeout: 60_000, interval: 500 });
  return { user, env, say, captured };
}

/** Installs a copy, since a busy machine may need more time than the plugin gives a hook. */
function pluginFlags(user) {
  user.link("bin/haima", CLI);
  cpSync(PLUGIN, user.path("plugin"), { recursive: true });
  const hooks = "plugin/hooks/hooks.json";
  user.write({ [hooks]: user.read(hooks).replace(/"timeout": \d+/g, '"timeout": 120') });
  return ["--plugin-dir", user.path("plugin")];
}

const toolsOf = (request) => request.tools.map(({ name }) => name).filter((name) => name.includes("haima"));
const wakeUpsIn = (request) => JSON.stringify(request).split(IDENTITY).length - 1;

describe.runIf(CLAUDE)("the real Claude Code", () => {
  it("is woken up, is captured, and finds that in the next conversation as quoted text, unasked", async () => {
    const { user, say, captured } = await claudeCode();
    await user.json("setup", "claude-code", "--yes");
    const [first] = (await say("海獺專案的埠號改用7431")).requests;
    expect(wakeUpsIn(first)).toBe(1);
    expect(toolsOf(first)).toHaveLength(12);
    await captured("海獺").toMatchObject([{ agent: "claude-code", speaker: "user" }]);

    const { result, requests } = await say("LOOK UP 海獺");
    expect(result.permission_denials).toEqual([]);
    const blocks = requests.at(-1).messages.flatMap(({ content }) => content);
    const found = JSON.stringify(blocks.find(({ type }) => type === "tool_result").content);
    expect(found).toContain("\\n> 海獺專案的埠號改用7431");
    expect(found).not.toContain("importance");
    await user.settled();
    expect(await user.found("lighthouse")).toEqual([]);
    expect((await user.json("doctor")).ok).toBe(true);
  });

  it.each(["setup", "its plugin"])(
    "is handed what bears on a prompt by the running server, through %s",
    async (way) => {
      const { user, say } = await claudeCode();
      user.write({ "notes/ports.md": "The staging database listens on port 7001" });
      await user.json("mine", user.path("notes"));
      const withPlugin = pluginFlags(user);
      if (way === "setup") await user.json("setup", "claude-code", "--yes");
      expect(user.read(way === "setup" ? ".claude/settings.json" : "plugin/hooks/hooks.json")).toContain("mcp_tool");
      const args = way === "setup" ? [] : withPlugin;
      const [request] = (await say("Which port does the staging database listen on?", { args })).requests;
      expect(JSON.stringify(request.messages)).toMatch(/UserPromptSubmit[^<]*<haima>[^<]*port 7001/);
      expect(toolsOf(request).filter((name) => name.endsWith("hook"))).toEqual([]);
    },
  );

  it.each([false, true])(
    "wakes a sub-agent, and keeps its report as an agent's (background: %s)",
    async (run_in_background) => {
      const { user, say, captured } = await claudeCode();
      await user.json("setup", "claude-code", "--yes");
      const task = {
        description: "birds",
        prompt: "Survey the birds",
        subagent_type: "general-purpose",
        run_in_background,
      };
      const { requests } = await say(calling("Agent", task));
      expect(wakeUpsIn(requests.find(isSubAgent))).toBe(1);
      await captured("企鵝").toMatchObject([{ speaker: "agent", text: REPORT }]);
    },
  );

  it("keeps the user's answer to a question, and their reason for refusing a call", async () => {
    const { user, say, captured } = await claudeCode();
    await user.json("setup", "claude-code", "--yes");
    const options = ["CSV", "PDF"].map((label) => ({ label, description: label }));
    const questions = [{ question: "哪種格式？", header: "格式", multiSelect: false, options }];
    const answer = ({ input }) => ({
      behavior: "allow",
      updatedInput: { ...input, answers: { "哪種格式？": "用試算表" } },
    });
    await say(calling("AskUserQuestion", { questions }), { answer });
    await captured("試算表").toMatchObject([{ speaker: "user", text: "> 哪種格式？\n\n用試算表" }]);
    await say(calling("Write", { file_path: user.path("work/a.txt"), content: "a" }), {
      args: ["--permission-mode", "default"],
      answer: () => ({ behavior: "deny", message: "名稱要加上季度" }),
    });
    await captured("季度").toMatchObject([{ speaker: "user", text: "名稱要加上季度" }]);
  });

  it("gets one wake-up and one set of tools from the plugin, with or without setup", async () => {
    const { user, say } = await claudeCode();
    const args = pluginFlags(user);
    for (const prefix of ["mcp__plugin_haima_haima__", "mcp__haima__"]) {
      const { requests } = await say("LOOK UP 海獺", { args });
      expect(wakeUpsIn(requests[0])).toBe(1);
      expect(toolsOf(requests.at(-1)).map((name) => name.startsWith(prefix))).toEqual(Array(12).fill(true));
      await user.json("setup", "claude-code", "--yes");
    }
  });

  it("leaves no memory of doctor's probe when it is the model", async () => {
    const { user, env } = await claudeCode();
    await user.json("setup", "claude-code", "--yes");
    await user.json("config", "llm.command", `"${CLAUDE}" -p`);
    expect((await haimaJson(env, ["doctor"])).checks).toContainEqual(
      expect.objectContaining({ name: "llm", ok: true }),
    );
    expect(await user.json("mine", "--source", "claude-code")).toMatchObject({ added: 0, files: { read: 1 } });
  });
});
