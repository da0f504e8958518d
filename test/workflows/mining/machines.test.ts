import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { pair, settle } from "../sync/support.ts";

/** Two machines' disks, which take turns at one path. `mine(changes)` first edits that machine's files. */
function disks(...miners) {
  const root = join(folder(), "notes");
  return miners.map(([memory, always]) => {
    const files = { "keep.md": "always here" };
    return (changes = {}, options = {}) => {
      rmSync(root, { recursive: true, force: true });
      writeFiles(root, Object.fromEntries(Object.entries(Object.assign(files, changes)).filter(([, text]) => text)));
      return memory.ingest({ paths: [root], ...always, ...options });
    };
  });
}

async function bySync() {
  const { a, b } = await pair();
  return { mines: disks([a.memory], [b.memory]), meet: () => settle(a, b), stores: [a.memory, b.memory] };
}

const inOneStore = (leg) => async () => {
  const memory = await (await leg.create()).open();
  return { mines: disks([memory], [memory, { machine: "desk" }]), meet: async () => {}, stores: [memory] };
};

const WAYS = [["by sync", bySync], ...LEGS.map((leg) => [`in one store on ${leg.name}`, inOneStore(leg)])];

describe.each(WAYS)("one path on two machines, %s", (_name, start) => {
  async function machines() {
    const { mines, meet, stores } = await start();
    const expectTodos = async (...expected) => {
      await meet();
      for (const memory of stores) expect((await texts(memory, "todo")).sort()).toEqual(expected);
    };
    return { a: mines[0], b: mines[1], expectTodos };
  }

  it("keeps both files, and lets each machine replace only its own", async () => {
    const { a, b, expectTodos } = await machines();
    await a({ "todo.md": "todo a1" });
    await b({ "todo.md": "todo b1" });
    await expectTodos("todo a1", "todo b1");
    await a({ "todo.md": "todo a2" });
    await b();
    await expectTodos("todo a2", "todo b1");
    await b({ "todo.md": "todo a2" });
    await expectTodos("todo a2");
  });

  it("stores the same text once, and a stale checkout replaces nothing", async () => {
    const { a, b, expectTodos } = await machines();
    await a({ "todo.md": "todo v1" });
    await a({ "todo.md": "todo v2" });
    await b({ "todo.md": "todo v1" });
    await expectTodos("todo v2");
    await b();
    await expectTodos("todo v2");
    await b({ "todo.md": "todo v2" });
    await b({ "todo.md": "todo v3" });
    await a();
    await expectTodos("todo v3");
  });

  it("prunes only what this machine alone mined", async () => {
    const { a, b, expectTodos } = await machines();
    await a({ "own.md": "todo own", "both.md": "todo both" });
    await expectTodos("todo both", "todo own");
    await b({ "both.md": "todo both" });
    await b({ "both.md": null }, { prune: true });
    await expectTodos("todo both", "todo own");
    await a({ "both.md": null }, { prune: true });
    await expectTodos("todo own");
  });

  it("keeps the messages of both machines' chats, and a note beside a chat", async () => {
    const { a, b, expectTodos } = await machines();
    const chat = (content) => jsonLines({ role: "user", content }, { role: "assistant", content: "ok" });
    await a({ "chat.jsonl": chat("todo said"), "log.txt": "todo noted" });
    await expectTodos("todo noted", "todo said");
    await b({ "chat.jsonl": chat("todo asked"), "log.txt": "User: todo typed\nAssistant: fine\n" });
    await expectTodos("todo asked", "todo noted", "todo said", "todo typed");
  });
});

it("keeps a current version when two machines swap their texts", async () => {
  const { mines, meet, stores } = await bySync();
  for (const [at, mine] of mines.entries()) for (const n of [at, 1 - at]) await mine({ "todo.md": `todo t${n}` });
  await meet();
  for (const memory of stores) expect((await texts(memory, "todo")).sort()).toEqual(["todo t0", "todo t1"]);
});

it("goes on from the same files after a move by export, and prunes none that it never mined", async () => {
  const [old, fresh] = [await (await sqliteLeg.create()).open(), await (await sqliteLeg.create()).open()];
  const [before, after] = disks([old], [fresh]);
  await before({ "todo.md": "todo v1", "left.md": "todo left" });
  await fresh.import({ path: (await old.export({ path: join(folder(), "all.jsonl") })).path });
  await after({ "todo.md": "todo v2" }, { prune: true });
  expect((await texts(fresh, "todo")).sort()).toEqual(["todo left", "todo v2"]);
});
