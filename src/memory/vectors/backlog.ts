import { asHaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { providersOf } from "../../outside/providers/service.ts";
import type { Context } from "../../store/runtime/context.ts";
import { findJob } from "../../store/runtime/leases.ts";
import { countBacklog, EMBED_JOB, type EmbedOptions, embedNow, SMALL_BACKLOG } from "./embed.ts";
import { otherModel } from "./space.ts";
import { countRefusals, findSpace, hasVectors, listRefusals } from "./sql.ts";

const REFUSALS_LISTED = 5;

export interface EmbeddingHealth {
  model: string;
  backlog: number;
  refused: number;
  problems: string[];
}

/** What to tell a writer while the last try at embedding has failed. */
export async function embeddingOutage({ config, db }: Context): Promise<string | undefined> {
  const lastError = config.embeddings.model && (await findJob(db, EMBED_JOB))?.lastError;
  return lastError
    ? say`Search is degraded: embedding is failing, so only keywords find new memories. ${lastError}`
    : undefined;
}

/** Undefined without a model. It loads none, and asks no endpoint. */
export async function embeddingHealth(context: Context): Promise<EmbeddingHealth | undefined> {
  const { db, caller } = context;
  const { embedder } = providersOf(context);
  if (!embedder) return undefined;
  const space = await findSpace(db);
  const backlog = await countBacklog(context, embedder);
  const outage = backlog > 0 && (await embeddingOutage(context));
  const problems = (await listRefusals(db, caller, REFUSALS_LISTED)).map(
    ({ id, reason }) => say`Part of ${id} has no vector, so only keywords find it. ${reason}`,
  );
  if (hasVectors(space) && space.model !== embedder.id) {
    const { message, next } = otherModel(space);
    problems.unshift(`${message} ${next}`);
  } else if (outage) problems.unshift(outage);
  return { model: embedder.model, backlog, refused: await countRefusals(db), problems };
}

/** Embeds what a write has added. It never fails the write, and returns what the writer should be told. */
export async function finishVectors(context: Context, options: EmbedOptions = {}): Promise<string[]> {
  const { embedder } = providersOf(context);
  if (!embedder) return [];
  try {
    const backlog = await countBacklog(context, embedder);
    if (options.hurried && backlog > SMALL_BACKLOG)
      return [say`${backlog} passages wait for a vector. Run \`haima reindex\`.`];
    if (backlog > 0) await embedNow(context, embedder, { progress: context.progress, ...options });
    return (await embeddingHealth(context))!.problems;
  } catch (error) {
    const { message, next } = asHaimaError(error);
    return [`Stored, but search is degraded to keywords until it is embedded. ${message} ${next}`];
  }
}
