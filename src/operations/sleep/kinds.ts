import type { RecordKind } from "../../runtime/kind.ts";

const library: RecordKind = {
  name: "library",
  read: async (context, id) => (await import("../../sleep/library/read.ts")).readLibrary(context, id),
  async undo(context, changes) {
    const undone = await (await import("../../sleep/library/entries.ts")).undoEntryChanges(context, changes);
    await (await import("../../sleep/library/publish.ts")).publishLibrary(context);
    return undone;
  },
  purge: async (context, memories, purgeToo) =>
    (await import("../../sleep/purge.ts")).purgeDerived(context, memories, purgeToo),
};

export const sleepKinds: RecordKind[] = [library];
