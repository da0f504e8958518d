import type { Batch, Context } from "./context.ts";

type Work = (context: Context, ids: string[]) => Promise<unknown>;

const waiting = new WeakMap<Batch, Map<Work, string[][]>>();

/**
 * For a file that follows a record: it cannot be written inside the transaction, so it is written before the request
 * is answered. Each work is done once, for all its ids.
 */
export function afterwards({ batch }: Context, work: Work, ids: string[]): void {
  const works = waiting.get(batch) ?? new Map<Work, string[][]>();
  if (!works.get(work)?.push(ids)) waiting.set(batch, works.set(work, [ids]));
}

/** The request's own change has been committed, so a failure here is not its failure. The next sleep does the same work. */
export async function runAfterwards(context: Context): Promise<void> {
  for (const [work, ids] of waiting.get(context.batch) ?? []) await work(context, ids.flat()).catch(() => undefined);
}
