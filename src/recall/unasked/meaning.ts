import { setTimeout as pause } from "node:timers/promises";
import { vectorReaderOf } from "../../memory/vectors/reader.ts";
import { noiseFloor } from "../../memory/vectors/space.ts";
import { findSpace } from "../../memory/vectors/sql.ts";
import { LOOPBACK } from "../../outside/providers/network.ts";
import { providersOf } from "../../outside/providers/service.ts";
import type { Context } from "../../store/runtime/context.ts";
import { forModel } from "../search/for-model.ts";
import { filterOf, type Scope } from "./passages.ts";
import { REACH } from "./weights.ts";

const LONGEST_QUERY = 500;

async function nearest(context: Context, scope: Scope, text: string): Promise<Map<number, number>> {
  const [{ embedder }, space] = [providersOf(context), await findSpace(context.db)];
  if (!embedder || space?.model !== embedder.id) return new Map();
  const vector = await embedder.query(await forModel({ text }, LONGEST_QUERY));
  const index = await vectorReaderOf(context).current(space);
  const floor = noiseFloor(vector, space);
  const near = await index.nearestPassing(context, filterOf(scope), vector, REACH.nearest);
  return new Map(
    near.flatMap(({ passage, similarity }) =>
      similarity > floor ? [[passage, (similarity - floor) / (1 - floor)]] : [],
    ),
  );
}

/**
 * The passages that are nearest to a prompt in meaning, each from 0 for nonsense to 1 for the prompt itself. No prompt
 * is sent to another machine for this, and a model that is still loading or fails leaves this one to its words.
 */
export async function nearInMeaning(context: Context, scope: Scope, text: string): Promise<Map<number, number>> {
  const { embeddings, recall } = context.config;
  const none = new Map<number, number>();
  if (embeddings.url && !LOOPBACK.test(new URL(embeddings.url).hostname)) return none;
  const late = pause((recall.timeout_seconds * 1000) / 2, none, { ref: false });
  return Promise.race([nearest(context, scope, text).catch(() => none), late]);
}
