import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { JOBS } from "../../../src/interfaces/app/jobs.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { listSegments } from "../../../src/memory/keyword-index/sql.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { runIfDue, runJobNow, startJobs, withLease } from "../../../src/store/runtime/jobs.ts";
import { findJob, isLeased, LEASE_MS, takeLease } from "../../../src/store/runtime/leases.ts";
import { upkeepOf } from "../../../src/store/runtime/upkeep.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { CLI, haima, haimaJson, mcpClient, serve } from "../../support/processes.ts";

function childrenOf(pid) {
  const rows = execFileSync("ps", ["-eo", "ppid=,pid="], { encoding: "utf8" }).trim().split("\n");
  return rows.map((row) => row.trim().split(/\s+/).map(Number)).flatMap(([parent, id]) => (parent === pid ? id : []));
}

describe.each(ENGINES)("jobs on $name", (leg) => {
  /** Two holders with a connection each, as two processes have, and one clock. */
  async function twoRunners() {
    const store = await leg.create();
    const clock = { time: 1_000_000 };
    const config = await loadConfig(store.environment);
    const [one, two] = [await openStore(config, () => clock.time), await openStore(config, () => clock.time)];
    onTestFinished(() => Promise.all([closeRuntime(one), closeRuntime(two)]));
    return { store, clock, one, two };
  }
  const counting = {
    name: "count",
    every: () => 60_000,
    run: (_runtime, lease) => lease.save(String(Number(lease.watermark) + 1)),
  };

  test("a job runs once a period among all holders, from the last one's watermark", async () => {
    const { clock, one, two } = await twoRunners();
    const round = async () => {
      await Promise.all([one, two, one, two].map((runtime) => runIfDue(runtime, counting)));
      return (await findJob(one.db, "count")).watermark;
    };
    expect(await round()).toBe("1");
    clock.time += 59_999;
    expect(await round()).toBe("1");
    clock.time += 1;
    expect(await round()).toBe("2");
    await runJobNow(two, counting);
    expect(await findJob(one.db, "count")).toMatchObject({ watermark: "3", lastRun: clock.time, heldUntil: 0 });
  });

  test("a job that is off or has no work writes nothing", async () => {
    const { one } = await twoRunners();
    await runIfDue(one, { ...counting, every: () => undefined });
    await runIfDue(one, { ...counting, hasWork: async () => false });
    expect(await findJob(one.db, "count")).toBeUndefined();
  });

  test("a stalled holder loses its lease, and can then save nothing", async () => {
    const { clock, one, two } = await twoRunners();
    const stalled = withLease(one, "count", async (lease) => {
      expect(await runIfDue(two, counting)).toBeUndefined();
      await expect(runJobNow(two, counting, 0)).rejects.toMatchObject({ code: "STORE_BUSY" });
      clock.time += LEASE_MS;
      expect(await runIfDue(two, counting)).toEqual({ name: "count" });
      await lease.save("stale");
    });
    await expect(stalled).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await findJob(one.db, "count")).toMatchObject({ watermark: "1", lastError: null });
  });

  test("a failure is recorded, retried ever later, and cleared by a success", async () => {
    const { clock, one } = await twoRunners();
    const failing = { ...counting, run: () => Promise.reject(new Error("no model")) };
    expect(await runIfDue(one, failing)).toEqual({ name: "count", error: "no model" });
    clock.time += 10_000;
    await runIfDue(one, failing);
    clock.time += 10_000;
    expect(await runIfDue(one, counting)).toBeUndefined();
    expect(await findJob(one.db, "count")).toMatchObject({ lastError: "no model", failures: 2 });
    clock.time += 10_000;
    await runIfDue(one, counting);
    expect(await findJob(one.db, "count")).toMatchObject({ lastError: null, failures: 0 });
  });

  test("stopping interrupts a run, which stays due for another holder", async () => {
    const { one, two } = await twoRunners();
    let isRunning = false;
    const run = (_runtime, { signal }) => {
      isRunning = true;
      return new Promise((resolve) => signal.addEventListener("abort", resolve));
    };
    const stop = startJobs(one, [{ ...counting, run }]);
    await expect.poll(() => isRunning, { timeout: 60_000 }).toBe(true);
    await stop();
    expect(await runIfDue(two, counting)).toEqual({ name: "count" });
  });

  /** A store with one conversation, and a model that keeps sleep waiting for its answer. */
  async function storeThatSleepsLong() {
    const store = await leg.create();
    const model = createServer().listen(0, "127.0.0.1");
    await once(model, "listening");
    onTestFinished(() => model.close().closeAllConnections());
    const said = { role: "user", content: "We decided to use MySQL for orders." };
    await (await store.open()).ingest({ paths: [folder({ "chat.jsonl": jsonLines(said, said) })] });
    const env = {
      ...store.environment,
      HAIMA_LLM_MODEL: "m",
      HAIMA_LLM_URL: `http://127.0.0.1:${model.address().port}`,
    };
    const runtime = await openStore(await loadConfig(store.environment));
    onTestFinished(() => closeRuntime(runtime));
    return { store, env, runtime, asked: once(model, "request") };
  }

  test("the lease of a killed process is free at once, unlike one held on another machine", async () => {
    const { env, runtime, asked } = await storeThatSleepsLong();
    const child = spawn(process.execPath, [CLI, "sleep"], { env });
    await asked;
    const { holder } = await findJob(runtime.db, "sleep");
    await expect(withLease(runtime, "sleep", async () => "ran", 0)).rejects.toMatchObject({ code: "STORE_BUSY" });
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(await withLease(runtime, "sleep", async () => "ran", 0)).toBe("ran");
    await takeLease(runtime.db, "sleep", holder.replace("@", "@other-"), Date.now(), () => true);
    expect(isLeased(await findJob(runtime.db, "sleep"), Date.now())).toBe(true);
  });

  test("a server answers while the sleep that it was asked for stands still, and outlives it", async () => {
    const { store, env, runtime, asked } = await storeThatSleepsLong();
    const memory = await store.open();
    await memory.config({ key: "sleep.enabled", value: "false" });
    const { token } = await memory.createToken({ agent: "user", access: "owner" });
    const server = await serve(env);
    const client = { ...store.environment, HAIMA_URL: server.url, HAIMA_TOKEN: token };
    const sleeping = haima(client, ["sleep"]);
    await asked;
    const [upkeep] = childrenOf(server.child.pid);
    expect((await findJob(runtime.db, "sleep")).holder).toContain(` ${upkeep}@`);
    process.kill(upkeep, "SIGSTOP");
    const found = await haimaJson(client, ["search", "MySQL"]).finally(() => process.kill(upkeep, "SIGKILL"));
    expect(found.results).not.toEqual([]);
    expect(await sleeping).toMatchObject({ code: 1, stderr: expect.stringContaining("upkeep ended early") });
    expect((await haima(client, ["reindex"])).code).toBe(0);
  });

  test("a program that closes its store during several jobs is kept alive until the last has ended", async () => {
    const { runtime } = await storeThatSleepsLong();
    const upkeep = upkeepOf(runtime);
    const left = new Set(["settle-index", "lessons", "sleep"]);
    const jobs = [...left].map(async (job) => {
      await upkeep.run({ job });
      left.delete(job);
      await nextTurn();
      return left.size === 0 || process.getActiveResourcesInfo().includes("ProcessWrap");
    });
    await upkeep.stopJobs();
    expect(await Promise.all(jobs)).toEqual([true, true, true]);
  });

  test("a live MCP process has the index settled by another, which ends with the work", async () => {
    const { store, one } = await twoRunners();
    const memory = await store.open();
    for (const text of ["one note", "two note", "red note"]) await memory.remember({ text });
    expect(await listSegments(one.db)).toHaveLength(3);
    const client = await mcpClient(store.environment);
    await client.callTool({ name: "status", arguments: {} });
    const helpers = () => expect.poll(() => childrenOf(client.transport.pid), { timeout: 60_000, interval: 500 });
    await helpers().toHaveLength(1);
    await expect.poll(() => listSegments(one.db), { timeout: 60_000 }).toHaveLength(1);
    expect(await JOBS.find(({ name }) => name === "settle-index").hasWork(one, null)).toBe(false);
    await helpers().toEqual([]);
  });
});
