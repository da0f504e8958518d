import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, writeFiles } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

async function exportOf(memory, options = {}) {
  return (await memory.export({ path: join(folder(), "e.jsonl"), ...options })).path;
}

describe.each(ENGINES)("on $name", (leg) => {
  const open = async (options) => (await leg.create()).open(options);
  const owners = async (memory, entity) =>
    (await memory.facts({ entity })).facts.filter(({ current }) => current).map(({ object }) => object);

  describe("exchanging exports", () => {
    async function pair(prepare) {
      const [a, b] = [await open(), await open()];
      const made = await prepare(a);
      await b.import({ path: await exportOf(a) });
      const exchange = async () => {
        const [ofA, ofB] = [await exportOf(a), await exportOf(b)];
        await a.import({ path: ofB });
        await b.import({ path: ofA });
        return [a, b];
      };
      return { a, b, made, exchange };
    }

    it("keeps a task done, and both notes of its history", async () => {
      const { a, b, made, exchange } = await pair((a) => a.task({ title: "rotate" }));
      await a.task({ id: made.id, status: "done", note: "rotated" });
      await b.task({ id: made.id, note: "any news?" });
      for (const side of await exchange()) {
        const [task] = (await side.task({ id: made.id })).tasks;
        expect([task.status, task.history.flatMap(({ note }) => note || [])]).toEqual([
          "done",
          ["created", "rotated", "any news?"],
        ]);
      }
    });

    it("keeps an undo, a recovery and an undone correction", async () => {
      const { a, made, exchange } = await pair(async (a) => {
        const [undone, lost, old] = [
          await a.remember({ text: "port one" }),
          await a.remember({ text: "port two" }),
          await a.remember({ text: "port 7001" }),
        ];
        await a.forget({ id: [lost.id] });
        return { undone, lost, fix: await a.remember({ text: "port 7002", supersedes: [old.id] }) };
      });
      await a.undo({ batch: made.undone.batch });
      await a.revise({ id: made.lost.id, recover: true });
      await a.undo({ batch: made.fix.batch });
      for (const side of await exchange())
        expect((await texts(side, "port")).sort()).toEqual(["port 7001", "port two"]);
    });

    it("keeps two corrections of one memory, marked as a conflict", async () => {
      const { a, b, made, exchange } = await pair((a) => a.remember({ text: "port 7001" }));
      const ours = await a.remember({ text: "port 7002", supersedes: [made.id] });
      const theirs = await b.remember({ text: "port 7003", supersedes: [made.id] });
      for (const side of await exchange())
        expect((await side.get({ id: ours.id })).memory).toMatchObject({ state: "active", conflicts_with: theirs.id });
    });
  });

  it("exports pages and skills, and for a teammate nothing private or personal", async () => {
    const [memory, other] = [await open(), await open()];
    await memory.writePage({ page: "Runbook", text: "Drain first.", project: "shop" });
    await memory.proposeSkill({ name: "lint", text: "Run the linter." });
    await memory.approveSkill({ name: "lint" });
    await memory.remember({ text: "my salary review is Friday", private: true, project: "shop" });
    await memory.remember({
      text: "I am allergic to peanuts, remember that.",
      speaker: "user",
      chat: "c1",
      project: "shop",
    });
    await memory.workingState({ text: "halfway" });
    await memory.sleep({});
    const whole = await memory.export({ path: join(folder(), "e.jsonl") });
    expect(whole.note).toMatch(/private/);
    await other.import({ path: whole.path });
    expect((await other.skills({})).skills).toMatchObject([{ name: "lint" }]);
    const shared = readFileSync(await exportOf(memory, { share: true, project: "shop" }), "utf8");
    expect(shared).toContain("Drain first.");
    expect(shared).not.toMatch(/salary|peanuts|halfway/);
  });

  describe("a purge", () => {
    it("takes the earlier versions, names the later ones, and takes those on request", async () => {
      const memory = await open();
      const ids = [];
      for (const floor of [2, 3, 4])
        ids.push(
          (await memory.remember({ text: `the door code is zorblax, floor ${floor}`, supersedes: ids.slice(-1) })).id,
        );
      const { corrections } = await memory.forget({ id: [ids[1]], purge: true });
      expect(corrections).toEqual([ids[2]]);
      expect(await texts(memory, "zorblax", { history: true })).toEqual(["the door code is zorblax, floor 4"]);
      await memory.forget({ id: corrections, purge: true, corrections: true });
      expect(await texts(memory, "zorblax", { history: true })).toEqual([]);
    });

    it("takes a title that repeats the text", async () => {
      const memory = await open();
      const messages = [
        { speaker: "user", text: "the code is zorblax" },
        { speaker: "assistant", text: "noted, thanks" },
      ];
      const records = [{ kind: "conversation", key: "c", title: "Door code zorblax", messages }];
      await memory.upload({ files: [{ path: "/a.json", modified: 0, cursor: null, fingerprint: null, records }] });
      await memory.forget({ id: [(await memory.listMemories({ speaker: "user" })).memories[0].id], purge: true });
      expect(
        JSON.stringify([await memory.browse({ view: "chats" }), await memory.search({ query: "noted" })]),
      ).not.toContain("zorblax");
    });
  });

  describe("a fact", () => {
    it("falls when its source is corrected, and the reply says so", async () => {
      const memory = await open();
      const { id } = await memory.remember({ text: "Billing is owned by search-team" });
      await memory.recordFact({ subject: "Billing", predicate: "owner", object: "search-team", source: id });
      const fix = await memory.remember({ text: "Billing is owned by payments-team", supersedes: [id] });
      expect(fix.fallen_facts).toEqual(["Billing → owner → search-team"]);
      expect(await owners(memory, "Billing")).toEqual([]);
    });

    it.each([false, true])("holds again when the source of its successor goes (purge: %s)", async (purge) => {
      const memory = await open();
      const { id } = await memory.remember({ text: "reviewer takes Atlas" });
      await memory.recordFact({ subject: "Atlas", predicate: "owner", object: "builder", from: "2024-01-01" });
      await memory.recordFact({
        subject: "Atlas",
        predicate: "owner",
        object: "reviewer",
        from: "2025-05-01",
        source: id,
      });
      await memory.forget({ id: [id], purge });
      expect(await owners(memory, "Atlas")).toEqual(["builder"]);
    });
  });

  describe("a correction", () => {
    it("stands where the message stood", async () => {
      const memory = await open();
      const said = { speaker: "reviewer", chat: "ops", source: "slack", time: "2026-03-02" };
      const { id } = await memory.remember({ text: "deploy on Friday", ...said });
      await memory.remember({ text: "agreed", ...said });
      await memory.remember({ text: "deploy on Tuesday", supersedes: [id] });
      expect((await memory.search({ query: "deploy", chat: "ops" })).results[0]).toMatchObject({
        text: "deploy on Tuesday",
        speaker: "reviewer",
        source: "slack",
        time: "2026-03-02T00:00:00Z",
        corrected_by: "user",
      });
      expect((await memory.get({ id: "ops" })).text).toMatch(/Tuesday\n\n.*agreed$/);
    });

    it("is named when its file changes again", async () => {
      const memory = await open();
      const root = folder({ "a.md": "The port is 7001." });
      await memory.ingest({ paths: [root] });
      const fix = await memory.remember({
        text: "The port is 7002.",
        supersedes: [(await memory.listMemories({})).memories[0].id],
      });
      writeFiles(root, { "a.md": "The port is 7001.\nThe host is kiln." });
      expect((await memory.ingest({ paths: [root] })).warnings).toEqual([expect.stringContaining(fix.id)]);
    });
  });

  describe("undo", () => {
    it("reaches a write again after a redo", async () => {
      const memory = await open();
      const { batch } = await memory.remember({ text: "port is 7001" });
      await memory.undo({ batch: (await memory.undo({})).batch });
      expect((await memory.browse({ view: "batches" })).items.find(({ name }) => name === batch).details.undone).toBe(
        false,
      );
      expect(await memory.undo({})).toMatchObject({ undone: 1 });
      expect(await texts(memory, "port")).toEqual([]);
    });

    it("ends an isolation, and leaves the note before it", async () => {
      const store = await leg.create();
      const memory = await store.open();
      await memory.remember({ text: "port is 7001", project: "shop" });
      await memory.isolateProject({ project: "shop" });
      await memory.undo({});
      expect(await texts(await store.open({ project: "blog" }), "port")).toEqual(["port is 7001"]);
    });
  });

  it("prefers the notes of a project that was merged into the current one", async () => {
    const memory = await open({ project: "shop" });
    await memory.remember({ text: "cache port is 7001", project: "old" });
    await memory.mergeProject({ from: "old", into: "shop" });
    expect(JSON.stringify((await memory.search({ query: "cache port", explain: true })).results)).toContain(
      '"project_boost":1.2',
    );
  });
});
