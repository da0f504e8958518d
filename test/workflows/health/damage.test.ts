import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { takeLease } from "../../../src/store/runtime/leases.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { CLI, haima, haimaJson, mcpClient } from "../../support/processes.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";

it("keeps a purge when a restore stops halfway", async () => {
  const environment = freshEnvironment();
  const memory = await open(environment);
  const { id } = await memory.remember({ text: "the safe word is zorblax" });
  const { source } = await memory.writePage({ page: "Notes", text: "hello" });
  const { path } = await memory.backup({});
  await memory.forget({ id: [id], purge: true });
  rmSync(source);
  writeFiles(source, { "in the way.txt": "x" });
  expect((await haima(environment, ["restore", path, "--yes"])).code).toBe(1);
  expect(await texts(await open(environment), "zorblax")).toEqual([]);
});

it("makes no backup of a damaged file", async () => {
  const environment = freshEnvironment();
  const lines = Array.from({ length: 3_000 }, (_, at) => `line ${at} of the long text`);
  await haimaJson(environment, ["mine", folder({ "a.txt": lines.join("\n") })]);
  const path = join(environment.HAIMA_HOME, "haima.db");
  const bytes = readFileSync(path);
  const page = bytes.indexOf("line 1500 ") & ~8_191;
  writeFileSync(path, bytes.fill(0, page, page + 8_192));
  expect(await haima(environment, ["backup", "b.db"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("damaged"),
  });
  expect(existsSync(join(environment.HOME, "b.db"))).toBe(false);
});

it("reports an emptied file, and restores over it", async () => {
  const environment = freshEnvironment();
  await haimaJson(environment, ["remember", "cache is valkey"]);
  const { path } = await haimaJson(environment, ["backup"]);
  truncateSync(join(environment.HAIMA_HOME, "haima.db"));
  for (const command of ["status", "doctor", "backup"]) {
    const { code, stdout, stderr } = await haima(environment, [command]);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("the file is empty")]);
  }
  expect(await haimaJson(environment, ["restore", path, "--yes"])).toMatchObject({ memories: 1 });
});

it("does not wait for a lease that was taken under a fast clock", async () => {
  const environment = freshEnvironment();
  const runtime = await openStore(await loadConfig(environment));
  onTestFinished(() => closeRuntime(runtime));
  await takeLease(runtime.db, "sleep", "gone", Date.now() + 30 * 86_400_000, () => true);
  expect((await haima(environment, ["sleep"])).code).toBe(0);
});

it.skipIf(process.platform === "win32")("reads from a disk that takes no writes", async () => {
  const environment = freshEnvironment();
  await haimaJson(environment, ["remember", "cache is valkey", "--pinned"]);
  const run = (...args) =>
    spawnSync("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, CLI, ...args], {
      env: environment,
      cwd: environment.HOME,
      encoding: "utf8",
    });
  for (const args of [["search", "cache"], ["wake-up"]])
    expect(run(...args)).toMatchObject({ status: 0, stdout: expect.stringContaining("valkey") });
  expect(run("status").stdout).toContain("full or read-only");
  expect(run("remember", "more")).toMatchObject({ status: 1, stderr: expect.stringContaining("STORE_UNAVAILABLE") });
});

it("sets aside the spool entries that are broken or refused, and captures the rest", async () => {
  const server = await startTestServer();
  const [shop, blog] = [join(server.environment.HOME, "shop"), join(server.environment.HOME, "blog")];
  const environment = server.clientEnvironment(await server.token("builder", { projects: [shop] }));
  const spool = join(environment.HAIMA_HOME, "spool");
  mkdirSync(join(spool, "claude-code-00.json"), { recursive: true });
  writeFiles(spool, { "claude-code-0.json": '{"host":"claude-code","variables":null}' });
  for (const [at, cwd] of [blog, shop, shop].entries()) {
    const line = {
      type: "user",
      uuid: `u${at}`,
      sessionId: `s${at}`,
      cwd,
      timestamp: "2026-03-01T09:00:00Z",
      message: { role: "user", content: `question number ${at}` },
    };
    const transcript = join(folder({ [`s${at}.jsonl`]: jsonLines(line) }), `s${at}.jsonl`);
    writeFiles(spool, {
      [`claude-code-a${at}.json`]: JSON.stringify({ host: "claude-code", agent: "builder", transcript, variables: {} }),
    });
  }
  const { stdout } = await haima(environment, ["--json", "capture", "now"]);
  expect(JSON.parse(stdout)).toMatchObject({ added: 2, errors: { length: 3 } });
  expect(readdirSync(spool).map((name) => name.split(".").at(-1))).toEqual(["refused", "refused", "refused"]);
});

it("refuses a schedule that cannot be, and reports one that was typed into the file", async () => {
  const environment = freshEnvironment();
  expect(await haima(environment, ["config", "sleep.cron", "99 99 * * *"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("INVALID_CONFIG"),
  });
  writeFiles(environment.HAIMA_HOME, { "config.yaml": "sleep:\n  cron: 99 99 * * *\n" });
  expect((await haimaJson(environment, ["status"])).problems).toEqual([expect.stringContaining("sleep.cron")]);
});

it("follows the embedding settings in a running MCP process", async () => {
  const environment = freshEnvironment();
  const client = await mcpClient(environment);
  const embeddings = async () =>
    (await client.callTool({ name: "status", arguments: {} })).structuredContent.embeddings;
  expect(await embeddings()).toBeNull();
  const { url } = await startTestServer();
  writeFiles(environment.HAIMA_HOME, { "config.yaml": `embeddings:\n  model: tiny\n  url: ${url}\n` });
  expect(await embeddings()).toMatchObject({ model: expect.stringContaining("tiny") });
  writeFiles(environment.HAIMA_HOME, { "config.yaml": "" });
  expect(await embeddings()).toBeNull();
});

it("offers registering an agent as a tool of its own", async () => {
  const client = await mcpClient(freshEnvironment(), ["--tools", "default,agents"]);
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "task").inputSchema.properties.action.enum).not.toContain("register");
  expect(
    (await client.callTool({ name: "register_agent", arguments: { personality: "careful" } })).structuredContent
      .personality,
  ).toBe("careful");
});
