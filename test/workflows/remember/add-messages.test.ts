import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

const turns = (...words) => words.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));

async function storedIn(memory, chat) {
  const { memories } = await memory.listMemories({ chat, limit: 100 });
  return memories.map(({ text }) => text).reverse();
}

describe.each(LEGS)("addMessages on $name", (leg) => {
  it("stores each message of a growing list once, repeats included", async () => {
    const memory = await (await leg.create()).open();
    const all = turns("Book the ferry?", "Done.", "Book the ferry?", "Done.", "我對花生過敏", "記住了");
    const added = [];
    for (const length of [1, 2, 4, 4, 6])
      added.push((await memory.addMessages({ chat: "trip", messages: all.slice(0, length) })).added);
    expect(added).toEqual([1, 1, 2, 0, 2]);
    expect(await storedIn(memory, "trip")).toEqual(all.map(({ content }) => content));
    expect((await memory.search({ query: "花生過敏" })).results[0]).toMatchObject({ speaker: "user" });
  });
});

describe("addMessages", () => {
  it("stores the same conversation from the whole list, a window or each new turn", async () => {
    const memory = await (await sqliteLeg.create()).open();
    let run = 0;
    const asked = fc.array(fc.constantFrom("yes", "no", "go on"), { minLength: 1, maxLength: 5 });
    await fc.assert(
      fc.asyncProperty(asked, fc.constantFrom(2, 4, 100), async (words, window) => {
        const all = turns("hello", "hi", ...words.flatMap((word, at) => [word, `reply ${at}`]));
        const chat = `chat ${run++}`;
        for (let end = 2; end <= all.length; end += 2)
          for (const _retry of [1, 2])
            await memory.addMessages({ chat, messages: all.slice(Math.max(0, end - window), end) });
        expect(await storedIn(memory, chat)).toEqual(all.map(({ content }) => content));
      }),
      { seed: 32, numRuns: 20 },
    );
  });

  it("keeps only what was said, with its time", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const parts = [
      { type: "image", image: "x" },
      { type: "text", text: "What is on this receipt?" },
    ];
    const messages = [
      { role: "system", content: "You are terse." },
      { role: "Human", content: parts, time: "2026-03-01T09:00:00Z", id: "their own" },
      { role: "assistant", content: null },
      { role: "tool", content: "42" },
      { role: "ai", content: "<haima>\nrecalled\n</haima>Two coffees. password: otter42x" },
    ];
    expect(await memory.addMessages({ messages })).toMatchObject({ added: 2, secrets: 1 });
    expect((await memory.listMemories({ chat: "What is on this receipt?" })).memories).toMatchObject([
      { speaker: "assistant", text: "Two coffees. password: [REDACTED]" },
      { speaker: "user", text: "What is on this receipt?", time: "2026-03-01T09:00:00Z" },
    ]);
    expect(await memory.addMessages({ messages })).toMatchObject({ added: 0 });
  });

  it.each([0, 2])("leaves purged message %i out when the list is sent again", async (at) => {
    const memory = await (await sqliteLeg.create()).open();
    const all = turns("My locker is 5531", "Noted", "My badge is 7742", "Right", "Thanks", "Welcome");
    const { ids } = await memory.addMessages({ chat: "c", messages: all.slice(0, 4) });
    await memory.forget({ id: [ids[at]], purge: true, yes: true });
    expect(await memory.addMessages({ chat: "c", messages: all })).toMatchObject({ added: 2 });
    expect(await texts(memory, all[at].content.slice(-4))).toEqual([]);
  });
});
