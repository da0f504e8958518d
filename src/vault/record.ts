import type { RecordKind } from "../records/kind.ts";

const pageKind: RecordKind = {
  name: "page",
  async read(context, name) {
    const found = await (await import("./read.ts")).findPage(context, name);
    return found && { id: found.page.id, kind: "page", text: found.text, memory: found.page };
  },
  undo: async (context, changes) => (await import("./undo.ts")).undoEdits(context, changes),
  async purge(context, memories, purgeToo) {
    const { purgePages } = await import("./purge.ts");
    const versions = await purgePages(context, memories);
    if (versions.length > 0) await purgeToo(versions);
  },
};

export const vaultKinds: RecordKind[] = [pageKind];
