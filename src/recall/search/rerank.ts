import type { Query } from "../../base/text/query.ts";
import { embeddedText } from "../../memory/vectors/text.ts";
import type { Reranker } from "../../outside/providers/types.ts";
import type { ProviderSettings } from "../../store/settings/sections/providers.ts";
import { forModel } from "./for-model.ts";
import type { Hit } from "./hit.ts";
import { inOrder } from "./recency.ts";

const LONGEST_QUERY = 2_000;

function zeroToOne(scores: number[]): number[] {
  const lowest = Math.min(...scores);
  const range = Math.max(...scores) - lowest;
  return scores.map((score) => (range > 0 ? (score - lowest) / range : 0));
}

/** Blends a reranker's opinion with the first stage, which alone knows a message's neighbours, speaker and date. */
export async function rerank(
  reranker: Reranker,
  query: Query,
  hits: Hit[],
  { candidates, weight }: ProviderSettings["rerank"],
): Promise<Hit[]> {
  const head = hits.slice(0, candidates);
  if (head.length < 2) return hits;
  const first = zeroToOne(head.map((hit) => hit.score));
  const second = zeroToOne(
    await reranker.score(
      await forModel(query, LONGEST_QUERY),
      head.map((hit) => embeddedText(hit.passage)),
    ),
  );
  const blended = head.map((hit, rank) => ({ hit, score: (1 - weight) * first[rank]! + weight * second[rank]! }));
  const order = blended.sort((a, b) => b.score - a.score).map(({ hit }) => hit);
  return [...inOrder(head, order, "rerank_boost"), ...hits.slice(candidates)];
}
