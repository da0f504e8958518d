import { describe, expect, it, onTestFinished } from "vitest";
import { column } from "../../../src/store/db/database.ts";
import { openDatabase } from "../../../src/store/db/open.ts";
import { sql } from "../../../src/store/db/sql.ts";
import { createHome, loadConfig } from "../../../src/store/settings/load.ts";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

describe.each(ENGINES)("writers that come together on $name", (leg) => {
  it("share a commit, and one that fails takes no other with it", async () => {
    const config = await loadConfig((await leg.create()).environment);
    createHome(config.home);
    const db = await openDatabase(config);
    onTestFinished(() => db.close());
    const add = (tx, name) => tx.insert("counters", [{ name, value: 1 }]);
    const before = db.commits;
    const results = await Promise.allSettled([
      db.write((tx) => add(tx, "x1")),
      db.write(async (tx) => {
        await add(tx, "x2");
        await add(tx, "x1");
      }),
      db.write((tx) => add(tx, "x3").then(() => Promise.reject(new Error("its own")))),
      db.write((tx) => add(tx, "x4")),
    ]);
    expect(results.map(({ reason }) => reason?.message)).toEqual([
      undefined,
      expect.stringMatching(/unique/i),
      "its own",
      undefined,
    ]);
    expect(await column(db, sql`select name from counters where name like 'x%' order by 1`)).toEqual(["x1", "x4"]);
    expect(db.commits - before).toBe(1);
  });

  it("each keep their own batch, and another handle sees them at once", async () => {
    const store = await leg.create();
    const [memory, other] = [await store.open(), await store.open()];
    expect(await texts(other, "note")).toEqual([]);
    const stored = await Promise.all(
      Array.from({ length: 20 }, (_, at) => memory.remember({ text: `note word${at}x` })),
    );
    expect(await texts(other, "word19x")).toContain("note word19x");
    expect(await other.undo({ batch: stored[7].batch })).toMatchObject({ undone: 1 });
    expect(await texts(memory, "word7x")).not.toContain("note word7x");
    expect((await memory.status()).memories).toBe(19);
  });
});
