import { describe, expect, test } from "vitest";
import { ENGINES } from "../support/legs.ts";
import { texts } from "../support/store.ts";

test.runIf(process.env.HAIMA_TEST_REQUIRE_POSTGRES)("the PostgreSQL leg is present", () => {
  expect(ENGINES.map((leg) => leg.name)).toContain("PostgreSQL");
});

describe.each(ENGINES)("$name", (leg) => {
  test("stores, finds, forgets and purges", async () => {
    const memory = await (await leg.create()).open();
    const { id } = await memory.remember({ text: "週五把快取改成Redis", tags: ["a"], project: "p" });
    expect(await texts(memory, "快取\0")).toEqual(["週五把快取改成Redis"]);
    expect((await memory.status({})).memories).toBe(1);
    await memory.browse({});
    await memory.get({ id });
    await memory.forget({ id });
    await memory.undo({});
    await memory.forget({ id, purge: true });
    expect(await texts(memory, "快取")).toEqual([]);
  });
});
