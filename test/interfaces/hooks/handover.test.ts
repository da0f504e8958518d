import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { user as says, todos, transcript } from "../../recall/recap/support.ts";
import { git } from "../../support/folders.ts";
import { machine } from "../../support/machine.ts";
import { claudeVariables, mockModel } from "../../support/mock-model.ts";

const { HAIMA_TEST_CLAUDE: CLAUDE, HAIMA_TEST_OPENCODE: OPENCODE } = process.env;
const OPEN_ITEM = "Document the refund endpoint";

it("wakes the next host with a turn that never ended", async () => {
  const user = machine();
  const cwd = user.path("work");
  await user.json("init");
  const transcript_path = transcript("killed", cwd, [says("Add refunds"), todos({ [OPEN_ITEM]: "pending" })]);
  await user.hook("UserPromptSubmit", { session_id: "killed", transcript_path, cwd, prompt: "Add refunds" });
  let starts = 0;
  // The hook waits only so long for the reading, which a busy machine may outlast.
  await expect
    .poll(() => user.hook("SessionStart", { session_id: `next${starts++}`, cwd }), { timeout: 200_000 })
    .toContain(OPEN_ITEM);
  await user.settled();
  expect((await user.json("status")).usage.injected_tokens).toBeGreaterThan(0);
});

it.runIf(CLAUDE && OPENCODE)("hands the real Claude Code's open item to the real OpenCode", async () => {
  const user = machine();
  const cwd = user.path("work");
  git(cwd, "init");
  git(cwd, "checkout", "-b", "refunds");
  const model = await mockModel(undefined, ({ tools = [], messages }) => {
    const steps = [
      ["ToolSearch", { query: "select:TaskCreate,TaskUpdate" }],
      ...["Add the refund model", OPEN_ITEM].map((subject) => ["TaskCreate", { subject, description: subject }]),
      ["Write", { file_path: user.path("work/src/refund.ts"), content: "export {};\n" }],
      ["TaskUpdate", { taskId: "1", status: "completed" }],
    ];
    const [name, input] = steps[messages.filter(({ role }) => role === "assistant").length] ?? [];
    return name && tools.some((tool) => tool.name === "Write") ? { name, arguments: JSON.stringify(input) } : undefined;
  });
  onTestFinished(model.close);
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${model.url}/v1`, apiKey: "none" },
    models: { m: {} },
  };
  user.write({ ".config/opencode/opencode.json": JSON.stringify({ model: "mock/m", provider: { mock: provider } }) });
  const run = (host, args, env) => {
    const running = promisify(execFile)(host, args, { env: { ...user.env, ...model.env, ...env }, cwd });
    running.child.stdin.end();
    return running;
  };
  for (const host of ["claude-code", "opencode"]) await user.json("setup", host, "--yes");

  const stopped = run(CLAUDE, ["-p", "Add refunds", "--max-turns", "5", "--permission-mode", "acceptEdits"], {
    ...claudeVariables(model.url),
    CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
  });
  await expect(stopped).rejects.toMatchObject({ stdout: expect.stringMatching(/max.* turns/i) });
  await user.settled();

  model.requests.length = 0;
  await run(OPENCODE, ["run", "Carry on"], {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  });
  // A request without tools only asks for a title.
  const first = JSON.stringify(model.requests.find(({ tools }) => tools?.length));
  expect(first).toContain(`Open: ${OPEN_ITEM} [`);
  expect((await user.json("recap", "--file", "src/refund.ts")).conversations).toMatchObject([
    { agent: "claude-code", branch: "refunds", asked: "Add refunds", unfinished: true, next: [OPEN_ITEM] },
  ]);
  await user.settled();
});
