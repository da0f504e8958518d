import { setImmediate as breathe } from "node:timers/promises";
import type { ProgressListener } from "../../base/progress.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { countPassages } from "../memories/passages.ts";
import { canBuildGraphs, Graph, newestGraphFile, removeGraphFiles } from "./graph.ts";
import { addToPgvector, createPgvectorTable, hasPgvectorTable, missingFromPgvector } from "./pgvector.ts";
import { findSpace, type Space, vectorsBetween, vectorsOf } from "./sql.ts";

/** Vectors newer than the index are scanned exactly, until they are this share of `index_from`. */
const UNINDEXED_SHARE = 0.25;
/** The library blocks while it adds, so it is given little at a time. */
const STEP = 50;
const SAVE_EVERY = 50_000;

export interface Watch {
  signal?: AbortSignal;
  progress?: ProgressListener;
}

export async function isGraphDue({ config, db }: Runtime, { stamp, last }: Space): Promise<boolean> {
  const { index_from } = config.embeddings;
  if (last < index_from || (await hasPgvectorTable(db))) return false;
  const indexed = newestGraphFile(config.home, stamp)?.last ?? 0;
  return last - indexed >= index_from * UNINDEXED_SHARE && (await canBuildGraphs());
}

async function extendGraph(
  { config: { home }, db }: Runtime,
  space: Space,
  { signal, progress }: Watch,
): Promise<void> {
  const file = newestGraphFile(home, space.stamp);
  const graph = (file && (await Graph.open(file, space.dimensions, "load"))) ?? (await Graph.empty(space.dimensions))!;
  const total = await countPassages(db, graph.last + 1, space.last + 1);
  const save = async (): Promise<void> => {
    await graph.save(home, space.stamp);
    // A purge during the build must not leave its vector in this file.
    if ((await findSpace(db))?.stamp !== space.stamp) removeGraphFiles(home);
  };
  let done = 0;
  for await (const page of vectorsBetween(db, graph.last, space.last, STEP)) {
    graph.add(page);
    done += page.length;
    progress?.({ unit: "vectors indexed", done, total });
    if (done % SAVE_EVERY === 0) await save();
    await breathe(undefined, { signal });
  }
  graph.last = Math.max(graph.last, space.last);
  await save();
}

/** Gives PostgreSQL its pgvector table, if it can have one, with every vector that is stored so far. */
export async function fillPgvector(
  { db, config }: Runtime,
  { dimensions }: Space,
  { signal, progress }: Watch,
): Promise<void> {
  // The extension lies in another schema, which an end user's store does not search.
  if (config.endUser || !(await createPgvectorTable(db, dimensions))) return;
  const missing = await missingFromPgvector(db);
  for (let done = 0; done < missing.length; done += STEP) {
    signal?.throwIfAborted();
    await db.write(async (tx) => addToPgvector(tx, await vectorsOf(tx, missing.slice(done, done + STEP))));
    progress?.({ unit: "vectors indexed", done, total: missing.length });
  }
}

export async function updateGraph(runtime: Runtime, watch: Watch): Promise<void> {
  const space = await findSpace(runtime.db);
  if (space && (await isGraphDue(runtime, space))) await extendGraph(runtime, space, watch);
}
