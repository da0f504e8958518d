import { describe, expect, onTestFinished, test } from "vitest";
import { JOBS } from "../../../src/interfaces/app/jobs.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { listSegments } from "../../../src/memory/keyword-index/sql.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { runIfDue, runJobNow, startJobs, withLease } from "../../../src/store/runtime/jobs.ts";
import { findJob, LEASE_MS } from "../../../src/store/runtime/leases.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { ENGINES } from "../../support/legs.ts";
import { mcpClient } from "../../support/processes.ts";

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

  test("a live MCP process settles the index, and then has no work", async () => {
    const { store, one } = await twoRunners();
    const memory = await store.open();
    for (const text of ["one note", "two note", "red note"]) await memory.remember({ text });
    expect(await listSegments(one.db)).toHaveLength(3);
    await (await mcpClient(store.environment)).callTool({ name: "status", arguments: {} });
    await expect.poll(() => listSegments(one.db), { timeout: 60_000 }).toHaveLength(1);
    expect(await JOBS.find(({ name }) => name === "settle-index").hasWork(one, null)).toBe(false);
  });
});
