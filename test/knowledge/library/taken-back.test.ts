import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { DAY, factsOf, START, world } from "../../workflows/sleep/support.ts";

const MYSQL = "We decided to use MySQL for orders.";
const POSTGRES = "We switched from MySQL to Postgres for orders.";

/** A store whose handle works in the project `shop`. */
async function shop(leg = undefined, settings = {}) {
  const made = await world(settings, leg);
  const memory = await made.store.open({ project: "shop" });
  const say = (chat, text, more = {}) => made.say(chat, text, { by: memory, ...more });
  const told = async () => (await memory.wakeUp({ budget: 3_000 })).text;
  const entries = async () => (await memory.library()).entries;
  return { ...made, memory, say, told, entries, uses: () => factsOf(memory, "shop") };
}

describe.each(ENGINES)("what was taken back, on $name", (leg) => {
  it.each([
    [MYSQL, POSTGRES],
    [POSTGRES, MYSQL],
  ])("is not told on either machine, when each slept on its own half (%s)", async (...texts) => {
    const [path, machines] = [folder(), [await shop(leg), await shop()]];
    const sync = async () => {
      for (const { memory } of [...machines, machines[0]]) await memory.sync({ folder: path, plain: true });
    };
    for (const [at, { say, memory }] of machines.entries()) {
      await say(`chat ${at}`, texts[at], { time: texts[at] === MYSQL ? "2026-01-05" : "2026-02-05" });
      await memory.sleep();
    }
    for (const _round of [1, 2]) {
      await sync();
      for (const { memory, told, uses } of machines) {
        await memory.sleep();
        expect(await told()).toContain(POSTGRES);
        expect(await told()).not.toContain("use MySQL");
        expect(await uses()).toEqual(["uses Postgres"]);
      }
    }
  });

  it("leaves a note out once a conversation reverses it, for as long as that stands", async () => {
    const { memory, say, told, uses } = await shop(leg);
    await memory.remember({ text: `${MYSQL} Backups run nightly.` });
    await memory.remember({ text: "Always use MySQL for orders.", pinned: true });
    await memory.sleep();
    const id = await say("a", POSTGRES);
    await memory.sleep();
    expect(await told()).toMatch(/Since reversed.*Always use MySQL[\s\S]*> Backups run nightly/);
    expect(await told()).not.toContain(MYSQL);
    expect(await uses()).toEqual(["uses Postgres"]);
    await memory.forget({ id: [id] });
    expect(await told()).toContain(MYSQL);
    expect(await uses()).toEqual(["uses MySQL"]);
  });

  it("takes a fact and its line in a tide along at once, and brings them back with an undo", async () => {
    const { memory, say, told, entries } = await shop(leg);
    await memory.writePage({ page: "Kiln", mode: "truth", text: "The billing service." });
    const id = await say("a", "Remember that Kiln is owned by Ravi.");
    await memory.sleep();
    const places = async () =>
      [await told(), (await memory.get({ id: "Kiln" })).text, (await factsOf(memory, "Kiln")).join()].map((text) =>
        text.includes("Ravi"),
      );
    const [entry] = await entries();
    for (const change of [
      () => memory.reviewEntry({ id: entry.id, action: "remove" }),
      () => memory.forget({ id: [id] }),
    ]) {
      expect(await places()).toEqual([true, true, true]);
      const { batch } = await change();
      expect(await places()).toEqual([false, false, false]);
      await memory.undo({ batch });
    }
    expect((await memory.get({ id: "Kiln" })).text).toMatch(/billing service\.\s+- owner: Ravi/);
  });
});

