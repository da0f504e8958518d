import { derivedId } from "../../base/ids.ts";
import { termsOf } from "../../base/text/analyser.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import type { Db } from "../../store/db/database.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import { allOf, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import { defineRecord, type RecordKind } from "../../store/records/kind.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import { REASONS, type Reason } from "./output.ts";

/** The user's word that something is not to be offered again. Search still finds it. */
export interface Dismissal {
  id: string;
  state: "active" | "withdrawn";
  reason: Reason;
  target: string;
  /** Digests of the sentences that were told, by which the same words are known in another message. */
  wording: string | null;
  agent: string;
  project: string | null;
  private: boolean;
  time: number;
}

export const dismissalRecord: RecordKind<Dismissal> = defineRecord<Dismissal>({
  name: "dismissal",
  table: "dismissals",
  fields: {
    id: field.key,
    state: field.state,
    reason: field.oneOf(REASONS).changing(),
    target: field.key,
    wording: field.key.optional(),
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    time: field.time.combinedBy(Math.min),
  },
  seenBy: visibleTo,
  // What one person found unhelpful may still help a teammate.
  exported: ({ share }) => allOf(share && sql`1 = 0`),
  describe: ({ target, reason }) => `${target} is ${reason}`,
});

/** "Done." is the same in every message, and says nothing of any. */
const FEWEST_TERMS = 4;

export function wordingsOf(text: string): string[] {
  const sentences = sentencesOf(text.replaceAll(" … ", "\n")).map(termsOf);
  return sentences.flatMap((terms) => (terms.length < FEWEST_TERMS ? [] : derivedId("", terms.join())));
}

async function loadDismissals(db: Db): Promise<Map<string, Dismissal>> {
  const all = await selectRecords(db, dismissalRecord, sql`t.state = 'active'`);
  return new Map(
    all.flatMap((one) => [one.target, ...(one.wording?.split(" ") ?? [])].map((key) => [key, one] as const)),
  );
}

export type ReasonAgainst = (line: { id?: string | null; source?: string | null; text: string }) => Reason | undefined;

export async function dismissalsIn(db: Db): Promise<ReasonAgainst> {
  const all = await cachedRead(db, loadDismissals);
  return ({ id, source, text }) =>
    all.size === 0
      ? undefined
      : [id, source, ...wordingsOf(text)].map((key) => all.get(key ?? "")).find(Boolean)?.reason;
}
