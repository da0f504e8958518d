import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";

const killed = {
  onProgress() {
    throw new Error("killed");
  },
};

test.for(LEGS)("one undo takes back an import that was killed and repeated, on $name", async (leg) => {
  const memory = await (await leg.create()).open();
  const note = (_, at) => ({
    type: "memory",
    id: `m${at}`,
    kind: "note",
    agent: "user",
    time: "2025-01-01",
    text: `n ${at}`,
  });
  const lines = [{ type: "haima-export", version: 1 }, ...Array.from({ length: 1_010 }, note), { type: "end" }];
  const path = join(folder({ "all.jsonl": jsonLines(...lines) }), "all.jsonl");
  const count = async () => (await memory.status()).memories;
  await expect(memory.import({ path }, killed)).rejects.toThrow("killed");
  expect(await count()).toBeGreaterThan(900);
  await memory.remember({ text: "between the two runs" });
  const { batch, added } = await memory.import({ path });
  expect(added).toBeLessThan(100);
  expect((await memory.undo()).batches).toMatchObject([{ id: batch }]);
  expect(await count()).toBe(1);
  expect((await memory.import({ path })).batch).not.toBe(batch);
});
