import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { claudeLine, codexLine } from "../../outside/sources/history-samples.ts";
import { folder, git, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";

const REMOTE = "https://example.com/north/shop.git";
const SHOP = "example.com/north/shop";

function shop(remote = REMOTE) {
  const root = join(folder({ "shop/.keep": "" }), "shop");
  git(root, "init");
  if (remote) git(root, "remote", "add", "origin", remote);
  return root;
}

async function projectsOf(lines, exclude = []) {
  const store = await sqliteLeg.create();
  writeFiles(store.home, { "config.yaml": JSON.stringify({ capture: { exclude } }) });
  const memory = await store.open();
  await memory.ingest({ paths: [folder({ "log.jsonl": jsonLines(...lines) })] });
  return (await memory.listMemories({})).memories.map(({ project }) => project);
}

const heldIn = (cwd) => [claudeLine(1, "user", "Add coupons", { cwd })];

describe("a conversation in a folder that is gone", () => {
  it.each([
    "/.claude/worktrees/coupons",
    "/.worktrees/coupons/src",
    ".worktrees/coupons",
    "-worktrees/coupons",
    "/old/build",
  ])("belongs to the repository that REPO%s names, and is excluded with it", async (rest) => {
    const root = shop();
    expect(await projectsOf(heldIn(root + rest))).toEqual([SHOP]);
    expect(await projectsOf(heldIn(root + rest), [root])).toEqual([]);
  });

  it("belongs to the remote in Codex's log, and is excluded with its clone", async () => {
    const root = shop();
    const lines = [
      codexLine(0, "session_meta", {
        id: "a",
        cwd: "/gone/.codex/worktrees/ab12/shop",
        git: { repository_url: REMOTE },
      }),
      codexLine(1, "event_msg", { type: "user_message", message: "Add coupons" }),
    ];
    expect(await projectsOf(lines)).toEqual([SHOP]);
    for (const rule of [root, join(root, ".."), "shop"]) expect(await projectsOf(lines, [rule])).toEqual([]);
  });

  it("keeps its path when nothing ties it to a repository", async () => {
    expect(await projectsOf(heldIn("/gone/shop.worktrees/coupons"))).toEqual(["/gone/shop.worktrees/coupons"]);
  });
});

it("makes one project of a bare repository's worktrees", async () => {
  const [source, top] = [repository(), folder()];
  git(source, "commit", "--allow-empty", "-m", "Begin");
  git(top, "clone", "--bare", source, "shop.git");
  const bare = join(top, "shop.git");
  git(bare, "remote", "remove", "origin");
  for (const name of ["a", "b"]) {
    git(bare, "worktree", "add", `../${name}`);
    expect(await projectsOf(heldIn(join(top, name)))).toEqual([bare]);
  }
});

describe.each(LEGS)("on $name", (leg) => {
  const wakeUpIn = async (store, directory) => (await (await store.open({ directory })).wakeUp({})).text;

  it.each([REMOTE, null])("a repository whose remote was %s is told where its memories are", async (before) => {
    const store = await leg.create();
    const root = shop(before);
    await (await store.open({ directory: root })).remember({ text: "We decided to ship only on Tuesdays" });
    git(root, "remote", before ? "set-url" : "add", "origin", "https://example.com/north/store.git");
    const command = `haima project merge ${before ? SHOP : root}`;
    const memory = await store.open({ directory: root });
    expect((await memory.wakeUp({})).text).toContain(command);
    expect((await memory.status({})).problems).toEqual([expect.stringContaining(command)]);
    expect(await wakeUpIn(store, shop("https://example.com/south/bar.git"))).not.toMatch(/merge|Tuesdays/);
    await memory.mergeProject({ from: before ? SHOP : root });
    expect((await memory.wakeUp({})).text).toMatch(/^(?![\s\S]*project merge)[\s\S]*Tuesdays/);
  });

  it("a folder outside git is a project of its own", async () => {
    const store = await leg.create();
    const top = folder({ "clients/bakery/.keep": "", "study/spanish/.keep": "" });
    const [bakery, ...others] = [join(top, "clients/bakery"), join(top, "study/spanish"), shop()];
    const memory = await store.open({ directory: bakery });
    await memory.remember({ text: "We decided to drop the mill" });
    await memory.remember({ text: "We decided to close on Mondays", global: true });
    expect(await wakeUpIn(store, bakery)).toContain("mill");
    for (const other of others) expect(await wakeUpIn(store, other)).toMatch(/^(?![\s\S]*mill)[\s\S]*Mondays/);
  });
});

it("says nothing of the repository that a folder held before", async () => {
  const store = await sqliteLeg.create();
  const root = shop();
  await (await store.open({ directory: root, now: () => Date.now() - 60_000 })).remember({ text: "Ship on Tuesdays" });
  rmSync(join(root, ".git"), { recursive: true });
  git(root, "init");
  git(root, "remote", "add", "origin", "https://example.com/south/bar.git");
  expect((await (await store.open({ directory: root })).wakeUp({})).text).not.toContain("merge");
});

it("has no project in the home folder, a root or a temporary folder", async () => {
  const store = await sqliteLeg.create();
  mkdirSync(store.home, { recursive: true });
  for (const directory of [store.environment.HOME, store.home, "/", tmpdir(), folder()])
    expect((await (await store.open({ directory })).status({})).project).toBeNull();
});

it("files what is mined in a folder outside git under it, and other files nowhere", async () => {
  const top = folder({ "bakery/notes/a.md": "Rye", "downloads/b.md": "Spelt" });
  const memory = await (await sqliteLeg.create()).open({ directory: join(top, "bakery") });
  await memory.ingest({ paths: [top] });
  const { memories } = await memory.listMemories({});
  expect(Object.fromEntries(memories.map(({ text, project }) => [text, project]))).toEqual({
    Rye: join(top, "bakery"),
    Spelt: null,
  });
});
