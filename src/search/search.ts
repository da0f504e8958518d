import type { MemoryFilter } from "../model/memory.ts";
import type { Context } from "../runtime/context.ts";
import { findPeriod, type Period, spansOf } from "../text/periods.ts";
import { parseQuery, type Query } from "../text/query.ts";
import type { Hit } from "./hit.ts";
import { searchKeywords } from "./keyword.ts";

export const MODES = ["auto", "keyword", "vector", "hybrid"] as const;
export type Mode = (typeof MODES)[number];

const YEARS_BACK = 10;

export interface SearchRequest {
  query: string;
  filter: MemoryFilter;
  mode: Mode;
  limit: number;
}

export interface Found {
  query: Query;
  hits: Hit[];
  mode: Exclude<Mode, "auto">;
  period: Period | undefined;
  /** Why the search did less than it was asked to. */
  degraded: string | undefined;
}

export async function findPassages(
  context: Context,
  { query: text, filter, mode, limit }: SearchRequest,
): Promise<Found> {
  const query = parseQuery(text);
  const period = findPeriod(text, context.now(), context.config.time_zone);
  const leanings = {
    project: filter.project === undefined ? context.caller.place.project : undefined,
    periods: period ? spansOf(period, YEARS_BACK, context.config.time_zone) : [],
  };
  const hits = await searchKeywords(context, { query, filter, leanings, limit });
  const degraded =
    mode === "vector" || mode === "hybrid" ? "No embedding model is set, so keywords answered." : undefined;
  return { query, hits, mode: "keyword", period, degraded };
}
