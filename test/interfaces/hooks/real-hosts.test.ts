import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { git } from "../../support/folders.ts";
import { machine } from "../../support/machine.ts";
import { calling, claudeVariables, mockModel, running, turnsOf } from "../../support/mock-model.ts";
import { haimaJson } from "../../support/processes.ts";

const opencode =
  (args, also = undefined, shell = undefined) =>
  (url) => ({
    also,
    shell,
    host: "opencode",
    args,
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: "mock/m",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "none" },
            models: { m: {} },
          },
        },
      }),
    },
  });

/** Each runs when its variable names the host's executable. HAIMA_TEST_NEW_NODE names a Node 24 for those that need it. */
const HOSTS = {
  HAIMA_TEST_CLAUDE: (url) => ({
    host: "claude-code",
    program: "claude",
    shell: { tool: "Bash", args: ["--allowedTools=Bash"] },
    args: ["-p"],
    env: claudeVariables(url),
  }),
  HAIMA_TEST_OPENCODE: opencode(
    ["run"],
    {
      call: ["task", { description: "birds", prompt: "Survey", subagent_type: "general" }],
      stored: { speaker: "agent", text: "企鵝都在南邊" },
    },
    { tool: "bash" },
  ),
  HAIMA_TEST_OPENCODE2: opencode(["run", "--standalone"]),
  HAIMA_TEST_CODEX: (url) => ({
    host: "codex",
    program: "codex",
    shell: { tool: "exec_command", field: "cmd", args: ["--sandbox", "danger-full-access"] },
    // Headless, Codex cancels any call that would need approval.
    also: { call: ["mcp__haima.remember", { text: "企鵝都在南邊" }], stored: { kind: "note", agent: "codex" } },
    // Codex's own switch for automation, in place of a person trusting the hooks in /hooks.
    args: ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"],
    files: {
      // By default Codex begins without a server that takes over a second to start, as on a busy machine.
      ".codex/config.toml": `mcp_optional_startup_grace_ms = 120000\nmodel = "m"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\n`,
    },
  }),
  HAIMA_TEST_GEMINI: (url) => ({
    host: "gemini",
    shell: { tool: "run_shell_command", args: ["--yolo"] },
    args: ["-m", "gemini-2.5-flash", "-p"],
    env: { GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
  }),
  HAIMA_TEST_QWEN: (url) => ({
    host: "qwen",
    shell: { tool: "run_shell_command", args: ["--yolo"] },
    needsNewNode: true,
    args: ["--auth-type", "openai", "-p"],
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "none", OPENAI_MODEL: "m" },
    files: {
      ".qwen/settings.json": JSON.stringify({
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        memory: { enableManagedAutoMemory: false },
      }),
    },
  }),
  HAIMA_TEST_COPILOT: (url) => ({
    host: "copilot",
    shell: { tool: "bash", args: ["--allow-all-tools"] },
    args: ["--allow-tool", "haima", "-p"],
    env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "m" },
  }),
  HAIMA_TEST_OPENCLAW: (url) => ({
    host: "openclaw",
    shell: { tool: "exec" },
    needsNewNode: true,
    args: () => ["agent", "--local", "--session-id", randomUUID(), "--message"],
    env: { OPENCLAW_DISABLE_BONJOUR: "1", OPENCLAW_NO_AUTO_UPDATE: "1" },
    files: {
      ".openclaw/openclaw.json": JSON.stringify({
        update: { checkOnStart: false },
        plugins: { allow: ["haima"], slots: { memory: "none" } },
        agents: { defaults: { model: { primary: "mock/m" }, skipBootstrap: true } },
        models: {
          providers: {
            mock: { baseUrl: `${url}/v1`, apiKey: "none", api: "openai-completions", models: [{ id: "m", name: "m" }] },
          },
        },
      }),
    },
  }),
  HAIMA_TEST_DSH: (url) => ({
    host: "dsh",
    shell: { tool: "bash" },
    args: ["--profile", "headless"],
    env: { DEEPSEEK_BASE_URL: url, DEEPSEEK_API_KEY: "none" },
  }),
};

