import { describe, expect, test } from "vitest";
import { LEGS } from "../../support/legs.ts";

describe.each(LEGS)("tasks and agents on $name", (leg) => {
  test("a task goes from one agent to another, and keeps its history", async () => {
    const store = await leg.create();
    const [lead, builder] = [await store.open({ agent: "lead" }), await store.open({ agent: "Builder" })];
    await builder.registerAgent({ personality: "Writes the code" });
    await expect(lead.task({ title: "x", assignee: "bilder" })).rejects.toThrow(/"bilder".*builder/);
    await lead.task({ title: "Tidy the docs", priority: "low" });
    const { id } = await lead.task({
      title: "換掉快取",
      assignee: "BUILDER",
      priority: "urgent",
      criteria: ["p95 < 50 ms"],
    });
    await expect(lead.task({ action: "claim", id })).rejects.toThrow(/assigned to builder/);
    expect((await builder.task({ action: "claim" })).tasks).toMatchObject([{ id, criteria: ["p95 < 50 ms"] }]);
    await builder.task({ action: "update", id, status: "review", note: "p95 is 41 ms" });
    await expect(builder.task({ action: "claim", id })).rejects.toMatchObject({ code: "CONFLICT" });
    const [done] = (await lead.task({ action: "update", id, status: "done" })).tasks;
    expect(done.history.map(({ agent, status }) => `${agent} ${status}`)).toEqual([
      "lead pending",
      "builder in_progress",
      "builder review",
      "lead done",
    ]);
    expect((await lead.task({})).tasks).toMatchObject([{ title: "Tidy the docs" }]);
    expect((await lead.get({ id })).text).toContain("p95 is 41 ms");
    await lead.undo({});
    expect((await lead.task({ status: "review" })).tasks).toMatchObject([{ id }]);
  });

  test("exactly one claim wins, even among agents of one name", async () => {
    const store = await leg.create();
    const workers = [];
    for (const agent of ["worker", "worker", "other", "worker"]) workers.push(await store.open({ agent }));
    const { id } = await workers[0].task({ title: "Only once" });
    const claims = await Promise.allSettled(workers.map((worker) => worker.task({ action: "claim", id })));
    expect(claims.map((claim) => claim.reason?.code ?? "won").sort()).toEqual([
      "CONFLICT",
      "CONFLICT",
      "CONFLICT",
      "won",
    ]);
    for (const title of ["a", "b", "c"]) await workers[0].task({ title });
    const taken = await Promise.all(workers.map((worker) => worker.task({ action: "claim" })));
    expect(taken.flatMap(({ tasks }) => tasks.map(({ title }) => title)).sort()).toEqual(["a", "b", "c"]);
  });

  test("a claim lapses unless it is renewed", async () => {
    let minutes = 0;
    const store = await leg.create({ now: () => Date.parse("2026-03-01T00:00:00Z") + minutes * 60_000 });
    const [mei, ravi] = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
    const { id } = await mei.task({ title: "Migrate" });
    await mei.task({ action: "claim", id });
    minutes = 50;
    await mei.task({ action: "update", id, note: "halfway" });
    minutes = 100;
    await expect(ravi.task({ action: "claim", id })).rejects.toThrow(/mei holds/);
    await expect(ravi.task({ action: "update", id, status: "done" })).rejects.toThrow(/mei holds/);
    minutes = 111;
    expect((await ravi.task({})).tasks).toMatchObject([{ lapsed: true }]);
    expect((await ravi.task({ action: "claim" })).tasks).toMatchObject([{ id, claimed_by: "ravi" }]);
    await expect(mei.task({ action: "update", id, status: "in_progress" })).rejects.toThrow(/ravi holds/);
  });

  test("an agent has a profile, a diary, and a working state that is never searched", async () => {
    const store = await leg.create();
    const [mei, ravi] = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
    const { created_at } = await mei.registerAgent({ personality: "Terse", metadata: { team: "core" } });
    await mei.registerAgent({ personality: "Thorough" });
    expect((await ravi.agents({ name: "Mei" })).agents).toMatchObject([
      { personality: "Thorough", metadata: { team: "core" }, created_at },
    ]);
    await mei.remember({ text: "Reviewed the importer today.", kind: "diary" });
    expect((await ravi.browse({ view: "diary", agent: "mei" })).items).toHaveLength(1);
    expect((await ravi.browse({ view: "agents" })).items[0]).toMatchObject({ name: "mei", count: 1, text: "Thorough" });

    await mei.task({ action: "state", note: "bisecting the flamingo bug" });
    await mei.workingState({ key: "branch", text: "fix/flamingo" });
    expect((await mei.task({ action: "state" })).state.entries.map(({ key }) => key)).toEqual(["branch", "notes"]);
    expect((await mei.search({ query: "flamingo" })).results).toEqual([]);
    expect((await ravi.workingState({ clear: true })).cleared).toBe(0);
    expect((await mei.task({ action: "clear_state" })).state).toEqual({ entries: [], cleared: 2 });
  });
});
