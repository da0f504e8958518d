import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { NO_YARN, shop, WITH_PNPM } from "../../knowledge/lessons/support.ts";
import { ENGINES } from "../../support/legs.ts";

describe.each(ENGINES)("recall at a failed command on $name", (leg) => {
  it("gives the lesson once, and counts it as having worked only when stored steps show that", async () => {
    const { store, memory, live } = await shop(leg);
    await live(1, WITH_PNPM);
    await live(2, [NO_YARN]);
    const { conversation } = (await memory.search({ query: '"job 2"' })).results[0];
    const then = await store.open({ project: "shop", now: () => Date.UTC(2026, 2, 2, 9, 0, 2) });
    const failure = { command: NO_YARN.command, error: NO_YARN.output, conversation };
    const { items, tokens } = await then.recall(failure);
    expect(items).toMatchObject([{ kind: "lesson", occasion: "command", text: expect.stringContaining("pnpm test") }]);
    expect(tokens).toBeLessThanOrEqual(150);
    expect((await then.recall(failure)).text).toBe("");
    expect((await then.status()).usage.recall).toMatchObject({ lessons: 1, worked: 0 });
    await live(2, WITH_PNPM);
    expect((await then.status()).usage.recall).toMatchObject({ lessons: 1, worked: 1, by_week: [{ worked: 1 }] });
    expect((await then.recall({ last: true })).items).toMatchObject([{ worked: true }]);

    await then.dismiss({ id: items[0].id });
    expect((await then.recall({ ...failure, conversation: "another" })).text).toBe("");
  });
});

it("the demo calls none of its answers weak, and hands over an earlier fix", () => {
  const shown = execFileSync(process.execPath, ["scripts/demo.mjs"], { encoding: "utf8", env: {} });
  expect(shown).not.toMatch(/Weak match|No match/);
  expect(shown).toMatch(/<haima>\n.*\n> .*uv run python report\.py[\s\S]*<haima>[\s\S]*leave out refunds/);
});
