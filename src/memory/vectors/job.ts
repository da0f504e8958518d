import { providersOf } from "../../outside/providers/service.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { EMBED_JOB, embedBacklog } from "./embed.ts";
import { findSpace, hasVectors, unembedded } from "./sql.ts";
import { isGraphDue, updateGraph } from "./upkeep.ts";

export const embedJob: Job = {
  name: EMBED_JOB,
  prefersServer: true,
  every: (config) => (config.embeddings.model ? 1_000 : undefined),
  async hasWork(runtime) {
    const space = await findSpace(runtime.db);
    if (hasVectors(space) && space.model !== providersOf(runtime).embedder?.id) return false;
    return (await unembedded(runtime.db, 1)).length > 0 || (!!space && isGraphDue(runtime, space));
  },
  async run(runtime, { signal }) {
    await embedBacklog(runtime, providersOf(runtime).embedder!, { signal });
    await updateGraph(runtime, { signal });
  },
};
