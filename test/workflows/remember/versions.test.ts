import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

describe.each(ENGINES)("on $name", (leg) => {
  async function corrected() {
    const store = await leg.create();
    const memory = await store.open();
    const nine = await memory.remember({ text: "standup at nine" });
    const ten = await memory.remember({ text: "standup at ten", supersedes: [nine.id] });
    const batches = async () => (await memory.browse({ view: "batches" })).items;
    const detailsOf = async (batch) => (await batches()).find(({ name }) => name === batch).details;
    return { store, memory, nine, ten, detailsOf, current: () => texts(memory, "standup") };
  }

  it("marks a batch as undone only if it was", async () => {
    const { memory, nine, detailsOf, current } = await corrected();
    expect(await memory.undo({ batch: nine.batch })).toMatchObject({ undone: 0, batches: [{ undone: false }] });
    expect(await detailsOf(nine.batch)).toMatchObject({ undone: false, reversible: true });
    await memory.undo({ agent: "user" });
    expect([await current(), (await detailsOf(nine.batch)).undone]).toEqual([[], true]);
  });

  it("offers no undo for a purge, and a second plain undo goes on to what came before", async () => {
    const { memory, detailsOf, current } = await corrected();
    const doomed = await memory.remember({ text: "lunch at noon" });
    const { batch } = await memory.forget({ id: [doomed.id], purge: true });
    for (const one of [batch, doomed.batch]) {
      expect(await memory.undo({})).toMatchObject({ undone: 0, batches: [{ id: one }] });
      expect(await detailsOf(one)).toMatchObject({ undone: false, reversible: false });
    }
    await memory.undo({});
    expect(await current()).toEqual(["standup at nine"]);
  });

  it("keeps one version current through undo, forget and restore", async () => {
    const { memory, nine, ten, current } = await corrected();
    await expect(memory.revise({ id: nine.id, recover: true })).rejects.toMatchObject({ code: "CONFLICT" });
    await memory.undo({ batch: ten.batch });
    await memory.revise({ id: ten.id, recover: true });
    expect(await current()).toEqual(["standup at ten"]);

    const forgotten = await memory.forget({ id: [ten.id] });
    expect((await memory.memoryHistory({ id: nine.id })).current).toBe(null);
    await memory.revise({ id: nine.id, recover: true });
    expect(await current()).toEqual(["standup at nine"]);
    await memory.undo({ batch: forgotten.batch });
    expect(await current()).toEqual(["standup at ten"]);

    await memory.forget({ id: [ten.id] });
    await memory.revise({ id: nine.id, recover: true });
    await memory.remember({ text: "standup at eleven", supersedes: [nine.id] });
    await memory.revise({ id: ten.id, recover: true });
    expect(await current()).toEqual(["standup at ten"]);
  });

  it("gives the old and the new text in both histories", async () => {
    const { memory, nine, ten } = await corrected();
    for (const { id } of [nine, ten]) {
      const { changes, current } = await memory.memoryHistory({ id });
      expect([changes[0], current]).toMatchObject([
        { old_text: "standup at nine", new_text: "standup at ten" },
        ten.id,
      ]);
    }
  });

  it("keeps a document's source, refuses a blank correction plainly, and makes no version of an unchanged one", async () => {
    const memory = await (await leg.create()).open();
    const root = folder({ "ports.md": "The port is 7001.\r\nAsk Mei.\r\n" });
    await memory.ingest({ paths: [root] });
    const [{ id }] = (await memory.listMemories({})).memories;
    const correct = (text, more) => memory.remember({ text, supersedes: [id], ...more });
    await expect(correct(" \n")).rejects.toMatchObject({
      message: "The text is blank.",
      next: "Write the new text, or forget the old one.",
    });
    expect(await correct("The port is 7001.\nAsk Mei.")).toMatchObject({ id, unchanged: true, state: "active" });
    expect((await memory.browse({ view: "batches" })).items).toHaveLength(1);
    expect(await correct("The port is 7002.")).toMatchObject({ source: join(root, "ports.md"), title: "ports" });
  });

  it.each(["standup at noon", "standup at ten"])("settles a conflict when one side becomes: %s", async (text) => {
    const [a, b] = [await (await leg.create()).open(), await (await leg.create()).open()];
    const send = async (from, to) => to.import({ path: (await from.export({ path: join(folder(), "e.jsonl") })).path });
    const { id } = await a.remember({ text: "standup at nine" });
    await send(a, b);
    const ours = await a.remember({ text: "standup at ten", supersedes: [id] });
    await b.remember({ text: "standup at eleven", supersedes: [id] });
    await send(b, a);
    await a.remember({ text, supersedes: [ours.id] });
    expect(await texts(a, "standup")).toEqual([text]);
  });

  it("names every agent that made a batch, and to an owner every project", async () => {
    const { store, memory, ten } = await corrected();
    await (await store.open({ agent: "sweeper" })).forget({ id: [ten.id] });
    await memory.remember({ text: "walled in", project: "vault" });
    await memory.isolateProject({ project: "vault" });
    await memory.recordFact({ subject: "Kiln", predicate: "owner", object: "Mei", project: "facts" });
    expect((await memory.names({ of: "agent" })).names).toEqual([{ name: "sweeper" }, { name: "user" }]);
    expect((await memory.names({ of: "project" })).names).toEqual([
      { name: "facts" },
      { name: "vault", isolated: true },
    ]);
  });
});
