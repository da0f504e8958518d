import { holds, sequenceOf } from "../../base/text/condition.ts";
import { labelsOf } from "../../memory/keyword-index/build.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import { fetchPassages, passagesMatching, type StoredPassage } from "../../memory/memories/passages.ts";
import { type VectorIndex, vectorReaderOf } from "../../memory/vectors/reader.ts";
import { dot, type Neighbour } from "../../memory/vectors/similarity.ts";
import { noiseFloor } from "../../memory/vectors/space.ts";
import type { Space } from "../../memory/vectors/sql.ts";
import { isWorthEmbedding } from "../../memory/vectors/text.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { KeywordRequest } from "./by-keyword.ts";
import { boostOf, noFeatures } from "./features.ts";
import { byScore, type Hit } from "./hit.ts";
import { Preferences } from "./preferences.ts";
import { genreOf, withSessionTraits } from "./sessions.ts";
import { WEIGHTS } from "./weights.ts";

export const FUSION = {
  /** Candidates taken from each side. */
  depth: 50,
  /** Meaning's share of the score. Documents are asked about in their own words; talk, stored or given as the query, is looser. */
  documents: 0.25,
  messages: 0.5,
  /** For a message, beside its own closeness of 1. */
  previousMessage: 0.3,
  nextMessage: 0.2,
  conversation: 0.6,
  /** A passage below the keyword cut is taken to have this share of the last score above it. */
  belowCut: 0.9,
  /** A passage this near in meaning is no weak match, whatever its words. */
  sure: 0.52,
  /** Code and logs have no vector, and their words stand in for meaning at this rate. */
  unembedded: 0.6,
};
const LEADING = 10;
/** In a tiny store the mean says little, so the noise floor counts as this many passages. */
const PRIOR = 4;

export interface FusionRequest extends KeywordRequest {
  vector: Float32Array;
  space: Space;
  table: PassageTable;
  /** Undefined for a search by meaning alone. */
  keywordHits: Hit[] | undefined;
  /** False for passages that cannot meet the query's condition. */
  admits: ((num: number) => boolean) | undefined;
}

/** Scores passages by meaning, from 0 for a typical one of the store to 1 for the nearest. */
async function meaningScorer(
  index: VectorIndex,
  { vector, space, table }: FusionRequest,
  nearest: Neighbour[],
  nums: number[],
  talk: number,
): Promise<(num: number) => { similarity: number; meaning: number } | undefined> {
  const similarities = new Map(nearest.map(({ passage, similarity }) => [passage, similarity]));
  const isMessage = (num: number): boolean => table.speaker[num]! > 0;
  const around = nums.flatMap((num) => (isMessage(num) ? [num, table.previous[num]!, table.next[num]!] : num));
  for (const stored of await index.vectorsOf([...new Set(around)].filter((num) => num > 0 && !similarities.has(num)))) {
    similarities.set(stored.passage, dot(vector, stored.vector));
  }
  const sum = index.sample.reduce((total, stored) => total + dot(vector, stored.vector), 0);
  const typical = (sum + PRIOR * noiseFloor(vector, space)) / (index.sample.length + PRIOR);
  const range = Math.max(1e-6, (nearest[0]?.similarity ?? 1) - typical);
  // In talk nearly everything is somewhat related, so the scale is steeper there.
  const closeness = (num: number): number =>
    Math.min(1, Math.max(0, (similarities.get(num) ?? -1) - typical) / range) ** (1 + talk);
  const conversations = new Map(nearest.toReversed().map(({ passage }) => [table.group[passage], closeness(passage)]));
  const { previousMessage, nextMessage, conversation } = FUSION;
  return (num) => {
    const similarity = similarities.get(num);
    if (similarity === undefined) return undefined;
    if (!isMessage(num)) return { similarity, meaning: closeness(num) };
    const inContext =
      closeness(num) +
      previousMessage * closeness(table.previous[num]!) +
      nextMessage * closeness(table.next[num]!) +
      conversation * (conversations.get(table.group[num]) ?? 0);
    return { similarity, meaning: inContext / (1 + previousMessage + nextMessage + conversation) };
  };
}

/**
 * Adds up scores and not ranks, so that a clear win on one side is not lost to two middling places. `nearness` is that
 * of the nearest passage, from 0 for nonsense to 1 for the query itself.
 */
export async function fuse(context: Context, request: FusionRequest): Promise<{ hits: Hit[]; nearness: number }> {
  const { vector, space, table, query, filter, leanings, limit, admits, keywordHits = [] } = request;
  const index = await vectorReaderOf(context).current(space);
  const nearest = admits
    ? await index.nearestAmong(
        vector,
        (await passagesMatching(context.db, context.caller, filter)).filter(admits),
        limit,
      )
    : await index.nearestPassing(context, filter, vector, limit);
  const known = new Map(keywordHits.map((hit) => [hit.passage.num, hit]));
  const floor = noiseFloor(vector, space);
  const added = nearest.filter(
    ({ passage, similarity }) => similarity > floor && !known.has(passage) && passage < table.end,
  );
  const fetched = await fetchPassages(
    context.db,
    context.caller,
    filter,
    added.map(({ passage }) => passage),
  );
  const meetsCondition = (passage: StoredPassage): boolean =>
    !query.condition || holds(query.condition, sequenceOf(passage.text) + sequenceOf(labelsOf(passage)));
  const passages = [...keywordHits.map((hit) => hit.passage), ...fetched.filter(meetsCondition)];

  const leading = nearest
    .slice(0, LEADING)
    .map(({ passage }) => passage)
    .filter((num) => num < table.end);
  const talk = leading.filter((num) => table.speaker[num]! > 0).length / Math.max(1, leading.length);
  const scoreOf = await meaningScorer(
    index,
    request,
    nearest,
    passages.map(({ num }) => num),
    talk,
  );
  const preferences = new Preferences(table, query, leanings);
  const mostPreferred = Math.max(1, ...leading.map((num) => preferences.factor(num)));
  const spoken = query.talk ? 1 : talk;
  const share = request.keywordHits ? FUSION.documents + spoken * (FUSION.messages - FUSION.documents) : 1;
  const best = keywordHits[0]?.score ?? 1;
  const belowCut = keywordHits.length < limit ? 0 : FUSION.belowCut * keywordHits.at(-1)!.score;
  const hits = passages.map((passage): Hit => {
    const words = (known.get(passage.num)?.score ?? belowCut) / best;
    const scored = scoreOf(passage.num);
    const traits =
      genreOf(table, passage.num) === "session"
        ? boostOf(withSessionTraits(noFeatures(), table, passage.num), WEIGHTS.session)
        : 1;
    // A passage that has no vector yet stands on its words alone.
    const meaning = scored
      ? (scored.meaning * traits * preferences.factor(passage.num, passage.memory)) / mostPreferred
      : words * (isWorthEmbedding(passage) ? 1 : FUSION.unembedded);
    const parts = { keywords: (1 - share) * words, meaning: share * meaning };
    return {
      passage,
      score: parts.keywords + parts.meaning,
      parts: scored ? { ...parts, similarity: scored.similarity } : parts,
    };
  });
  return {
    hits: hits.sort(byScore),
    nearness: ((nearest[0]?.similarity ?? floor) - floor) / Math.max(1e-6, 1 - floor),
  };
}
