import type { Db } from "../../store/db/database.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { listSegments } from "./sql.ts";
import { settleIndex } from "./upkeep.ts";

async function shapeOf(db: Db): Promise<string> {
  const segments = await listSegments(db);
  return segments.length < 2 ? "" : segments.map((segment) => segment.id).join();
}

/** The watermark is the list of segments as last settled, so an index at rest costs one read. */
export const settleJob: Job = {
  name: "settle-index",
  every: () => 60_000,
  hasWork: async ({ db }, watermark) => !["", watermark].includes(await shapeOf(db)),
  async run(runtime, lease) {
    await settleIndex(runtime);
    await lease.save(await shapeOf(runtime.db));
  },
};
