import { expect, it } from "vitest";
import { edit, fails, prompt, shop, WITH_PNPM, works } from "../../knowledge/lessons/support.ts";
import { sqliteLeg } from "../../support/legs.ts";

it("tells a lesson once it recurs, and the command that works, until a month has passed without it", async () => {
  const { memory, live } = await shop(sqliteLeg);
  const told = async () => {
    await memory.lessons({});
    return (await memory.wakeUp()).lines.flatMap(({ layer, text }) => (layer === "lessons" ? text : []));
  };
  await live(1, WITH_PNPM);
  expect(await told()).toEqual([]);
  await live(2, WITH_PNPM);
  expect(await told()).toEqual([
    expect.stringMatching(/yarn test.*pnpm test/),
    expect.stringContaining("test: `pnpm test`"),
  ]);
  await live(40, [fails("make docs", "make: *** No rule to make target 'docs'.  Stop."), works("pnpm test")]);
  expect(await told()).toEqual([expect.stringContaining("test: `pnpm test`")]);
});

it("names the file that what the user keeps asking for is done in", async () => {
  const { memory, live } = await shop(sqliteLeg);
  for (const day of [1, 2, 3, 4])
    await live(day, [
      "It is built.",
      prompt("update the changelog"),
      edit("docs/NEWS.md"),
      "Done.",
      prompt("Now tidy up"),
      edit("a.ts"),
      edit("b.ts"),
    ]);
  await memory.sleep();
  expect((await memory.wakeUp()).text).toMatch(/4 conversations: update the changelog \(in \S*docs\/NEWS.md\)/);
});
