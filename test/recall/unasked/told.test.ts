import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { DAY, MONDAY } from "../recap/support.ts";
import { AGAIN, FIX, shop, UPLOAD } from "./support.ts";

const lastOf = async (memory, more) => (await memory.recall({ last: true, ...more })).items;

describe.each(ENGINES)("what a conversation was told, on $name", (leg) => {
  it("is shown in order with the reasons, and counted by week", async () => {
    let now = MONDAY + 3 * DAY;
    const { memory, ask } = await shop(leg, undefined, { now: () => now });
    await ask(AGAIN, { conversation: "unseen", preview: true });
    const before = await ask(AGAIN, { conversation: "c1" });
    now += 7 * DAY;
    await memory.wakeUp({ conversation: "c2", project: "shop" });
    now += 1000;
    const { items } = await ask(AGAIN, { conversation: "c2" });
    const last = await lastOf(memory);
    expect(last[0]).toMatchObject({ occasion: "start", conversation: "c2", text: expect.stringContaining("basket") });
    expect(last.slice(-items.length)).toMatchObject(items);
    expect(items.find(({ text }) => text.includes(FIX)).why).toMatch(/upload.*proxy/);
    expect(await lastOf(memory, { conversation: "unseen" })).toEqual([]);
    const week = (week, { length }) => ({ week, lines: length, lessons: 0 });
    expect((await memory.status()).usage.recall).toMatchObject({
      lines: before.items.length + items.length,
      tokens: [...before.items, ...items].reduce((sum, { tokens }) => sum + tokens, 0),
      by_week: [week("2026-01-05", before.items), week("2026-01-12", items)],
    });
  });

  it("can be dismissed, in every message that says the same, and that can be undone", async () => {
    const { memory, ask, said } = await shop(leg, [UPLOAD, UPLOAD]);
    const { id } = (await ask(AGAIN)).items.find(({ text }) => text.includes(FIX));
    const { batch } = await memory.dismiss({ id, reason: "wrong" });
    expect((await lastOf(memory)).find((item) => item.id === id).dismissed).toBe("wrong");
    expect(await said(AGAIN)).not.toContain(FIX);
    expect((await memory.status()).usage.recall.dismissed).toBe(1);
    await memory.undo({ batch });
    expect(await said(AGAIN)).toContain(FIX);
    await expect(memory.dismiss({ id: "mnothing" })).rejects.toMatchObject({ code: "NOT_FOUND" });

    const rule = await memory.remember({ text: "Deploy on Tuesdays", project: "shop", pinned: true });
    await memory.dismiss({ id: rule.id });
    expect((await memory.wakeUp({ project: "shop" })).text).not.toContain("Tuesdays");
  });

  it("shows another agent's private line to nobody else", async () => {
    const store = await leg.create();
    const [mei, owner] = [await store.open({ agent: "mei" }), await store.open({ agent: "user" })];
    await mei.remember({ text: "The walrus earns 90k", private: true, pinned: true, global: true });
    await mei.remember({ text: "Deploy on Tuesdays", pinned: true, global: true });
    await mei.wakeUp({ conversation: "c1" });
    const texts = async (memory) => (await lastOf(memory)).map(({ text }) => text).sort();
    expect(await texts(mei)).toEqual(["Deploy on Tuesdays", "The walrus earns 90k"]);
    expect(await texts(owner)).toEqual(["Deploy on Tuesdays"]);
  });
});

it.each(["saved", "unsaved"])("a purge reaches the lines that were told, %s", async (state) => {
  const { store, memory, ask } = await shop(sqliteLeg, [UPLOAD]);
  await memory.wakeUp({ conversation: "c1", project: "shop" });
  const { id } = (await ask(AGAIN, { conversation: "c2" })).items.find(({ text }) => text.includes(FIX));
  if (state === "saved") await lastOf(memory);
  await memory.forget({ id: [id], purge: true, yes: true });
  await memory.close();
  const files = readdirSync(store.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes("idle sockets"))).toEqual([]);
});
