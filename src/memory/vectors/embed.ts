import { setTimeout as pause } from "node:timers/promises";
import { HaimaError } from "../../base/errors.ts";
import { type CallOptions, type Embedder, type OnDownload, Refusal } from "../../outside/providers/types.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { withLease } from "../../store/runtime/jobs.ts";
import { ANY_STATE } from "../memories/memory.ts";
import { countPassages, fetchPassages } from "../memories/passages.ts";
import { claimSpace, isSameModel, otherModel } from "./space.ts";
import {
  findSpace,
  newestUnembedded,
  type Outcome,
  refusedPassages,
  restamp,
  type Space,
  saveVectors,
  untriedAmong,
} from "./sql.ts";
import { embeddedText, isWorthEmbedding } from "./text.ts";
import { fillPgvector, updateGraph, type Watch } from "./upkeep.ts";

export const EMBED_JOB = "embeddings";
/** A search or a single write embeds a backlog this small itself, since no background process may be running. */
export const SMALL_BACKLOG = 32;

const BATCH = 64;
/** After this many, the backlog is listed again, so that what was stored meanwhile comes first. */
const ROUND = 100 * BATCH;
/** A holder of the job that shows no progress for this long may be dead, and its lease has long to run. */
const PATIENCE_MS = 6_000;
const POLL_MS = 200;

export interface EmbedOptions extends Watch, CallOptions {
  /** Drop the stored vectors if they are another model's, or in any case. */
  replace?: "other" | "any";
  retryRefused?: boolean;
}

export async function countBacklog({ db }: Runtime, embedder: Embedder): Promise<number> {
  const space = await findSpace(db);
  return space?.model === embedder.id ? (await countPassages(db, space.last + 1)) - space.beyond : countPassages(db);
}

export function downloadProgress({ progress }: Watch): OnDownload {
  const megabytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20);
  return (detail, bytes, total) =>
    progress?.({ unit: "MB", done: megabytes(bytes), total: total && megabytes(total), detail });
}

/** No lock is held while the model works, so the space is checked again before its vectors go in. */
async function embedBatch(
  { db }: Runtime,
  embedder: Embedder,
  space: Space,
  nums: number[],
  options: CallOptions,
  known = new Map<string, Float32Array | Refusal>(),
): Promise<void> {
  const passages = (await fetchPassages(db, EVERYTHING, { states: ANY_STATE }, nums)).sort((a, b) => a.num - b.num);
  const texts = passages.map((passage) => (isWorthEmbedding(passage) ? embeddedText(passage) : undefined));
  // Agents repeat themselves, and a text is embedded once.
  const fresh = [...new Set(texts.flatMap((text) => (text === undefined || known.has(text) ? [] : text)))];
  const answers = fresh.length > 0 ? await embedder.passages(fresh, options) : [];
  for (const [index, answer] of answers.entries()) known.set(fresh[index]!, answer);
  const outcomes = passages.map(({ num: passage }, index): Outcome => {
    const text = texts[index];
    const answer = text === undefined ? undefined : known.get(text);
    if (!answer || answer instanceof Refusal) return { passage, refusal: answer?.message };
    if (answer.length !== space.dimensions) throw otherModel(space);
    return { passage, vector: answer };
  });
  // If the model has begun to refuse everything, this throws and the batch stays in the backlog.
  if (answers.length > 0 && answers.every((answer) => answer instanceof Refusal))
    await isSameModel(embedder, space, options);
  await db.write(async (tx) => {
    const current = (await findSpace(tx))!;
    if (current.model !== space.model || current.decoys[0] !== space.decoys[0]) throw otherModel(current);
    await saveVectors(tx, outcomes);
  });
}

/** Embeds the passages that have no vector, newest first. It can be cut short, and run by two processes at once. */
export async function embedBacklog(runtime: Runtime, embedder: Embedder, options: EmbedOptions = {}): Promise<void> {
  const { db } = runtime;
  const { progress } = options;
  if (!options.hurried) await embedder.prepare(downloadProgress(options));
  const space = await claimSpace(runtime, embedder, options);
  await fillPgvector(runtime, space, options);
  const refused = options.retryRefused ? await refusedPassages(db) : [];
  for (let from = 0; from < refused.length; from += BATCH) {
    await embedBatch(runtime, embedder, space, refused.slice(from, from + BATCH), options);
    await restamp(db);
  }
  const total = await countBacklog(runtime, embedder);
  for (let done = 0; ; ) {
    const round = await newestUnembedded(db, options.hurried ? BATCH : ROUND);
    if (round.length === 0) return;
    const known = new Map<string, Float32Array | Refusal>();
    for (let from = 0; from < round.length; from += BATCH) {
      options.signal?.throwIfAborted();
      const batch = round.slice(from, from + BATCH);
      await embedBatch(runtime, embedder, space, await untriedAmong(db, batch), options, known);
      done += batch.length;
      progress?.({ unit: "passages embedded", done, total: Math.max(done, total) });
    }
    // An import may be adding passages faster than this embeds them.
    if (options.hurried) return;
  }
}

/** Waits while another process works through the backlog. False if that stalls. */
async function awaitOther(runtime: Runtime, embedder: Embedder, { progress }: Watch): Promise<boolean> {
  const total = await countBacklog(runtime, embedder);
  for (let left = total, waited = 0; left > 0; waited += POLL_MS) {
    if (waited > PATIENCE_MS) return false;
    await pause(POLL_MS);
    const now = await countBacklog(runtime, embedder);
    if (now < left) [left, waited] = [now, 0];
    progress?.({ unit: "passages embedded", done: total - left, total });
  }
  return true;
}

/** False, with nothing done, while another process holds the job. Under the lease, the outcome is recorded for `status`. */
async function asTheJob(runtime: Runtime, work: () => Promise<void>): Promise<boolean> {
  try {
    await withLease(runtime, EMBED_JOB, work, 0);
    return true;
  } catch (error) {
    if (error instanceof HaimaError && error.code === "STORE_BUSY") return false;
    throw error;
  }
}

/** For a small backlog, which is quicker to do twice than to wait for. */
export async function embedAtOnce(runtime: Runtime, embedder: Embedder, options: EmbedOptions): Promise<void> {
  const work = (): Promise<void> => embedBacklog(runtime, embedder, options);
  if (!(await asTheJob(runtime, work))) await work();
}

/** For a command: returns when every passage has been tried and the index is up to date. */
export async function embedNow(runtime: Runtime, embedder: Embedder, options: EmbedOptions): Promise<void> {
  const work = async (): Promise<void> => {
    await embedBacklog(runtime, embedder, options);
    await updateGraph(runtime, options);
  };
  if (await asTheJob(runtime, work)) return;
  if (options.replace || !(await awaitOther(runtime, embedder, options))) await work();
}
