import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { fails, NO_YARN, shop, WITH_PNPM, works } from "./support.ts";

const COLD = fails("kiln fire", "Error: the kiln is cold");
const WARMED = [COLD, "The kiln is cold because the zorblax burner is off.", works("kiln warm"), works("kiln fire")];

describe.each(LEGS)("lessons on $name", (leg) => {
  it("are listed with the most repeated first, and lead a search for their error", async () => {
    const { memory, live } = await shop(leg);
    await live(2, WARMED);
    for (const day of [3, 10]) await live(day, WITH_PNPM);
    await live(11, [NO_YARN]);
    const { lessons, by_week } = await memory.lessons();
    expect(lessons).toMatchObject([
      {
        text: '`yarn test` failed with "bash: yarn: command not found". What worked: `pnpm test` (worked 2 times).',
        times: 3,
        conversations: 3,
      },
      { remedy: { kind: "first", command: "kiln warm" }, times: 1 },
    ]);
    expect(by_week).toEqual([
      { week: "2026-03-02", failures: 2, repeated: 0 },
      { week: "2026-03-09", failures: 2, repeated: 2 },
    ]);
    const [{ id, text, sources }] = lessons;
    expect((await memory.get({ id: sources[0] })).text).toContain("$ yarn test");
    expect((await memory.get({ id })).text).toContain(text);
    for (const query of ["bash: yarn: command not found", "why is the yarn command not found?"])
      expect((await memory.search({ query })).results[0]).toMatchObject({ id, kind: "lesson", text });
    for (const input of [{ query: "yarn" }, { query: "yarn: command not found", kind: "step" }])
      expect((await memory.search(input)).results[0].kind).toBe("step");
  });

  it("can be dropped and reworded, which is undone and exported like any change", async () => {
    const { memory, store, live, lessons, told } = await shop(leg);
    await live(1, WITH_PNPM);
    const [{ id }] = await lessons();
    await memory.reviseLesson({ id, wording: "This project uses pnpm." });
    const { batch } = await memory.reviseLesson({ id, dropped: true });
    await live(2, WITH_PNPM);
    expect([await lessons(), await told(NO_YARN)]).toEqual([[], ""]);
    expect((await memory.search({ query: "yarn: command not found" })).results[0].kind).toBe("step");
    const path = join(folder(), "all.jsonl");
    await memory.export({ path });
    const other = await shop(sqliteLeg);
    await other.memory.import({ path });
    expect(await other.lessons({ dropped: true })).toMatchObject([
      { id, state: "dropped", wording: "This project uses pnpm." },
    ]);
    await memory.undo({ batch });
    expect(await told(NO_YARN)).toContain("This project uses pnpm. (worked 2 times)");
    await memory.reviseLesson({ id, wording: "" });
    expect(await told(NO_YARN)).toContain("`pnpm test`");
    await expect(memory.reviseLesson({ id: "lnone", dropped: true })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await lessons({}, await store.open({ project: "blog" }))).toEqual([]);
  });

  it("follow their steps when those are private, forgotten or purged", async () => {
    const { memory, store, live, lessons, told } = await shop(leg);
    const [coder, elsewhere] = [
      await store.open({ agent: "coder", project: "shop" }),
      await store.open({ project: "blog" }),
    ];
    await live(1, WITH_PNPM, { private: true });
    const [{ id }] = await lessons();
    expect([await lessons({}, coder), await told(NO_YARN, coder), await told(NO_YARN, elsewhere)]).toEqual([
      [],
      "",
      "",
    ]);
    await expect(coder.get({ id })).rejects.toMatchObject({ code: "NOT_FOUND" });

    await live(2, WARMED);
    const [{ sources, remedy, id: cold }] = await lessons({}, coder);
    expect(remedy.said).toContain("zorblax");
    const { batch } = await memory.forget({ id: [sources[0]] });
    expect(await told(COLD)).toBe("");
    await memory.undo({ batch });
    await memory.forget({ id: [sources[1]], purge: true });
    expect(await told(COLD)).toMatch(/kiln warm` \(worked once\)\. \[/);
    await memory.reviseLesson({ id: cold, wording: "Light the zorblax first." });
    await memory.forget({ id: [sources[0]], purge: true });
    expect(await lessons({}, coder)).toEqual([]);
    for (const path of readdirSync(store.home).map((name) => join(store.home, name)))
      if (statSync(path).isFile()) expect(readFileSync(path).includes("zorblax"), path).toBe(false);
  });
});

describe("a lesson", () => {
  it("is there as soon as its remedy is captured, however long the conversation", async () => {
    const { live, lessons } = await shop(sqliteLeg);
    const before = [...WARMED, ...Array.from({ length: 40 }, (_, n) => works(`ls pots/${n}`)), NO_YARN];
    await live(1, before);
    expect(await lessons()).toHaveLength(1);
    await live(1, [...before, works("pnpm test")]);
    expect((await lessons()).map(({ remedy, times }) => [remedy.command, times])).toEqual([
      ["pnpm test", 1],
      ["kiln warm", 1],
    ]);
  });

  it("is dropped when its remedy stops working, and comes back when that works again", async () => {
    const { live, lessons, told } = await shop(sqliteLeg);
    const inVain = [COLD, works("kiln warm"), COLD];
    for (const day of [1, 2]) await live(day, WARMED);
    await live(3, inVain);
    expect(await told(COLD)).toContain("worked 2 of 3 times");
    await live(4, inVain);
    expect([await lessons(), await told(COLD)]).toEqual([[], ""]);
    expect(await lessons({ dropped: true })).toMatchObject([{ state: "stopped", worked: 2, failed_again: 2 }]);
    await live(5, WARMED);
    expect(await told(COLD)).toContain("worked 3 of 5 times");
  });

  it("is learnt again on a machine that gets its steps by sync", async () => {
    const [here, there] = [await shop(sqliteLeg), await shop(sqliteLeg)];
    const carrier = { folder: folder(), plain: true };
    await here.live(1, WARMED);
    for (const { memory } of [here, there]) await memory.sync(carrier);
    expect(await there.lessons()).toEqual(await here.lessons());
    expect(await there.told(COLD)).toContain("kiln warm");
  });

  it("gives way to the remedy that works now", async () => {
    const { live, lessons, told } = await shop(sqliteLeg);
    await live(1, WITH_PNPM);
    await live(2, [NO_YARN, fails("pnpm test", "bash: pnpm: command not found"), works("bun test")]);
    expect(await told(NO_YARN)).toContain("`bun test`");
    expect((await lessons()).map(({ remedy }) => remedy.command)).not.toContain("pnpm test");
  });

  it("keeps the user's word when its project is merged into another", async () => {
    const { memory, live, lessons } = await shop(sqliteLeg);
    await live(1, WITH_PNPM);
    await memory.reviseLesson({ id: (await lessons())[0].id, dropped: true });
    await memory.remember({ text: "The store opens at nine.", project: "store" });
    await memory.mergeProject({ from: "shop", into: "store" });
    expect(await lessons({ project: "store", dropped: true })).toMatchObject([{ project: "store", state: "dropped" }]);
  });
});
