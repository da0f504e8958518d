import * as z from "zod";
import { highlights } from "../../base/text/highlight.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { factsBeside } from "../../knowledge/facts/output.ts";
import { filterFields, filterOf, workFields } from "../../memory/memories/fields.ts";
import { finishRenewal } from "../../memory/memories/old-index.ts";
import { holdsAny } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { fitBudget } from "./excerpts.ts";
import { blameFilters, filtersIn } from "./filters.ts";
import { lessonResult } from "./lesson.ts";
import { Output, resultsOf } from "./output.ts";
import { renderSearch } from "./render.ts";
import { findPassages, MODES } from "./search.ts";
import { knowingWork } from "./work.ts";

const LONGEST_QUERY = 100_000;
const LONGEST_WORDING = 2_000;

const Input = z.strictObject({
  query: z.string().trim().min(1).max(LONGEST_QUERY).describe('A question, or keywords with "phrases", AND, OR, NOT'),
  also: z
    .array(z.string().max(LONGEST_WORDING))
    .max(4)
    .optional()
    .describe("Other wordings: synonyms, likely terms of the answer, another language"),
  ...filterFields,
  ...workFields,
  mode: z.enum(MODES).default("auto").describe("How to match"),
  limit: z.int().min(1).max(100).default(10).describe("Most results"),
  budget: z.int().min(1).max(20_000).default(1_500).describe("Tokens of text"),
  sonar: z.boolean().optional().describe("One-line digests, to skim"),
  recency: z.number().min(0).max(1).optional().describe("The share of the score that decays with age; 0 ignores time"),
  rerank: z
    .boolean()
    .optional()
    .describe("Rerank in any mode; otherwise done in auto and hybrid, if a reranker is set"),
  expand: z.boolean().optional().describe("Also look for an answer that the LLM imagines (query2doc)"),
  history: z.boolean().optional().describe("Also superseded memories"),
  copies: z.boolean().optional().describe("Each near-copy as a result of its own"),
  explain: z.boolean().optional().describe("Show each score's parts"),
  highlight: z.boolean().optional().describe("Give the ranges that match"),
});

async function run(input: z.output<typeof Input>, context: Context): Promise<Output> {
  // A person waits for an old index to be rebuilt. For an agent, its server does that in the background.
  if (!context.caller.roots && context.caller.agent === "user") await finishRenewal(context, context.progress);
  const filter = await filterOf(context, input);
  if (input.history) filter.states = ["active", "superseded"];
  const budget = input.sonar ? undefined : input.budget;
  const { query, hits, mode, period, confidence, degraded } = await findPassages(context, {
    ...input,
    filter,
    budget,
    folds: !input.copies,
  });
  const { facts, tokens } = await factsBeside(context, input.query, filter.project, input.budget / 5);
  const lesson = await lessonResult(context, input.query, filter, hits);
  const lessonTokens = lesson ? countTokens(lesson.text) : 0;
  const leads = lesson && 2 * lessonTokens <= input.budget - tokens;
  const [left, found] = leads
    ? [input.budget - tokens - lessonTokens, hits.slice(0, input.limit - 1)]
    : [input.budget - tokens, hits];
  const skimmed = input.sonar ? await (await import("./sonar.ts")).skim(context, found, left) : undefined;
  const excerpts = skimmed?.excerpts ?? fitBudget(found, query, left);
  const results = await resultsOf(context, excerpts, input.explain);
  const more = skimmed?.more ?? found.length - results.length;
  if (leads) results.unshift(lesson);
  for (const result of input.highlight ? results : []) result.highlights = highlights(result.text, query);
  const output: Output = { results, mode, more };
  if (facts.length > 0) output.facts = facts;
  if (period) output.period = { text: period.text, from: isoTime(period.from), to: isoTime(period.to) };
  if (degraded) output.degraded = degraded;
  output.weak = !leads && facts.length === 0 && (hits.length === 0 || confidence?.isWeak === true);
  if (output.weak && confidence?.unmatched.length) output.unmatched = confidence.unmatched;
  const filters = filtersIn(input, filter);
  if (filters) output.filters = filters;
  if (hits.length > 0) return output;
  const cause = filters && (await blameFilters(context, input, filter, filters));
  if (cause) output.cause = cause;
  if (!(await holdsAny(context, {}))) output.empty = true;
  return output;
}

export const search = defineOperation({
  summary: "Find passages by question or keywords",
  access: "read",
  input: Input,
  output: Output,
  tool: {
    description: "Search shared memory for dated, verbatim passages. Always give 2-4 `also`: it finds far more.",
    fields: [
      "query",
      "also",
      "project",
      "topic",
      "agent",
      "speaker",
      "chat",
      "tags",
      "since",
      "until",
      "mode",
      "limit",
      "budget",
      "sonar",
    ],
  },
  commands: [{ path: "search", args: ["query..."], example: 'why did we drop the cache --since "last month"' }],
  run: knowingWork(run),
  render: renderSearch,
  shown: ({ results, facts = [] }) => [...results, ...facts].map(({ id }) => id),
});