describe("what was taken back", () => {
  it("goes for an entry or a note that a later note reverses, unless that is private", async () => {
    const { memory, say, told, clock } = await shop();
    await say("a", MYSQL);
    await memory.remember({ text: "We decided to use Jest for tests." });
    clock.time += DAY;
    await memory.remember({ text: "We switched from MySQL to SQLite for orders.", private: true });
    await memory.sleep();
    expect(await told()).toContain(MYSQL);
    for (const text of [POSTGRES, "We switched from Jest to Vitest."]) await memory.remember({ text });
    await memory.sleep();
    expect(await told()).not.toMatch(/use MySQL|use Jest|uses → (?:MySQL|Jest)/);
  });

  it.each([
    ["billing", "search"],
    ["search", "billing"],
  ])("leaves a project using what it gave up for one purpose of two (%s first)", async (...aims) => {
    const { memory, say, uses } = await shop();
    for (const aim of aims) await say(aim, `We decided to use Redis for ${aim}.`);
    await memory.sleep();
    await say("c", "We switched from Redis to Valkey for search.");
    await memory.sleep();
    expect(await uses()).toEqual(["uses Redis", "uses Valkey"]);
    await say("d", "We switched from Redis to Valkey for billing.");
    await memory.sleep();
    expect(await uses()).toEqual(["uses Valkey"]);
  });

  it.each([
    ["我們決定把日誌送到 Loki。", "我們決定日誌不再送到 Loki，改用 ClickHouse。"],
    ["We decided to ship logs to Loki.", "We decided that logs no longer go to Loki, we use ClickHouse."],
  ])("is seen in any verb: %s", async (earlier, later) => {
    const { memory, say, entries } = await shop();
    await say("a", earlier);
    await say("b", later);
    await memory.sleep();
    expect(await entries()).toMatchObject([{ text: later }]);
  });

  it.each([true, false])("is not overruled by a conversation dated a year ahead (read apart: %s)", async (isApart) => {
    const { memory, say, told, uses } = await shop();
    await say("ahead", MYSQL, { time: new Date(START + 365 * DAY).toISOString() });
    if (isApart) await memory.sleep();
    await say("real", POSTGRES, { time: "2026-02-05" });
    await memory.sleep();
    expect(await told()).toMatch(/Left off:\n.*Postgres/);
    expect(await told()).not.toMatch(/use MySQL|2027/);
    expect(await uses()).toEqual(["uses Postgres"]);
  });

  it("takes the loser's fact out when a person settles a conflict or rewords an entry", async () => {
    const { memory, say, told, uses, entries } = await shop();
    await say("a", "We decided to use MySQL.", { time: "2026-01-05" });
    await say("b", "We decided to use Postgres.", { time: "2026-01-05" });
    await say("c", "We decided to use Kafka for events.");
    await memory.sleep();
    const idOf = async (name) => (await entries()).find(({ text }) => text.includes(name)).id;
    await memory.reviewEntry({ id: await idOf("MySQL"), action: "approve" });
    await memory.reviewEntry({ id: await idOf("Kafka"), action: "edit", text: "We decided to use NATS for events." });
    expect(await uses()).toEqual(["uses MySQL"]);
    await memory.sleep();
    expect(await uses()).toEqual(["uses MySQL", "uses NATS"]);
    expect(await told()).not.toMatch(/Postgres|Kafka/);
  });

  it("is nowhere in wake-up after two edits and a drop, and an edit of letter case counts", async () => {
    const { memory, say, told, entries } = await shop();
    await say("a", "We decided to use kafka for events. Now write the consumer.");
    await say("a", "Noted: events go through kafka.", { speaker: "assistant" });
    await memory.sleep();
    let [{ id }] = await entries();
    for (const text of ["We decided to use Kafka for events!", "Events go through Kafka topics."]) {
      ({ id } = await memory.reviewEntry({ id, action: "edit", text }));
      expect((await told()).match(/^.*kafka.*$/gim)).toEqual([expect.stringContaining(text)]);
    }
    await memory.reviewEntry({ id, action: "remove" });
    await memory.sleep();
    expect(await told()).toContain("write the consumer");
    expect(await told()).not.toMatch(/kafka/i);
  });

  it("is found among many entries that share its words", async () => {
    const { memory, say, entries } = await shop();
    for (let at = 0; at < 40; at++) await say(`c${at}`, `We decided to use Redis for service${at}.`);
    await say("later", "We switched from Redis to Valkey for service3.");
    await memory.sleep();
    const texts = async () => (await entries()).map(({ text }) => text).join("\n");
    expect(await texts()).toMatch(/^(?![\s\S]*use Redis for service3\.)[\s\S]*use Redis for service4\./);
    await say("last", "We no longer use Redis.");
    await memory.sleep();
    expect(await texts()).not.toContain("use Redis for");
  });
});
