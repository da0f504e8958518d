import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { assistant, DAY, MONDAY, mine, tool, transcript, user } from "../recap/support.ts";

const WORDS = "cache deploy queue token schema worker fixed because will the a we it for and to slow failed".split(" ");
const sentence = fc.array(fc.constantFrom(...WORDS), { minLength: 2, maxLength: 9 }).map((words) => words.join(" "));
const text = fc.array(sentence, { minLength: 1, maxLength: 4 }).map((sentences) => `${sentences.join(". ")}.`);
const SAID_AGAIN = "We deploy the queue worker after the schema and the cache token are in place for it.";
const turn = fc.oneof(
  text.map(user),
  text.map(assistant),
  text.map(assistant),
  fc.constant(SAID_AGAIN).map(assistant),
  fc
    .tuple(fc.constantFrom(...WORDS.slice(0, 6)), fc.constantFrom(...WORDS.slice(0, 6)), sentence, fc.boolean())
    .map(([target, flag, description, fails]) =>
      tool("Bash", { command: `make ${target} --${flag}`, description }, fails ? "Exit code 1\nno rule" : "", fails),
    ),
);

describe.each(ENGINES)("a search that leaves texts unread on $name", (leg) => {
  it("gives the results and counts the copies of one that reads them all", async () => {
    const memory = await (await leg.create()).open();
    // Fewer messages than the pool holds, and fewer steps, so that both searches choose among the same.
    const conversations = fc.sample(fc.array(turn, { minLength: 19, maxLength: 19 }), { seed: 5, numRuns: 6 });
    for (const [n, turns] of conversations.entries())
      await mine(memory, transcript(`s${n}`, "/code/shop", turns, { at: MONDAY + n * DAY }));
    // Being shown raises a score a little, once a timer has saved the count.
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const shown = async (input) =>
      (await memory.search({ ...input, budget: 20_000 })).results.map(({ id, copies }) => ({ id, copies }));
    let copies = 0;
    for (const query of fc.sample(sentence, { seed: 6, numRuns: 25 })) {
      for (const kind of [undefined, "message", "step"]) {
        const [some, all] = [await shown({ query, kind, limit: 5 }), await shown({ query, kind, limit: 100 })];
        expect(some, query).toEqual(all.slice(0, 5));
        copies += some.filter((result) => result.copies).length;
      }
    }
    expect(copies).toBeGreaterThan(10);
  });
});
