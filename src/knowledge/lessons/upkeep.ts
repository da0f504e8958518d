import type { Dependent } from "../../store/records/kind.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { backlogOf, nextTurn, unlearn } from "./sql.ts";

const DECIDING = ["state", "private", "agent", "project"];

/** Lessons follow their steps, and the messages that they quote. */
export const lessonsOfMemories: Dependent = {
  async onChange(_context, tx, kind, amendments) {
    if (kind.name === "project") return nextTurn(tx);
    if (kind.name !== "memory") return undefined;
    const ids = amendments.flatMap(({ record, patch }) =>
      DECIDING.some((name) => name in patch) || (record.kind === "step" && "context" in patch)
        ? (record.id as string)
        : [],
    );
    return ids.length > 0 && unlearn(tx, ids);
  },
  async onPurge(_context, tx, kind, records) {
    const ids = records.flatMap(({ id, conversation }) =>
      kind.name === "memory" && conversation ? (id as string) : [],
    );
    if (ids.length > 0) await unlearn(tx, ids);
    return undefined;
  },
};

/** Mining and capture learn as they store. This is for steps that came by an import or a sync. */
export const lessonsJob: Job = {
  name: "lessons",
  every: () => 60_000,
  async hasWork({ db }) {
    const { conversations, advance } = await backlogOf(db, 1, 1);
    return conversations.size + advance > 0;
  },
  run: async (runtime, { signal }) => (await import("./learn.ts")).learn(runtime, signal),
};
