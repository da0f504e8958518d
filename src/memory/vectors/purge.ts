import type { Dependent } from "../../store/records/kind.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { MemoryHead } from "../memories/memory.ts";
import { passageNumsOf } from "../memories/passages.ts";
import { removeGraphFiles } from "./graph.ts";
import { deleteVectors } from "./sql.ts";

async function removeGraph({ config }: Context): Promise<void> {
  removeGraphFiles(config.home);
}

/** A vector can be turned back into much of its text, so it goes with its memory. */
export const vectorsOfMemories: Dependent = {
  async onPurge(_context, tx, kind, records) {
    if (kind.name !== "memory") return undefined;
    await deleteVectors(tx, await passageNumsOf(tx, records as unknown as MemoryHead[]));
    return removeGraph;
  },
};
