import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import * as dsh from "../../../plugins/dsh/index.js";
import openclaw from "../../../plugins/openclaw/index.js";
import opencode from "../../../plugins/opencode/index.js";
import { folder } from "../../support/folders.ts";

/** Stands in for haima: it answers each event with what it was sent and its own process id, and ends when told to. */
const ECHO = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, hook_event_name, prompt, tool_input, tool_response, exit_code } = JSON.parse(line);
  if (prompt === "die") process.exit(1);
  const context = [hook_event_name, prompt, tool_input?.command, tool_response, exit_code].filter((part) => part !== undefined);
  console.log(JSON.stringify({ id, context: context.join("|"), notice: String(process.pid) }));
  if (hook_event_name === "Stop") process.exit(0);
})`;
const helper = (script = ECHO, timeout = 120) => ({ hook: [process.execPath, "-e", script, "--"], timeout });

function hostWith(register) {
  const handlers = {};
  const on = (name, handler) => Object.assign(handlers, { [name]: handler });
  register(on);
  return handlers;
}

describe("OpenClaw's plugin", () => {
  function gateway(chats = []) {
    const handlers = hostWith((on) =>
      openclaw.register({
        pluginConfig: { ...helper(), chats },
        on,
        registerAgentToolResultMiddleware: (run) => on("result", run),
      }),
    );
    const session = { sessionId: "s", sessionKey: "agent:main:main" };
    onTestFinished(() => handlers.agent_end({}, session));
    const result = { content: [{ type: "text", text: "locked" }], details: { exitCode: 2 } };
    return {
      turn: (context, event = { prompt: "hello" }) => handlers.before_prompt_build(event, { ...session, ...context }),
      fail: () => handlers.result({ toolName: "exec", args: { command: "make" }, result }, session),
      call: (toolName, params, requester) => handlers.before_tool_call({ toolName, params }, { ...session, requester }),
    };
  }
  const told = { appendSystemContext: "SessionStart", prependContext: "UserPromptSubmit|hello" };

  it.each([{}, { channel: "webchat", senderId: "page" }, { channel: "telegram", chatId: "1", senderId: "1" }])(
    "tells the owner's turn in %j what it knows",
    async (context) => {
      const { turn, fail, call } = gateway(["telegram:1"]);
      expect(await turn(context)).toEqual(told);
      expect((await fail()).result.content.map(({ text }) => text)).toEqual(["locked", "PostToolUse|make|locked|2"]);
      expect(call("haima__search")).toBeUndefined();
    },
  );

  it.each([
    { channel: "telegram", chatId: "2", senderId: "2" },
    { channel: "telegram", chatId: "-100", senderId: "1" },
    { channel: "discord", chatId: "1" },
    { messageProvider: "slack" },
    { senderId: "2" },
    { sessionKey: "agent:main:matrix:room:1" },
    { sessionKey: "agent:main:subagent:1" },
    { trigger: "cron" },
    { inputProvenance: { kind: "inter_session" } },
  ])("tells nothing to a turn in %j", async (context) => {
    const { turn, fail } = gateway(["telegram:1"]);
    expect([await turn(context), await fail()]).toEqual([undefined, undefined]);
  });

  it("keeps haima's tools from a guest, and leaves nothing in the history of a session that guests share", async () => {
    const { turn, call, fail } = gateway();
    await turn({ channel: "telegram", chatId: "2" });
    expect([call("haima__search"), call("tool_call", { id: "haima__get" })]).toMatchObject([
      { block: true },
      { block: true },
    ]);
    expect([call("exec", {}), call("haima__search", {}, { senderIsOwner: true })]).toEqual([undefined, undefined]);
    expect([await turn({}), await fail()]).toEqual([{ appendSystemContext: "SessionStart" }, undefined]);
  });

  it("recalls for the current message, even an empty one, and not for the history around it", async () => {
    const { turn } = gateway();
    for (const currentUserMessage of ["now", ""])
      expect((await turn({}, { prompt: "earlier turns", currentUserMessage })).prependContext).toBe(
        `UserPromptSubmit|${currentUserMessage}`,
      );
  });

  it("declares in its manifest what it registers, and takes the settings that it reads", () => {
    const manifest = JSON.parse(
      readFileSync(new URL("../../../plugins/openclaw/openclaw.plugin.json", import.meta.url), "utf8"),
    );
    const { options } = hostWith((on) =>
      openclaw.register({ on, registerAgentToolResultMiddleware: (_run, given) => on("options", given) }),
    );
    expect(manifest.contracts.agentToolResultMiddleware).toEqual(options.runtimes);
    expect(Object.keys(manifest.configSchema.properties)).toEqual([...Object.keys(helper()), "chats"]);
  });
});

it("DSH's plugin adds to a command's result, and leaves another plugin's refusal alone", async () => {
  const handlers = hostWith((on) => dsh.apply({ on, inject() {} }, helper()));
  const session = { header: { id: "s" } };
  handlers["session/event"](session, { type: "turn/start" });
  onTestFinished(() => handlers["session/disposed"](session));
  const content = [{ type: "text", text: "locked" }];
  const ended = (decision) =>
    handlers["tools/post-execute"](
      { name: "bash", arguments: { command: "make" }, agent: { session } },
      { content },
      async () => decision,
    );
  expect(await ended({ kind: "accept" })).toEqual({
    kind: "accept",
    content: [...content, { type: "text", text: "PostToolUse|make|locked" }],
  });
  expect(await ended({ kind: "block", feedback: content })).toEqual({ kind: "block", feedback: content });
});

describe("OpenCode's plugin", () => {
  async function session(options) {
    const toasts = [];
    const client = { tui: { showToast: ({ body }) => toasts.push(body.message) } };
    const hooks = await opencode.server({ directory: ".", client }, options);
    onTestFinished(hooks.dispose);
    const prompt = async (text) => {
      const parts = [{ id: "p", text }];
      await hooks["chat.message"]({ sessionID: "s" }, { message: {}, parts });
      return parts[1]?.text;
    };
    const fail = async () => {
      const result = { output: "locked", metadata: { exit: 2 } };
      await hooks["tool.execute.after"]({ tool: "bash", sessionID: "s", args: { command: "make" } }, result);
      return result.output;
    };
    return { prompt, fail, toasts };
  }

  it("asks one process at every event, shows its line, and starts another if it dies", async () => {
    const { prompt, fail, toasts } = await session(helper());
    expect([await prompt("one"), await fail()]).toEqual([
      "UserPromptSubmit|one",
      "locked\n\nPostToolUse|make|locked|2",
    ]);
    expect(new Set(toasts).size).toBe(1);
    expect([await prompt("die"), await prompt("two")]).toEqual([undefined, "UserPromptSubmit|two"]);
    expect(new Set(toasts).size).toBe(2);
  });

  it.each([
    ["absent", () => ({ hook: [join(folder(), "haima")] })],
    ["silent", () => helper("process.stdin.resume()", 0.1)],
    ["talking nonsense", () => helper('process.stdin.on("data", () => console.log("null\\n{"))', 0.5)],
  ])("lets the agent go on when haima is %s", async (_, options) => {
    const { prompt, fail } = await session(options());
    expect([await prompt("one"), await fail()]).toEqual([undefined, "locked"]);
  });

  it("adds to a command's result in version 2 too", async () => {
    const handlers = {};
    const hook = (name, handler) => Object.assign(handlers, { [name]: handler });
    const host = {
      options: helper(),
      location: { directory: "." },
      session: { hook },
      tool: { hook },
      event: { subscribe: () => [] },
    };
    onTestFinished(await opencode.setup(host));
    const call = {
      tool: "shell",
      sessionID: "s",
      input: { command: "make" },
      status: "completed",
      result: { content: "locked", metadata: { exit: 2 } },
    };
    await handlers["execute.after"](call);
    expect(call.result.content.map(({ text }) => text)).toEqual(["locked", "PostToolUse|make|locked|2"]);
  });
});
