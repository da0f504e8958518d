import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { machine } from "../../support/machine.ts";
import { calling, mockModel, turnsOf } from "../../support/mock-model.ts";

const opencode =
  (args, also = undefined) =>
  (url) => ({
    also,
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
  HAIMA_TEST_OPENCODE: opencode(["run"], {
    call: ["task", { description: "birds", prompt: "Survey", subagent_type: "general" }],
    stored: { speaker: "agent", text: "企鵝都在南邊" },
  }),
  HAIMA_TEST_OPENCODE2: opencode(["run", "--standalone"]),
  HAIMA_TEST_CODEX: (url) => ({
    host: "codex",
    // Headless, Codex cancels any call that would need approval.
    also: { call: ["mcp__haima.remember", { text: "企鵝都在南邊" }], stored: { kind: "note", agent: "codex" } },
    // Codex's own switch for automation, in place of a person trusting the hooks in /hooks.
    args: ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"],
    files: {
      ".codex/config.toml": `model = "m"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\n`,
    },
  }),
  HAIMA_TEST_GEMINI: (url) => ({
    host: "gemini",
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
    args: ["--allow-tool", "haima", "-p"],
    env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "m" },
  }),
  HAIMA_TEST_OPENCLAW: (url) => ({
    host: "openclaw",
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
    args: ["--profile", "headless"],
    env: { DEEPSEEK_BASE_URL: url, DEEPSEEK_API_KEY: "none" },
  }),
};

describe.each(Object.keys(HOSTS))("the real host in %s", (variable) => {
  it.runIf(process.env[variable])(
    "captures one conversation, and the next is woken up and finds it",
    { timeout: 1_200_000 },
    async () => {
      const model = await mockModel(({ messages = [] }) =>
        JSON.stringify(messages.filter(({ role }) => role === "user")).includes("Survey") ? "企鵝都在南邊" : "Noted.",
      );
      onTestFinished(model.close);
      const { host, args, env, files, also, needsNewNode } = HOSTS[variable](model.url);
      const user = machine({ ".haima/identity.txt": "I keep the lighthouse {{ log }}", ...files });
      const node = needsNewNode && process.env.HAIMA_TEST_NEW_NODE;
      const PATH = node ? `${dirname(node)}:${user.env.PATH}` : user.env.PATH;
      const say = async (prompt) => {
        model.requests.length = 0;
        const options = { env: { ...user.env, ...model.env, ...env, PATH }, cwd: user.path("work"), timeout: 400_000 };
        const running = promisify(execFile)(
          process.env[variable],
          [...(Array.isArray(args) ? args : args()), prompt],
          options,
        );
        running.child.stdin.end();
        await running;
        return JSON.stringify(model.requests);
      };
      const counted = (count) => expect.poll(user.count, { timeout: 60_000, interval: 1000 }).toBe(count);

      await user.json("setup", host, "--yes");
      await say("海獺專案的埠號改用7431");
      await counted(2);
      expect((await user.json("search", "海獺")).results[0]).toMatchObject({ agent: host, speaker: "user" });

      expect(await say("LOOK UP 海獺")).toContain("I keep the lighthouse {{ log }}");
      const turns = model.requests.flatMap(turnsOf);
      const results = JSON.stringify(
        turns.filter(
          (turn) => turn.role === "tool" || turn.type === "function_call_output" || turn.parts?.[0].functionResponse,
        ),
      );
      expect(results).toContain("> 海獺專案的埠號改用7431");
      expect(results).not.toContain("importance");
      await counted(4);

      await user.json("config", "recall.enabled", "true");
      expect(await say("海獺專案的埠號是多少")).toMatch(/may bear on this prompt[^<]*7431/);
      await counted(6);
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
