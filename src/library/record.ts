import type { RecordKind } from "../records/kind.ts";

const library: RecordKind = {
  name: "library",
  read: async (context, id) => (await import("./read.ts")).readLibrary(context, id),
  async undo(context, changes) {
    const undone = await (await import("./entries.ts")).undoEntryChanges(context, changes);
    await (await import("./publish.ts")).publishLibrary(context);
    return undone;
  },
  purge: async (context, memories, purgeToo) => (await import("./purge.ts")).purgeDerived(context, memories, purgeToo),
};

export const sleepKinds: RecordKind[] = [library];
