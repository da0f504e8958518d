import { say } from "../../base/locale/say.ts";
import { type Period, spansOf } from "../../base/text/periods.ts";
import type { Query } from "../../base/text/query.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import type { Providers } from "../../outside/providers/index.ts";
import type { Embedder } from "../../outside/providers/types.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type KeywordRequest, searchKeywords } from "./by-keyword.ts";
import { foldCopies, laterVersionsFirst } from "./copies.ts";
import type { Hit } from "./hit.ts";
import { OptionalStages } from "./optional-stages.ts";
import { parseQuestion } from "./question.ts";
import { answerForPeriodFirst, latestFirst, RECENCY_DEPTH, weighByAge } from "./recency.ts";
import { spreadSteps } from "./steps.ts";
import { strengthen } from "./strength.ts";
import type { Confidence } from "./weak.ts";

export const MODES = ["auto", "keyword", "vector", "hybrid"] as const;
export type Mode = (typeof MODES)[number];

const YEARS_BACK = 10;

export interface SearchRequest {
  query: string;
  also?: string[];
  filter: MemoryFilter;
  mode: Mode;
  limit: number;
  /** The tokens that can be shown. The hits may stop short of `limit` once they more than fill it. */
  budget?: number;
  /** The share of the score that decays with age. Unset: the newest leads only if the question asks how things are now. */
  recency?: number;
  /** Unset: in `auto` and `hybrid` mode, as the settings say. */
  rerank?: boolean;
  expand?: boolean;
  /** One hit stands for its near-copies. */
  folds?: boolean;
}

export interface Found {
  query: Query;
  hits: Hit[];
  mode: Exclude<Mode, "auto">;
  period: Period | undefined;
  /** Undefined in a search by meaning alone. */
  confidence?: Confidence;
  /** Why the search did less than it was asked to. */
  degraded: string | undefined;
}

let service: typeof import("../../outside/providers/service.ts") | undefined;

/** Their code is not loaded until the settings name one. */
async function modelsOf(context: Context): Promise<Partial<Providers>> {
  const { embeddings, rerank, llm } = context.config;
  if (embeddings.model || rerank.model || llm.model || llm.command)
    service ??= await import("../../outside/providers/service.ts");
  return service?.providersOf(context) ?? {};
}

async function firstStage(
  context: Context,
  embedder: Embedder | undefined,
  request: KeywordRequest,
  mode: Mode,
  imagined: string | undefined,
  stages: OptionalStages,
): Promise<Pick<Found, "hits" | "mode" | "confidence">> {
  if (mode !== "keyword" && (embedder || mode !== "auto")) {
    const found = await stages.attempt(embedder, "embeddings.model", "Only keywords were searched", async (model) => {
      const { searchMeaning } = await import("./by-meaning.ts");
      return searchMeaning(context, model, { ...request, withKeywords: mode !== "vector", imagined });
    });
    if (found?.waiting) stages.notes.push(say`Passages not embedded yet, which only keywords find: ${found.waiting}.`);
    if (found) return { ...found, mode: mode === "vector" ? "vector" : "hybrid" };
  }
  return { ...(await searchKeywords(context, request)), mode: "keyword" };
}

export async function findPassages(context: Context, asked: SearchRequest): Promise<Found> {
  const { config } = context;
  const { filter, limit, recency } = asked;
  const { embedder, reranker, llm } = await modelsOf(context);
  const question = parseQuestion(asked.query, asked.also ?? [], context.now(), config.time_zone);
  const { plain, also, period } = question;
  const timeless = recency === undefined ? question.timeless : undefined;
  const query = timeless ? question.query : plain;
  const usesModels = asked.mode === "auto" || asked.mode === "hybrid";
  const reranks = asked.rerank ?? (usesModels && reranker !== undefined);
  const request: KeywordRequest = {
    query,
    also,
    filter,
    leanings: {
      project: filter.project === undefined ? context.caller.place.project : undefined,
      periods: period ? spansOf(period, YEARS_BACK, config.time_zone) : [],
    },
    limit: Math.max(limit, recency ? RECENCY_DEPTH : 0, reranks ? config.rerank.candidates : 0),
    budget: recency || reranks ? undefined : asked.budget,
    versions: timeless && { of: timeless, before: period?.to ?? Number.POSITIVE_INFINITY },
  };

  const stages = new OptionalStages(context);
  const expansion = (asked.expand ?? (usesModels && config.llm.expand_queries)) && (await import("./expansion.ts"));
  const imagined = expansion
    ? await stages.attempt(llm, "llm", "The query was not expanded", (model) => expansion.imagineAnswer(model, plain))
    : undefined;
  let { hits, mode, confidence } = await firstStage(context, embedder, request, asked.mode, imagined, stages);
  if (expansion && imagined && mode !== "vector") hits = await expansion.withImagined(context, request, hits, imagined);
  hits = strengthen(hits);
  if (reranks) {
    const { rerank } = await import("./rerank.ts");
    hits =
      (await stages.attempt(reranker, "rerank.model", "Not reranked", (model) =>
        rerank(model, plain, hits, config.rerank),
      )) ?? hits;
  }
  if (recency) hits = weighByAge(hits, recency);
  else if (timeless && period) hits = answerForPeriodFirst(hits, timeless, request.leanings.periods);
  else if (timeless) hits = latestFirst(hits, timeless);
  else if (recency === undefined && !period) hits = laterVersionsFirst(hits);
  hits = (asked.folds ? spreadSteps(foldCopies(hits), plain) : hits).slice(0, limit);
  return { query, hits, mode, period, confidence, degraded: stages.notes.join(" ") || undefined };
}
