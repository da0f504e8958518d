import { termsOf } from "../../base/text/analyser.ts";
import { cleanText } from "../../base/text/clean.ts";
import { parseQuery } from "../../base/text/query.ts";
import { shorten } from "../../base/text/shorten.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { isExcluded, isPaused } from "../../store/runtime/capture-rules.ts";
import type { Context } from "../../store/runtime/context.ts";
import { eraseQueries, keptQueries, notePurge } from "./sql.ts";

const QUERY_TOKENS = 60;

/** Redacted, and nothing at all of what was asked while capture is paused or in an excluded folder. */
export async function queryToKeep({ config, caller, now }: Context, query: string): Promise<string | null> {
  const { directory } = caller.place;
  if (isPaused(config, now()) || (directory && isExcluded(config, directory))) return null;
  return shorten((await cleanText(query)).text, QUERY_TOKENS);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function sharesWordWith(records: object[]): (text: string) => boolean {
  const held = new Set<number>();
  for (const text of stringsIn(records)) for (const term of termsOf(text)) held.add(term);
  return (text) =>
    parseQuery(text).terms.some(({ term, kind, isContent }) => isContent && kind !== "character" && held.has(term));
}

/** A query that shares a word with a purged record may be about it. Its count stays. */
export const queriesOfRecords: Dependent = {
  async onPurge({ now }, tx, _kind, records) {
    await notePurge(tx, now());
    const kept = await keptQueries(tx);
    if (kept.length === 0) return undefined;
    const sharesWord = sharesWordWith(records);
    const related = kept.filter(({ query }) => sharesWord(query));
    await eraseQueries(
      tx,
      related.map(({ id }) => id),
    );
    return undefined;
  },
};
