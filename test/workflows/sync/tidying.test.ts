import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { filesOf, holdings, pagesOf, pair, replica, settle } from "./support.ts";

const HOUR = 3_600_000;
const cones = async ({ memory }) => (await texts(memory, "cone")).map((text) => text.match(/cone (\w+)/)[1]).sort();

describe.each(ENGINES)("on $name", (leg) => {
  test("what a restore brought back stays, and later work is not rolled back", async () => {
    const { a, b } = await pair({ leg }, {});
    const note = async ({ memory }, text, more) => (await memory.remember({ text, project: "p", ...more })).id;
    const ids = [];
    for (const name of ["hidden", "wronged", "outdated", "dropped"]) ids.push(await note(a, `cone ${name}`));
    for (const page of ["deleted", "spoilt"]) await a.memory.writePage({ page, text: `cone ${page}`, global: true });
    await settle(a, b);
    const { path } = await a.memory.backup();
    await note(b, "cone mended", { supersedes: ids[2] });
    await b.memory.forget({ id: ids[3] });
    await settle(b, a);
    await note(a, "cone wrong", { supersedes: ids[1] });
    await a.memory.forget({ id: ids[0] });
    await note(a, "cone later");
    await a.memory.deletePage({ page: "deleted" });
    await a.memory.writePage({ page: "spoilt", text: "cone garbage", mode: "replace" });
    await settle(a, b);
    await note(b, "cone unheard");
    const tidied = [...(await cones(b))];

    const { previous } = await a.memory.restore({ path, yes: true });
    await settle(a, b);
    const expected = ["deleted", "hidden", "later", "mended", "spoilt", "unheard", "wronged"];
    expect([await cones(a), await cones(b)]).toEqual([expected, expected]);
    expect((await a.memory.replicas()).folders[0].replicas).toHaveLength(2);

    await a.memory.restore({ path: previous, yes: true });
    await settle(a, b);
    expect((await cones(b)).filter((name) => name !== "deleted")).toEqual(tidied);
    expect(await holdings(a.memory)).toEqual(await holdings(b.memory));
  });

  test("undoing what a sync brought takes nothing from the others", async () => {
    const { path, a, b } = await pair({}, { leg });
    const { id } = await a.memory.remember({ text: "cone one" });
    await a.memory.writePage({ page: "Pearl/cones", text: "cone chart" });
    await a.memory.task({ action: "create", title: "Fire" });
    for (const change of [
      async () => {},
      async () => {
        await a.memory.remember({ text: "cone two", supersedes: id });
        await a.memory.writePage({ page: "Pearl/cones", text: "More." });
      },
    ]) {
      await change();
      const [before, had] = [await holdings(a.memory), await pagesOf(b.memory)];
      await settle(a, b);
      const { batches } = await b.memory.undo({ agent: "sync", dry_run: true });
      await b.memory.undo({ batch: batches[0].id });
      expect(await pagesOf(b.memory)).toEqual(had);
      await settle(b, a);
      const c = await replica(path);
      await c.sync();
      for (const { memory } of [a, b, c]) expect(await holdings(memory)).toEqual(before);
    }
  });
});

test("a restore does not take up a folder that was left", async () => {
  const { path, a } = await pair();
  await a.memory.remember({ text: "cone one" });
  await a.sync();
  const backup = await a.memory.backup();
  await a.memory.stopSync({ folder: path });
  await a.memory.restore({ path: backup.path, yes: true });
  expect((await a.memory.replicas()).folders).toEqual([]);
});

describe("a damaged file", () => {
  async function damaged(damage) {
    const clock = { time: Date.UTC(2026, 0, 1) };
    const options = { now: () => clock.time++ };
    const { path, a, b } = await pair(options);
    await a.memory.remember({ text: "cone one" });
    await settle(a, b);
    const [name] = Object.entries(filesOf(path)).find(([, text]) => text.includes("cone one"));
    damage(join(path, name));
    return { path, a, b, c: await replica(path, options), clock };
  }
  const check = async ({ memory }) => (await memory.checkStore()).checks.find(({ name }) => name.startsWith("sync"));

  test.for([
    ["emptied", (file) => truncateSync(file, 0)],
    ["cut", (file) => truncateSync(file, 200)],
    ["overwritten", (file) => writeFileSync(file, "<html>Quota exceeded</html>")],
  ])("that was %s is reported after a long wait, and its writer sends its records again", async ([, damage]) => {
    const { a, c, clock } = await damaged(damage);
    expect((await c.sync()).folders[0].waiting).toBe(1);
    expect((await check(c)).ok).toBe(true);
    clock.time += 2 * HOUR;
    await c.sync();
    expect(await check(c)).toMatchObject({ ok: false, detail: expect.stringContaining("could not be read since") });
    await settle(a, c);
    expect([await cones(c), (await check(c)).ok, (await c.sync()).folders[0].waiting]).toEqual([["one"], true, 0]);
  });

  test("is made good by another replica when its writer stays away", async () => {
    const { b, c, clock } = await damaged((file) => truncateSync(file, 0));
    await settle(b, c);
    expect(await cones(c)).toEqual([]);
    clock.time += 25 * HOUR;
    await settle(b, c);
    expect(await cones(c)).toEqual(["one"]);
  });

  test("that says what the folder is, is written again", async () => {
    const { path, b, c } = await damaged(() => {});
    truncateSync(
      join(
        path,
        readdirSync(path).find((name) => name.includes("about")),
      ),
      0,
    );
    await expect(c.sync()).rejects.toMatchObject({ code: "STORE_BUSY" });
    await settle(b, c);
    expect(await cones(c)).toEqual(["one"]);
  });
});
