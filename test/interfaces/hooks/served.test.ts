import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { machine } from "../../support/machine.ts";
import { haima, mcpClient } from "../../support/processes.ts";

const contextOf = (output) => JSON.parse(output).hookSpecificOutput.additionalContext;
const QUESTION = "Which port does the staging database listen on?";

/** Plays a host that calls the running server with the input that `setup` wrote. */
async function servedUser(files = {}, variables = {}) {
  const user = machine(files);
  user.install("claude", "2.1.358 (Claude Code)");
  await user.json("setup", "claude-code", "--yes");
  const { hooks } = JSON.parse(user.read(".claude/settings.json"));
  const env = { ...user.env, HAIMA_AGENT: "claude-code", ...variables };
  const client = await mcpClient(env, [], { cwd: user.path("work"), name: "claude-code" });
  const fire = async (name, event) => {
    const { tool, input } = hooks[name][0].hooks[0];
    const filled = (_, value) =>
      value.startsWith?.("${")
        ? String(
            value
              .slice(2, -1)
              .split(".")
              .reduce((within, key) => within?.[key], event) ?? "",
          )
        : value;
    const result = await client.callTool({ name: tool, arguments: JSON.parse(JSON.stringify(input), filled) });
    expect(result.isError).toBeFalsy();
    return result.content[0].text;
  };
  return { ...user, client, fire };
}

describe("a hook that calls the running server", () => {
  it("recalls once, tells the user, starts no import, and is no tool of the model's", async () => {
    const { client, fire, json, spool } = await servedUser({ ".haima/config.yaml": "capture: { every: 2 }" });
    await json("remember", "The staging database listens on port 7001");
    const output = await fire("UserPromptSubmit", { session_id: "s1", prompt: QUESTION });
    expect(contextOf(output)).toMatch(/^<haima>[^<]*port 7001[^<]*<\/haima>$/);
    expect(JSON.parse(output).systemMessage).toMatch(/^haima .*7001.*$/);
    expect(await fire("UserPromptSubmit", { session_id: "s1", prompt: QUESTION })).toBe("");
    expect(spool()).not.toContain("lock");
    expect((await json("capture", "status")).waiting).toBe(1);
    expect((await client.listTools()).tools).toHaveLength(12);
  });

  it("captures at the end of a turn, and when the host goes away in the middle of one", async () => {
    const { client, fire, transcript, settled, found } = await servedUser();
    expect(await fire("Stop", transcript("s1", ["first plan"]))).toBe("");
    await settled();
    expect(await found("plan")).toEqual(["first plan"]);
    await fire("UserPromptSubmit", { ...transcript("s1", ["first plan", "second plan"]), prompt: "second plan" });
    await client.close();
    await settled();
    expect(await found("plan")).toHaveLength(2);
  });

  it("is silent when recall is off, the store is broken or the input is nonsense", async () => {
    const { client, fire, json, write } = await servedUser({ ".haima/config.yaml": "recall: { enabled: false }" });
    await json("remember", "The staging database listens on port 7001");
    expect(await fire("UserPromptSubmit", { session_id: "s1", prompt: QUESTION })).toBe("");
    write({ ".haima/config.yaml": "", ".haima/haima.db": "not a database".repeat(100) });
    expect(await fire("UserPromptSubmit", { session_id: "s2", prompt: QUESTION })).toBe("");
    const nonsense = { hook_event_name: "PostToolUseFailure", tool_input: 7, cwd: {} };
    expect((await client.callTool({ name: "hook", arguments: nonsense })).content).toEqual([
      { type: "text", text: "" },
    ]);
  });
});

describe("when the store never answers", () => {
  async function hangingServer() {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const close = () => server.close().closeAllConnections();
    onTestFinished(close);
    const variables = { HAIMA_URL: `http://127.0.0.1:${server.address().port}`, HAIMA_TOKEN: "x" };
    return { variables: { ...variables, HAIMA_RECALL_TIMEOUT_SECONDS: "" }, close };
  }

  it("a served hook gives up, and lets the agent go on", async () => {
    const { variables, close } = await hangingServer();
    const { fire } = await servedUser({}, variables);
    expect(await fire("UserPromptSubmit", { session_id: "s1", prompt: QUESTION })).toBe("");
    const failure = { session_id: "s1", tool_input: { command: "make" }, error: "Exit code 2\nerror: locked" };
    expect(await fire("PostToolUseFailure", failure)).toBe("");
    close();
  });

  it("so does a start, whose wake-up comes once with a later prompt", async () => {
    const { env, hook, settled } = machine({ ".haima/identity.txt": "I keep the lighthouse" });
    const { variables, close } = await hangingServer();
    const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "s1" });
    expect(await haima({ ...env, ...variables }, ["hook"], { input })).toMatchObject({ code: 0, stdout: "" });
    close();
    await settled();
    expect(contextOf(await hook("UserPromptSubmit", { session_id: "s1", prompt: "hello" }))).toContain("lighthouse");
    expect(await hook("UserPromptSubmit", { session_id: "s1", prompt: "thanks" })).toBe("");
  });
});
