import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, writeFiles } from "../../support/folders.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";

async function withPages(files, leg = sqliteLeg) {
  const store = await leg.create();
  const memory = await store.open();
  const ocean = writeFiles(join(store.home, "Ocean"), files);
  await memory.syncVault();
  return { store, memory, ocean, read: (path) => readFileSync(join(ocean, path), "utf8") };
}

describe.each(ENGINES)("renaming a page on $name", (leg) => {
  it("makes every spelling of a link follow, and one undo takes it all back", async () => {
    const links = (short, whole, relative) =>
      `[[${short}]] ![[${short}#Limits|see]] [[${whole}#^a]] | [[${short}\\|x]] [md](${relative}.md#Limits) [[lru]] \`[[cache]]\` [[Chart/cache]]\npassword: hunter2xyz9\n`;
    const files = {
      "Pearl/cache.md": "---\ntitle: cache\naliases: [lru]\n---\n# cache\n\n[[cache#Limits]] [b](./log.md)\n",
      "Pearl/log.md": links("cache", "Pearl/cache", "./cache"),
      "Chart/cache.md": "Another page.\n",
    };
    const { memory, read } = await withPages(files, leg);
    const { batch } = await memory.movePage({ page: "Pearl/cache", to: "Research/hot data" });
    expect(read("Pearl/log.md")).toBe(links("hot data", "Research/hot data", "../Research/hot%20data"));
    expect(read("Research/hot data.md")).toBe(
      "---\ntitle: hot data\naliases: [lru]\n---\n# hot data\n\n[[hot data#Limits]] [b](../Pearl/log.md)\n",
    );
    await memory.undo({ batch });
    expect(read("Pearl/cache.md")).toBe(files["Pearl/cache.md"]);
  });
});

it("writes a link's whole path where the new name alone would lead elsewhere", async () => {
  const { memory, read } = await withPages({ "Pearl/a.md": "A", "Chart/b.md": "B", "Chart/log.md": "[[a]]\n" });
  await memory.movePage({ page: "a", to: "b" });
  expect(read("Chart/log.md")).toBe("[[Pearl/b]]\n");
});

it("says which pages are read-only, and leaves their links", async () => {
  const { memory } = await withPages({ "Pearl/cache.md": "A cache" });
  const notes = folder({ "Inbox/open.md": "[[cache]]\n", "shut.md": "[[cache]]\n" });
  await memory.attachVault({ path: notes, name: "Notes", writable: ["Inbox"] });
  expect((await memory.movePage({ page: "cache", to: "store" })).unlinked).toEqual(["Notes:shut"]);
  const pages = [await memory.readPage({ page: "Notes:Inbox/open" }), await memory.readPage({ page: "Notes:shut" })];
  expect(pages).toMatchObject([
    { writable: true, links: [{ page: "Pearl/store" }] },
    { writable: false, text: "[[cache]]\n" },
  ]);
});

it("keeps a renamed skill a skill, with all its files, and refuses a slash", async () => {
  const { memory } = await withPages({
    "Pearl/skills/fire.md": "Light it.",
    "Pearl/skills/ship/SKILL.md": "Ship it.",
    "Pearl/skills/ship/checks.md": "Check it.",
  });
  for (const to of ["ci/cd", "Research/fire", "ci\\cd"])
    await expect(memory.movePage({ page: "Pearl/skills/fire", to })).rejects.toThrow(/holds a slash/);
  await memory.movePage({ page: "Pearl/skills/fire", to: "ignite" });
  await memory.movePage({ page: "Pearl/skills/ship/SKILL", to: "release" });
  expect((await memory.skills()).skills.map(({ name }) => name)).toEqual(["ignite", "release"]);
  expect((await memory.skills({ name: "release" })).skills[0].text).toContain("Check it.");
});

it("approves only the version of a skill that was read, whichever of its files changed", async () => {
  const { memory, ocean } = await withPages({
    "Pearl/proposed/ship/SKILL.md": "Ship.",
    "Pearl/proposed/ship/more.md": "One.",
  });
  const read = async () => (await memory.skills({ name: "ship", proposed: true })).skills[0];
  const { version, id } = await read();
  writeFiles(ocean, { "Pearl/proposed/ship/more.md": "Something unread." });
  await memory.syncVault();
  for (const named of [{ version }, { id }])
    await expect(memory.approveSkill({ name: "ship", ...named })).rejects.toMatchObject({ code: "CONFLICT" });
  await memory.approveSkill({ name: "ship", version: (await read()).version });
  expect((await memory.skills()).skills).toHaveLength(1);
});

it("says that a vault was attached already, and keeps it when another wants its name", async () => {
  const { memory } = await withPages({});
  const [first, second] = [1, 2].map((n) => join(folder({ "Notes/a.md": `note ${n}` }), "Notes"));
  const attach = async (path, name) => (await memory.attachVault({ path, name })).already;
  expect([await attach(first), await attach(first)]).toEqual([false, true]);
  for (const name of [undefined, "Notes"]) await expect(attach(second, name)).rejects.toThrow(/already named/);
  expect(await attach(second, "Other")).toBe(false);
  expect((await memory.vaults()).vaults.map(({ path }) => path).slice(1)).toEqual([first, second]);
});

it("refuses the user's notes as haima's own vault, and writes nothing there", async () => {
  const { memory } = await withPages({ "Pearl/a.md": "A" });
  const root = folder({ "Notes/Work/plan.md": "My plan" });
  const notes = join(root, "Notes");
  await memory.attachVault({ path: notes });
  for (const value of [notes, `${notes}/`, root, join(notes, "Work")])
    await expect(memory.config({ key: "vault.path", value })).rejects.toThrow(/overlaps the vault Notes/);
  expect(readdirSync(root, { recursive: true }).sort()).toEqual(["Notes", "Notes/Work", "Notes/Work/plan.md"]);
  await memory.config({ key: "vault.path", value: join(notes, "haima") });
  expect(existsSync(join(notes, "haima/Pearl/a.md"))).toBe(true);
});
