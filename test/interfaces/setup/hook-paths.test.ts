import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { machine } from "../../support/machine.ts";
import { CLI, haimaJson } from "../../support/processes.ts";

const FILES = { "claude-code": ".claude/settings.json", codex: ".codex/hooks.json" };

function served(text) {
  const events = Object.entries(JSON.parse(text).hooks);
  return events.flatMap(([event, groups]) => (groups.at(-1).hooks[0].type === "mcp_tool" ? event : []));
}

async function finding({ run }, host) {
  return JSON.parse((await run("doctor", "--json")).stdout).checks.find(({ name }) => name === `${host} configuration`);
}

function editState(user, host, change) {
  const state = JSON.parse(user.read(`.haima/hosts/${host}.json`));
  change(state.installations[0]);
  user.write({ [`.haima/hosts/${host}.json`]: JSON.stringify(state) });
}

describe("the path of a host's hooks", () => {
  it.each([
    ["claude-code", "claude", "2.1.99 (Claude Code)", "2.1.118 (Claude Code)", ["PostToolUseFailure"]],
    ["codex", "codex", "codex-cli 0.149.1", "codex-cli 1.0.0", []],
  ])("follows the installed version of %s, up and down", async (host, program, older, newer, more) => {
    const user = machine();
    user.install(program, older);
    await user.json("setup", host, "--yes");
    const commands = user.read(FILES[host]);
    expect(served(commands)).toEqual([]);

    user.install(program, newer);
    expect(await finding(user, host)).toMatchObject({
      ok: true,
      detail: expect.stringMatching(/a process.*haima setup/),
    });
    await user.json("setup", host, "--yes");
    expect(served(user.read(FILES[host]))).toEqual(["UserPromptSubmit", "Stop", "PostToolUse", ...more]);
    expect(await finding(user, host)).toMatchObject({
      ok: true,
      detail: expect.stringContaining("running MCP server"),
    });

    user.install(program, older);
    expect(await finding(user, host)).toMatchObject({ ok: false, fix: expect.stringContaining("haima setup") });
    await user.json("setup", host, "--yes");
    expect(user.read(FILES[host])).toBe(commands);
  });

  it("is a command in a project's files, which other machines share", async () => {
    const user = machine();
    user.install("claude", "2.1.358");
    await haimaJson(user.env, ["setup", "claude-code", "--scope", "project", "--yes"], { cwd: user.path("work") });
    expect(served(user.read("work/.claude/settings.json"))).toEqual([]);
  });

  it("replaces the hooks of an older haima in their place, and --remove leaves the user's own", async () => {
    const own = { type: "command", command: "say hello" };
    const older = { type: "command", command: "node cli.js hook --host claude-code --agent claude-code", timeout: 10 };
    const user = machine({
      [FILES["claude-code"]]: JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [older, own] }] } }),
    });
    const hooks = () => JSON.parse(user.read(FILES["claude-code"])).hooks;
    user.install("claude", "2.1.358");
    await haimaJson({ ...user.env, HAIMA_RECALL_TIMEOUT_SECONDS: "" }, ["setup", "claude-code", "--yes"]);
    const called = { type: "mcp_tool", server: "haima", tool: "hook", input: expect.anything(), timeout: 1 };
    expect(hooks().UserPromptSubmit).toEqual([{ hooks: [called, own] }]);
    await user.json("setup", "claude-code", "--remove", "--yes");
    expect(hooks()).toEqual({ UserPromptSubmit: [{ hooks: [own] }] });
  });

  it("gives Qwen Code its timeouts in milliseconds, also in an entry that had seconds", async () => {
    const older = { type: "command", command: "haima hook --host qwen --agent qwen", timeout: 10 };
    const user = machine({ ".qwen/settings.json": JSON.stringify({ hooks: { SessionStart: [{ hooks: [older] }] } }) });
    await haimaJson({ ...user.env, HAIMA_RECALL_TIMEOUT_SECONDS: "" }, ["setup", "qwen", "--yes"]);
    const events = Object.entries(JSON.parse(user.read(".qwen/settings.json")).hooks);
    const timeouts = Object.fromEntries(events.map(([event, [{ hooks }]]) => [event, hooks[0].timeout]));
    expect(timeouts).toMatchObject({ SessionStart: 10_000, UserPromptSubmit: 1000, PostToolUseFailure: 1000 });
    expect(Math.min(...Object.values(timeouts))).toBe(1000);
  });
});