/** The host, set up on a new machine. `say` holds one conversation, and gives all that the model was sent. */
async function setUp(variable, callFor = undefined) {
  const replyTo = ({ messages = [] }) =>
    JSON.stringify(messages.filter(({ role }) => role === "user")).includes("Survey") ? "企鵝都在南邊" : "Noted.";
  const model = await mockModel(replyTo, callFor);
  onTestFinished(model.close);
  const { host, program, args, env, files, also, needsNewNode } = HOSTS[variable](model.url);
  const user = machine({ ".haima/identity.txt": "I keep the lighthouse {{ log }}", ...files });
  // Some hosts keep their variables from an MCP server.
  user.write({ ".haima/config.yaml": "recall: { timeout_seconds: 120 }" });
  const node = needsNewNode && process.env.HAIMA_TEST_NEW_NODE;
  const PATH = node ? `${dirname(node)}:${user.env.PATH}` : user.env.PATH;
  const say = async (prompt, flags = []) => {
    model.requests.length = 0;
    const options = { env: { ...user.env, ...model.env, ...env, PATH }, cwd: user.path("work"), timeout: 400_000 };
    const words = Array.isArray(args) ? args : args();
    const started = promisify(execFile)(process.env[variable], [...words, prompt, ...flags], options);
    started.child.stdin.end();
    await started;
    return JSON.stringify(model.requests);
  };
  if (program) user.link(`bin/${program}`, process.env[variable]);
  user.link("bin/node", process.execPath);
  const { changes } = await user.json("setup", host, "--yes");
  expect(JSON.stringify(changes).includes("mcp_tool")).toBe(Boolean(program));
  return { host, also, user, model, say };
}

const BUILD =
  '[ "$1" = --year ] || { echo "error: the harbour ledger has no fiscal period" >&2; exit 2; }\necho built\n';

describe.each(Object.keys(HOSTS))("the real host in %s", (variable) => {
  const { shell } = HOSTS[variable]("");

  it.runIf(process.env[variable] && shell)(
    "has its failed command and the fix kept, is handed that fix at the next failure, and works on without haima",
    { timeout: 1_200_000 },
    async () => {
      const commands = ["sh ledger.sh", "sh ledger.sh --year 2031"];
      const { host, user, model, say } = await setUp(
        variable,
        running(shell.tool, shell.field ?? "command", () => commands),
      );
      user.write({ "work/ledger.sh": BUILD });
      git(user.path("work"), "init");
      const inProject = (...args) => haimaJson(user.env, args, { cwd: user.path("work") });
      await say("Close the books", shell.args);
      await expect
        .poll(async () => (await inProject("lessons")).lessons, { timeout: 120_000, interval: 1000 })
        .toMatchObject([{ failure: { command: commands[0] }, remedy: { command: commands[1] } }]);
      expect((await inProject("search", "fiscal period", "--kind", "step")).results).toContainEqual(
        expect.objectContaining({
          agent: host,
          text: expect.stringMatching(/ledger\.sh\n✗ exit code 2\nerror: the harbour/),
        }),
      );
      await user.settled();

      commands.pop();
      await say("Carry on", shell.args);
      const turns = model.requests.filter(({ tools }) => tools?.length).map((request) => JSON.stringify(request));
      expect(turns.map((request) => request.includes("--year 2031"))).toEqual([false, true]);
      await user.settled();

      // As when a version manager removes the Node that setup named.
      rmSync(user.path("bin/node"));
      const alone = await say("Carry on", shell.args);
      expect(alone).toContain("the harbour ledger has no fiscal period");
      expect(alone).not.toContain("--year 2031");
    },
  );

  it.runIf(process.env[variable])(
    "captures one conversation, and the next is woken up and finds it",
    { timeout: 1_200_000 },
    async () => {
      const { host, also, user, model, say } = await setUp(variable);
      const counted = (count) => expect.poll(user.count, { timeout: 60_000, interval: 1000 }).toBe(count);
      await say("海獺專案的埠號改用7431");
      await counted(2);
      expect((await user.json("search", "海獺")).results[0]).toMatchObject({ agent: host, speaker: "user" });

      expect(await say("LOOK UP 海獺")).toContain("I keep the lighthouse {{ log }}");
      const turns = model.requests.flatMap(turnsOf);
      const results = JSON.stringify(
        turns.filter(
          (turn) =>
            turn.role === "tool" ||
            turn.content?.some?.(({ type }) => type === "tool_result") ||
            turn.type === "function_call_output" ||
            turn.parts?.[0].functionResponse,
        ),
      );
      expect(results).toContain("> 海獺專案的埠號改用7431");
      expect(results).not.toContain("importance");
      await counted(4);

      user.write({ "notes/ports.md": "The staging database listens on port 7001" });
      await user.json("mine", user.path("notes"));
      expect(await say("Which port does the staging database listen on?")).toMatch(/From earlier work[^<]*port 7001/);
      await counted(7);
      await user.settled();
      expect(await user.found("lighthouse")).toEqual([]);
      expect((await user.json("mine", "--source", host)).added).toBe(0);
      expect((await user.json("doctor")).ok).toBe(true);

      if (!also) return;
      await say(calling(...also.call));
      await expect
        .poll(async () => (await user.json("search", "企鵝")).results, { timeout: 60_000 })
        .toMatchObject([also.stored]);
    },
  );
});
