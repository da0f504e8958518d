import { describe, expect, it } from "vitest";
import { renderSearch } from "../../../src/recall/search/render.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import { assistant, DAY, MONDAY, mine, tool, transcript, user } from "../recap/support.ts";

const ran = (command, description) => tool("Bash", { command, description });
const failed = (command, error) => tool("Bash", { command }, `Exit code 1\n${error}`, true);

async function holding(leg, ...conversations) {
  const memory = await (await leg.create()).open();
  for (const [n, steps] of conversations.entries())
    await mine(memory, transcript(`s${n}`, "/code/shop", steps, { at: MONDAY + n * DAY }));
  return memory;
}

describe.each(ENGINES)("steps in a search on $name", (leg) => {
  it("are one result for each way that a command ended, with a count and the last date", async () => {
    const day = (n) => [
      user("Go on"),
      ran("make migrate", `Migrate the schema, try ${n}`),
      failed("make migrate", `migrate: lock held for ${n}0 seconds`),
    ];
    const memory = await holding(leg, day(1), day(2), day(3));
    const input = { query: "make migrate", kind: "step" };
    const found = await memory.search(input);
    const three = { copies: 2, last_time: expect.stringMatching(/^2026-01-07/) };
    expect(found.results).toMatchObject([three, three]);
    expect(renderSearch(found, { timeZone: "UTC" }, () => input)).toContain("run 3 times, last on 2026-01-07");
    expect((await memory.search({ ...input, copies: true })).results).toHaveLength(6);
  });

  it("leave room for prose, however many match better", async () => {
    const said = [
      "The team agreed long ago that we deploy only after a review",
      "A deploy needs the VPN, sadly enough",
    ];
    const runs = Array.from({ length: 150 }, (_, n) => ran(`deploy web${n}`, "deploy"));
    const memory = await holding(leg, [user("Ship"), ...runs], [assistant(said[0])], [assistant(said[1])]);
    for (const query of ["deploy", "how did we deploy?"]) {
      const texts = (await memory.search({ query, limit: 6 })).results.map(({ text }) => text);
      expect(texts).toEqual(expect.arrayContaining([...said, expect.stringContaining("$ deploy")]));
    }
    expect((await memory.search({ query: "deploy", kind: "message" })).results).toHaveLength(2);
  });
});

it("finds a step by what was said around it, and a failure for a question about an error", async () => {
  const memory = await holding(
    sqliteLeg,
    [user("The invoice export is empty"), ran("psql -f check-rows.sql"), assistant("The invoice table has rows.")],
    [user("Tidy the avatars"), ran("psql -f drop-rows.sql"), failed("psql -f vacuum.sql", "permission denied")],
    [user("Once more"), ran("psql -f reindex.sql")],
  );
  const first = async (query) => (await memory.search({ query, kind: "step" })).results[0].text;
  expect(await first("which psql command checked the invoice export?")).toContain("check-rows");
  expect(await first("what was the error from psql?")).toContain("permission denied");
});
