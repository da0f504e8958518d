import { hashOf } from "../../base/text/analyser.ts";
import type { Query } from "../../base/text/query.ts";
import { conversationHash } from "../../memory/keyword-index/build.ts";
import type { Searcher } from "../../memory/keyword-index/reader.ts";
import type { MemoryFilter, MemoryHead } from "../../memory/memories/memory.ts";
import { fetchPassages, type StoredPassage } from "../../memory/memories/passages.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Context } from "../../store/runtime/context.ts";
import { SURROUNDINGS } from "../search/candidates.ts";
import { scorePostings } from "../search/first-stage.ts";
import { Preferences } from "../search/preferences.ts";
import { affordable, type Vocabulary, vocabularyOf } from "../search/vocabulary.ts";
import { REACH } from "./weights.ts";

/** Where recall may look. */
export interface Scope {
  /** With the global memories. Without one, only those. */
  project: string | undefined;
  /** The ids of the conversation that is told, which has all that it said from `compactedAt` on. */
  own: string[];
  compactedAt: number;
}

export interface Found {
  passage: StoredPassage;
  /** From the first stage of search. */
  score: number;
  around: Record<(typeof SURROUNDINGS)[number], number>;
}

const KINDS: MemoryFilter["kinds"] = ["message", "step", "note", "diary", "document", "page"];
/** Words that nobody in the conversation chose, and a plan that may never have been carried out. */
const NOT_SPOKEN = new Set(["system", "tool", "template"]);
const MOST_ROUNDS = 3;

export function filterOf({ project }: Scope): MemoryFilter {
  return { project, global: true, kinds: KINDS };
}

export function isTellable(memory: MemoryHead, { own, compactedAt }: Scope): boolean {
  if (memory.private || NOT_SPOKEN.has(memory.speaker ?? "")) return false;
  return memory.time < compactedAt || !own.includes(memory.conversation ?? "");
}

/** The same from the index alone, which knows a passage by the project that it was stored under. */
async function admitter({ db }: Context, { table }: Searcher, scope: Scope): Promise<(num: number) => boolean> {
  const merged = (await cachedRead(db, listProjects)).flatMap(({ name, mergedInto }) => (mergedInto ? name : []));
  const projects = new Set(["", scope.project ?? "", ...merged].map(hashOf));
  const own = scope.own.map(conversationHash);
  const compacted = scope.compactedAt / 60_000;
  const { project, conversation, minute } = table;
  return (num) => projects.has(project[num]!) && (minute[num]! < compacted || !own.includes(conversation[num]!));
}

/** The turns before a prompt count for less the more it says itself. */
function asBackground(earlier: Query, prompt: Query): Query {
  const massOf = ({ terms }: Query): number => terms.reduce((sum, term) => sum + (term.isContent ? term.weight : 0), 0);
  const scale =
    REACH.earlier * Math.min(1, Math.sqrt(6 / (massOf(prompt) || 1)), Math.sqrt(20 / (massOf(earlier) || 1)));
  const terms = earlier.terms.flatMap((term) => (term.isContent ? { ...term, weight: term.weight * scale } : []));
  return { ...earlier, terms, isLong: true };
}

/** The passages that share most with a prompt and the turns before it, best first. */
export async function passagesFor(
  context: Context,
  searcher: Searcher,
  scope: Scope,
  prompt: Query,
  earlier: Query | undefined,
): Promise<{ found: Found[]; vocabulary: Vocabulary }> {
  const { table } = searcher;
  const wordings = earlier ? [prompt, asBackground(earlier, prompt)] : [prompt];
  const vocabulary = await vocabularyOf(searcher, wordings, false, REACH.smallestStore);
  const present = vocabulary.terms
    .filter(({ list, overall }) => list.frequency > 0 && overall > 0)
    .sort((a, b) => b.overall * b.rarity - a.overall * a.rarity || a.term - b.term);
  const terms = affordable(present, REACH.postings);
  await searcher.load(terms.map(({ list }) => list));
  const preferences = new Preferences(table, { ...prompt, isFirstPerson: false }, { periods: [] });
  const admits = await admitter(context, searcher, scope);
  const candidates = scorePostings({ table, terms, preferences, query: prompt, admits });
  const { nums, scores, around } = candidates;
  const found: Found[] = [];
  for (let round = 0; round < MOST_ROUNDS && found.length < REACH.passages / 2; round++) {
    const best = candidates.best(REACH.passages * (round + 1)).slice(REACH.passages * round);
    if (best.length === 0) break;
    const places = new Map(best.map((index) => [nums[index]!, index]));
    for (const passage of await fetchPassages(context.db, context.caller, filterOf(scope), [...places.keys()])) {
      const index = places.get(passage.num)!;
      const values = Object.fromEntries(SURROUNDINGS.map((name) => [name, around?.[name][index] ?? 0]));
      if (isTellable(passage.memory, scope))
        found.push({ passage, score: scores[index]!, around: values as Found["around"] });
    }
  }
  return { found: found.sort((a, b) => b.score - a.score || b.passage.num - a.passage.num), vocabulary };
}
