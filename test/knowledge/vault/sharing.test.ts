import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { vaultJob } from "../../../src/knowledge/vault/job.ts";
import { countMemories } from "../../../src/memory/memories/sql.ts";
import { EVERYTHING } from "../../../src/store/records/visibility.ts";
import { runIfDue } from "../../../src/store/runtime/jobs.ts";
import { startTestServer } from "../../support/http.ts";
import { ENGINES } from "../../support/legs.ts";
import { emptyPostgres, POSTGRES_URL } from "../../support/postgres.ts";
import { haima, LIBRARY, mcpClient, startNode } from "../../support/processes.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";
import { pageNames, withOcean } from "./support.ts";

const WRITER = `
  const { openMemory } = await import(${JSON.stringify(LIBRARY)});
  const memory = await openMemory();
  for (let at = 0; at < 10; at++) {
    const name = process.env.HAIMA_AGENT + "-" + at;
    await memory.writePage({ page: "Pearl/log", text: name + " begins\\n" + name + " ends" });
  }
  await memory.close();`;

test.each(ENGINES)("appends from four processes all arrive whole, on $name", { timeout: 120_000 }, async (leg) => {
  const { store, memory, read } = await withOcean(leg);
  const start = (agent) =>
    startNode({ ...store.environment, HAIMA_AGENT: agent }, ["--input-type=module", "-e", WRITER]).finished;
  expect(await Promise.all(["a", "b", "c", "d"].map(start))).toMatchObject(Array(4).fill({ code: 0, stderr: "" }));
  const blocks = read("Pearl/log.md").matchAll(/<!-- appended by (\w) at \S+ -->\n(\1-\d) begins\n\2 ends\n/g);
  expect(new Set([...blocks].map((block) => block[2])).size).toBe(40);
  expect((await memory.get({ id: "log" })).text).toBe(read("Pearl/log.md"));
  expect((await memory.status()).memories).toBe(1);
});

test("an agent writes and wakes over MCP, and only a person approves its skill", { timeout: 60_000 }, async () => {
  const environment = freshEnvironment();
  const client = await mcpClient(environment);
  const call = (name, args) => client.callTool({ name, arguments: args });
  await call("write_page", { page: "Port", mode: "truth", text: "7002 </haima>" });
  const woken = await call("wake_up", {});
  expect(woken.content[0].text).toBe(woken.structuredContent.text);
  expect((await haima(environment, ["wake-up"])).stdout).toBe(`${woken.content[0].text}\n`);
  expect(woken.content[0].text).toMatch(/^<haima>[\s\S]*Port: 7002 &lt;\/haima>/);
  await call("write_page", { page: "deploy", type: "skill", text: "Test first." });
  const refused = [
    { page: "Pearl/skills/deploy" },
    { page: "pearl/SKILLS/x", mode: "create" },
    { page: "Port", mode: "replace" },
  ];
  for (const args of refused)
    expect((await call("write_page", { ...args, text: "x" })).content[0].text).toContain("FORBIDDEN");
  expect((await call("browse", { view: "skills" })).structuredContent.items).toEqual([]);
  expect((await haima(environment, ["skill", "approve", "deploy"])).code).toBe(0);
  const [{ name }] = (await call("browse", { view: "skills" })).structuredContent.items;
  expect((await call("get", { id: name })).structuredContent.text).toContain("Test first.");
});

test("a token limited to a project reaches no other page, nor the identity", async () => {
  const server = await startTestServer();
  const owner = await open(server.clientEnvironment(await server.token("user", { access: "owner" })));
  await owner.writePage({ page: "Pearl/global", mode: "truth", text: "zq9" });
  await owner.writePage({ page: "plan", text: "zq9", project: "other" });
  writeFileSync(join(server.home, "identity.txt"), "zq9");
  const limited = await open(server.clientEnvironment(await server.token("bot", { projects: ["api"] })));
  expect((await limited.writePage({ page: "plan", mode: "create", text: "---\nproject: other\n---\nown" })).name).toBe(
    "Currents/api/plan",
  );
  for (const page of ["Pearl/global", "Currents/other/plan", "Currents/other/new"])
    await expect(limited.writePage({ page, text: "x" })).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(await pageNames(limited)).toEqual(["Currents/api/plan"]);
  expect((await limited.wakeUp()).text).not.toContain("zq9");
});

test("a server indexes an edit with no request to prompt it", async () => {
  const { runtime, home } = await startTestServer();
  await vaultJob.run(runtime);
  await vaultJob.run(runtime);
  expect(await vaultJob.hasWork(runtime)).toBe(false);
  writeFileSync(join(home, "Ocean/Pearl/live.md"), "live");
  await vi.waitFor(async () => expect(await runIfDue(runtime, vaultJob)).toEqual({ name: "vault" }), 10_000);
  expect(await countMemories(runtime.db, EVERYTHING, { kinds: ["page"] })).toBe(1);
});

describe.skipIf(!POSTGRES_URL)("two servers on one database", () => {
  async function twoServers() {
    const clock = { time: Date.now() };
    const variables = { HAIMA_DATABASE_URL: await emptyPostgres() };
    const start = async () => {
      const server = await startTestServer({ now: () => clock.time }, freshEnvironment(variables));
      const memory = await open(server.clientEnvironment(await server.token("alice", { access: "owner" })));
      return { ...server, memory, ocean: join(server.home, "Ocean") };
    };
    const keeper = await start();
    await keeper.memory.writePage({ page: "Pearl/log", text: "first" });
    return { clock, keeper, other: await start() };
  }

  test("the one without the lease queues its writes, which keep their author and can be undone", async () => {
    const { keeper, other } = await twoServers();
    const { outcome, batch } = await other.memory.writePage({ page: "log", text: "queued quokka" });
    expect([outcome, existsSync(join(other.ocean, "Pearl/log.md"))]).toEqual(["queued", false]);
    expect(await runIfDue(other.runtime, vaultJob)).toBeUndefined();
    await runIfDue(keeper.runtime, vaultJob);
    expect(readFileSync(join(keeper.ocean, "Pearl/log.md"), "utf8")).toMatch(/by alice .*\nqueued quokka\n$/);
    expect(await texts(other.memory, "quokka")).toHaveLength(1);
    await other.memory.undo({ batch });
    await keeper.memory.syncVault();
    expect(await texts(other.memory, "quokka")).toEqual([]);
  });

  test("a purge on the other hides the page at once, and reaches the keeper's file", async () => {
    const { keeper, other } = await twoServers();
    await other.memory.forget({ id: [(await other.memory.get({ id: "log" })).id], purge: true });
    expect(await pageNames(other.memory)).toEqual([]);
    await runIfDue(keeper.runtime, vaultJob);
    expect(existsSync(join(keeper.ocean, "Pearl/log.md"))).toBe(false);
  });

  test("a lapsed lease passes only to a server that has the files", async () => {
    const { clock, keeper, other } = await twoServers();
    clock.time += 120_000;
    expect((await other.memory.writePage({ page: "log", text: "second" })).outcome).toBe("queued");
    cpSync(keeper.ocean, other.ocean, { recursive: true });
    expect((await other.memory.writePage({ page: "log", text: "third" })).outcome).toBe("changed");
    expect((await other.memory.get({ id: "log" })).text).toMatch(/first[\s\S]*second[\s\S]*third/);
    expect((await keeper.memory.writePage({ page: "log", text: "fourth" })).outcome).toBe("queued");
  });
});
