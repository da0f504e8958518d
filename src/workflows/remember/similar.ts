import { cleanText } from "../../base/text/clean.ts";
import { fold } from "../../base/text/fold.ts";
import { parseQuery, type QueryTerm } from "../../base/text/query.ts";
import { shorten } from "../../base/text/shorten.ts";
import type { Draft, MemoryFilter, MemoryHead } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { correctedBy } from "../../memory/memories/table.ts";
import { passagesSharing } from "../../recall/search/sharing.ts";
import type { Context } from "../../store/runtime/context.ts";

const COMPARED_LENGTH = 300;
const CANDIDATES = 8;
const MOST = 3;
const ALIKE = 0.5;
/** A note that announces a change repeats less of what it replaces. */
const ALIKE_WHEN_CHANGED = 0.22;

const CHANGE = new RegExp(
  String.raw`\b(?:switch(?:ed|ing)?|moved?|moving|changed?|replac(?:e|ed|es|ing)|instead(?: of)?|no longer|now|anymore|migrated|renamed|raised|lowered|dropped|stopped|correction|actually)\b|` +
    fold(
      "改用|改成|改為|改到|改由|換成|換到|不再|更正|取代|調整為|延到|現在|変更|に変え|ではなく|やめ|변경|대신|바꿨|바꾸|이제",
    ),
  "g",
);

/** What a note is about. Numbers are left out, since they are what a correction usually changes. */
function subjectOf(text: string): QueryTerm[] {
  const plain = fold(text.slice(0, COMPARED_LENGTH))
    .replace(CHANGE, " ")
    .replace(/\b\d[\d.:/-]*\b|["“”「」]/g, " ");
  return parseQuery(plain).terms.filter(({ isContent, weight }) => isContent && weight >= 0.7);
}

function likeness(one: Set<number>, other: QueryTerm[]): number {
  return other.filter(({ term }) => one.has(term)).length / Math.sqrt(one.size * other.length || 1);
}

export interface Replaceable {
  memory: MemoryHead;
  text: string;
}

/** The earlier notes that a new one probably replaces. It only suggests: nothing is changed. */
export async function probablyReplaced(context: Context, draft: Draft): Promise<Replaceable[]> {
  if (draft.kind !== "note") return [];
  const opening = draft.text.slice(0, COMPARED_LENGTH).toWellFormed();
  const subject = subjectOf(opening);
  const least = fold(opening).search(CHANGE) >= 0 ? ALIKE_WHEN_CHANGED : ALIKE;
  const words = subject.filter(({ kind }) => kind !== "character");
  const wanted = (words.length > 0 ? words : subject).map(({ term }) => term);
  const filter: MemoryFilter = { project: draft.project ?? undefined, global: true, kinds: ["note"] };
  // However short another note is, it must share this much to be alike.
  const passages = await passagesSharing(context, wanted, least ** 2, filter, CANDIDATES);
  const terms = new Set(subject.map(({ term }) => term));
  const replaced = correctedBy(draft.context ?? null);
  const alike = passages
    .filter(
      ({ memory }) => memory.id !== draft.id && !replaced.includes(memory.id) && (memory.private || !draft.private),
    )
    .map((passage) => ({ passage, score: likeness(terms, subjectOf(passage.text)) }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score || b.passage.num - a.passage.num);
  return alike
    .filter(({ passage }, index) => alike.findIndex((other) => other.passage.memory.id === passage.memory.id) === index)
    .slice(0, MOST)
    .map(({ passage }) => ({ memory: passage.memory, text: shorten(passage.text, 50) }));
}

const RECENT_NOTES = 20;

/** The note that the agent stored a moment ago with this very text, so that repeating it with `supersedes` makes no copy. */
export async function justRemembered(
  { db, caller }: Context,
  draft: Draft,
  replaced: string[],
): Promise<string | undefined> {
  const { text } = await cleanText(draft.text);
  const filter = { agent: caller.agent, kinds: [draft.kind] };
  const recent = await listMemories(db, caller, filter, { order: "newest", limit: RECENT_NOTES });
  return recent.find(
    (memory) =>
      memory.text === text &&
      memory.project === (draft.project ?? null) &&
      memory.private === Boolean(draft.private) &&
      memory.pinned === Boolean(draft.pinned) &&
      !replaced.includes(memory.id),
  )?.id;
}