describe.each([
  ["claude-code", FILES["claude-code"], 1],
  ["codex", FILES.codex, 1],
  ["gemini", ".gemini/settings.json", 1000],
  ["qwen", ".qwen/settings.json", 1000],
  ["copilot", ".copilot/hooks/haima.json", 1],
  ["cursor", ".cursor/hooks.json", 1],
])("the commands that %s runs", (host, file, second) => {
  it("hold up a prompt or a tool for a second at most, and refuse neither when Node is gone", async () => {
    const user = machine();
    user.link("bin/node", process.execPath);
    await haimaJson({ ...user.env, PATH: user.path("bin"), HAIMA_RECALL_TIMEOUT_SECONDS: "" }, [
      "setup",
      host,
      "--yes",
    ]);
    rmSync(user.path("bin/node"));
    const events = Object.entries(JSON.parse(user.read(file)).hooks);
    expect(events.map(([event]) => event).join()).not.toMatch(/preToolUse|BeforeTool/i);
    const waitedFor = events.filter(([event]) => /prompt|tool|BeforeAgent/i.test(event));
    expect(waitedFor).not.toEqual([]);
    for (const [, [group]] of waitedFor) {
      const { command, bash, timeout, timeoutSec } = group.hooks?.[0] ?? group;
      expect(timeout ?? timeoutSec).toBe(second);
      const { status, stdout, stderr } = spawnSync("bash", ["-c", command ?? bash], {
        env: user.env,
        encoding: "utf8",
      });
      expect({ status, stdout }).toEqual({ status: 127, stdout: "" });
      if (host === "gemini" || host === "qwen") expect(stderr).toBe("");
    }
  });
});

describe("permissions", () => {
  const allowing = (...allow) => `${JSON.stringify({ permissions: { allow } }, null, 2)}\n`;

  it.each([
    ["claude-code", FILES["claude-code"], allowing("mcp__haima__search", "Bash(ls)")],
    ["qwen", ".qwen/settings.json", allowing("mcp__haima__search", "mcp__haima__get")],
    ["openclaw", ".openclaw/openclaw.json", `${JSON.stringify({ plugins: { allow: ["haima"] } }, null, 2)}\n`],
  ])("that the user wrote for %s outlast --remove", async (host, path, text) => {
    const { json, read } = machine({ [path]: text });
    for (const flags of [["--remove"], [], ["--agent", "other"], ["--remove"]])
      await json("setup", host, "--yes", ...flags);
    expect(read(path)).toBe(text);
  });

  it("are told apart by their order where an older haima kept no record", async () => {
    const text = allowing("mcp__haima__status", "Bash(ls)", "mcp__haima__facts");
    const user = machine({ [FILES["claude-code"]]: text });
    await user.json("setup", "claude-code", "--yes");
    editState(user, "claude-code", (installation) => delete installation.granted);
    await user.json("setup", "claude-code", "--remove", "--yes");
    expect(user.read(FILES["claude-code"])).toBe(text);
  });

  it("that the user took away are not given back when doctor --fix mends a path", async () => {
    const user = machine();
    await user.json("setup", "claude-code", "--yes");
    const { permissions: _, ...settings } = JSON.parse(user.read(FILES["claude-code"]));
    user.write({
      [FILES["claude-code"]]: JSON.stringify(settings).replaceAll(CLI, "/gone/cli.js"),
      ".claude.json": "{}",
    });
    editState(user, "claude-code", (installation) => installation.command.splice(1, 1, "/gone/cli.js"));
    await user.run("doctor", "--fix");
    expect(JSON.parse(user.read(FILES["claude-code"]))).toEqual(settings);
    expect(user.read(".claude.json")).toBe("{}");
  });
});
