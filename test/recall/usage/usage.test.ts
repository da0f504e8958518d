import { describe, expect, it } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { DAY, MONDAY } from "../recap/support.ts";

const usageOf = async (memory) => (await memory.status()).usage;
const missedIn = async (memory) => (await usageOf(memory)).not_found.map(({ query }) => query);

describe.each(ENGINES)("usage on $name", (leg) => {
  it("counts searches, weak ones and injected tokens, and lets them expire", async () => {
    let now = MONDAY;
    const memory = await (await leg.create({ now: () => now })).open();
    await memory.remember({ text: "The cache is Redis, which listens on port 6380" });
    for (const query of ["cache Redis", "zebra quota", "zebra quota"]) await memory.search({ query });
    await memory.recall({ prompt: "Is the cache Redis?", preview: true });
    await memory.wakeUp({ preview: true });
    const { tokens } = await memory.wakeUp();
    const recalled = await memory.recall({ prompt: "Is the cache Redis?" });
    const counts = { searches: 3, weak: 2, injected_tokens: tokens + recalled.tokens };
    expect(await usageOf(memory)).toMatchObject({
      ...counts,
      wake_ups: 1,
      recalls: 1,
      by_day: [{ day: "2026-01-05", ...counts }],
      not_found: [{ query: "zebra quota", count: 2 }],
    });
    now += 31 * DAY;
    expect(await usageOf(memory)).toMatchObject({ searches: 0, not_found: [] });
    now = MONDAY;
    expect(await usageOf(memory)).toMatchObject({ searches: 0 });
  });

  it("redacts a query, and loses it to a purge, even when it is asked again to check", async () => {
    const memory = await (await leg.create()).open();
    const key = `ghp_${"aB3dE6gH9".repeat(4)}`;
    for (const query of ["walrus salary", "quokka", `deploy ${key}`]) await memory.search({ query });
    expect(await missedIn(memory)).toContain("walrus salary");
    const { id } = await memory.remember({ text: "The walrus earns 90k", context: { todo: ["Tell Quokka"] } });
    await memory.forget({ id: [id], purge: true, yes: true });
    await memory.search({ query: "walrus" });
    const missed = await missedIn(memory);
    expect(missed).toEqual([expect.stringContaining("deploy")]);
    expect(missed[0]).not.toContain(key);
  });

  it("keeps no query in a pause, and nothing once it is switched off", async () => {
    const store = await leg.create();
    const paused = await store.open({ capture: { pauses: ["2020-01-01T00:00:00Z/"] } });
    await paused.search({ query: "zebra" });
    expect(await usageOf(paused)).toMatchObject({ searches: 1, not_found: [] });
    const off = await store.open({ usage: { enabled: false } });
    await off.search({ query: "zebra" });
    expect(await usageOf(off)).toMatchObject({ enabled: false, searches: 0 });
    expect(await usageOf(paused)).toMatchObject({ searches: 0 });
  });
});
