import { parseQuery, type Query } from "../../base/text/query.ts";
import type { Llm } from "../../outside/providers/types.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type KeywordRequest, searchKeywords } from "./by-keyword.ts";
import { forModel } from "./for-model.ts";
import { byScore, type Hit } from "./hit.ts";

const SYSTEM =
  `Write two sentences that could stand in someone's notes and answer the question, in the question's ` +
  "language. Invent plausible details. Reply with those sentences alone.";
const LONGEST_TEXT = 600;
const MOST_TOKENS = 400;
/** The invented words count for less than the asker's own. */
const WEIGHT = 0.3;

/** query2doc: an imagined answer is worded more like the real one than the question is. */
export async function imagineAnswer(llm: Llm, question: Query): Promise<string | undefined> {
  const { text } = await llm.complete({
    system: SYSTEM,
    prompt: await forModel(question, 2 * LONGEST_TEXT),
    maxTokens: MOST_TOKENS,
    retries: 0,
  });
  return text.slice(0, LONGEST_TEXT) || undefined;
}

/** Adds the passages that share words with the imagined answer. The question's quotes and operators still bind. */
export async function withImagined(
  context: Context,
  request: KeywordRequest,
  hits: Hit[],
  imagined: string,
): Promise<Hit[]> {
  const query = { ...parseQuery(imagined.toLowerCase().replaceAll('"', " ")), condition: request.query.condition };
  const more = (await searchKeywords(context, { ...request, query, also: [] })).hits.slice(0, request.limit);
  const scale = (WEIGHT * (hits[0]?.score ?? 1)) / (more[0]?.score ?? 1);
  const merged = new Map(hits.map((hit) => [hit.passage.num, hit]));
  for (const { passage, score } of more) {
    const own = merged.get(passage.num);
    const expansion = score * scale;
    merged.set(passage.num, {
      ...own,
      passage,
      score: (own?.score ?? 0) + expansion,
      parts: { ...own?.parts, expansion },
    });
  }
  return [...merged.values()].sort(byScore);
}
