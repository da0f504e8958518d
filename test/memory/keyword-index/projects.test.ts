import { expect, it } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

it.for(ENGINES)("a search in a project follows each move, in old readers and new ones, on $name", async (leg) => {
  const store = await leg.create();
  const [writer, reader] = [await store.open(), await store.open()];
  const check = async () => {
    for (const memory of [reader, await store.open()]) {
      for (const project of ["east", "west", "north"]) {
        const listed = (await memory.listMemories({ project })).memories.map(({ text }) => text);
        expect((await texts(memory, "kiln", { project })).sort()).toEqual(listed.sort());
      }
    }
  };
  const { id } = await writer.remember({ text: "The kiln fires on Monday", project: "east" });
  await writer.remember({ text: "A new kiln shelf cracked", project: "west" });
  await writer.remember({ text: "Who pays the kiln's electricity?", project: "north" });
  await check();
  for (const change of [
    () => writer.revise({ id, project: "west" }),
    () => writer.undo(),
    () => writer.mergeProject({ from: "north", into: "east" }),
    () => writer.reindex({}),
    () => writer.undo(),
  ]) {
    await change();
    await check();
  }
});
