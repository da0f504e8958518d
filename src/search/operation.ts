import * as z from "zod";
import { FactOutput, factsBeside, renderFact } from "../facts/output.ts";
import { conversationTitles } from "../memories/conversations.ts";
import { Attribution, attributionOf, filterFields, filterOf, headline } from "../memories/fields.ts";
import { listHeads, rivalCorrections } from "../memories/sql.ts";
import type { Context } from "../runtime/context.ts";
import { defineOperation, type View } from "../runtime/operation.ts";
import { isoTime } from "../runtime/when.ts";
import { highlights } from "../text/highlight.ts";
import { quote } from "../text/inert.ts";
import { parseQuery, type Query } from "../text/query.ts";
import { rounded } from "../text/rounding.ts";
import { dayOf } from "../text/time.ts";
import { type Excerpt, fitBudget } from "./excerpts.ts";
import { findPassages, MODES } from "./search.ts";
import { skim } from "./sonar.ts";

const LONGEST_QUERY = 100_000;

const Input = z.strictObject({
  query: z.string().trim().min(1).max(LONGEST_QUERY).describe('A question, or keywords with "phrases", AND, OR, NOT'),
  ...filterFields,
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
  explain: z.boolean().optional().describe("Show each score's parts"),
  highlight: z.boolean().optional().describe("Give the ranges that match"),
});

const Result = Attribution.extend({
  text: z.string().describe("A verbatim slice of the memory"),
  offset: z.int().describe("Where it starts in the memory, for `get`"),
  score: z.number(),
  cut: z.literal(true).optional().describe("Shortened to fit the budget"),
  heading: z.string().optional(),
  page: z.int().optional(),
  chat: z.string().optional(),
  highlights: z.array(z.tuple([z.int(), z.int()])).optional(),
  explain: z.record(z.string(), z.number()).optional(),
});
type Result = z.output<typeof Result>;

const Output = z.object({
  results: z.array(Result),
  facts: z.array(FactOutput).optional().describe("What holds now of the entities that the query names"),
  mode: z.enum(MODES),
  more: z.int().describe("At least this many results were left out for the budget"),
  period: z
    .object({ text: z.string(), from: z.string(), to: z.string() })
    .optional()
    .describe("The period that the query names, which is preferred"),
  degraded: z.string().optional(),
  empty: z.literal(true).optional().describe("Nothing is stored yet"),
});

function resultOf(
  { hit, text, start, isCut }: Excerpt,
  titles: Map<string, string | null>,
  rivals: Map<string, string>,
  explain: boolean | undefined,
): Result {
  const { memory, heading, page } = hit.passage;
  const result: Result = Object.assign(attributionOf(memory, rivals), {
    text,
    offset: start,
    score: rounded(hit.score),
  });
  const chat = titles.get(memory.conversation ?? "");
  if (isCut) result.cut = true;
  if (heading) result.heading = heading;
  if (page) result.page = page;
  if (chat) result.chat = chat;
  if (explain)
    result.explain = Object.fromEntries(Object.entries(hit.parts).map(([name, value]) => [name, rounded(value)]));
  return result;
}

async function run(input: z.output<typeof Input>, context: Context): Promise<z.output<typeof Output>> {
  const filter = await filterOf(context, input);
  if (input.history) filter.states = ["active", "superseded"];
  const budget = input.sonar ? undefined : input.budget;
  const { query, hits, mode, period, degraded } = await findPassages(context, { ...input, filter, budget });
  const { facts, tokens } = await factsBeside(context, input.query, filter.project, input.budget / 5);
  const skimmed = input.sonar ? await skim(context, hits, input.budget - tokens) : undefined;
  const excerpts = skimmed?.excerpts ?? fitBudget(hits, query, input.budget - tokens);
  const titles = await conversationTitles(
    context.db,
    excerpts.flatMap(({ hit }) => hit.passage.memory.conversation ?? []),
  );
  const rivals = await rivalCorrections(
    context.db,
    context.caller,
    excerpts.map(({ hit }) => hit.passage.memory),
  );
  const results = excerpts.map((excerpt) => resultOf(excerpt, titles, rivals, input.explain));
  for (const result of input.highlight ? results : []) result.highlights = highlights(result.text, query);
  const output: z.output<typeof Output> = { results, mode, more: skimmed?.more ?? hits.length - results.length };
  if (facts.length > 0) output.facts = facts;
  if (period) output.period = { text: period.text, from: isoTime(period.from), to: isoTime(period.to) };
  if (degraded) output.degraded = degraded;
  if (hits.length === 0 && (await listHeads(context.db, context.caller, {}, { limit: 1 })).length === 0)
    output.empty = true;
  return output;
}

function emphasised(text: string, query: Query | undefined, view: View): string {
  let marked = text;
  for (const [start, end] of query ? highlights(text, query).reverse() : []) {
    marked = marked.slice(0, start) + view.emphasise(marked.slice(start, end)) + marked.slice(end);
  }
  return marked;
}

function renderResult(result: Result, query: Query | undefined, view: View): string {
  const { text, heading, chat, page, offset, explain, score } = result;
  const lines = [
    headline(
      result,
      view,
      chat,
      heading && !text.includes(heading) && heading,
      page !== undefined && `p. ${page}`,
      offset > 0 && `offset ${offset}`,
    ),
    quote(emphasised(text, query, view) + (result.cut ? " …" : "")),
  ];
  const parts = Object.entries(explain ?? {}).filter(([name, value]) => value !== (name.endsWith("_boost") ? 1 : 0));
  if (explain) lines.push(`score ${score}: ${parts.map(([name, value]) => `${name} ${value}`).join(", ")}`);
  return lines.join("\n");
}

export const search = defineOperation({
  summary: "Find passages by question or keywords",
  access: "read",
  input: Input,
  output: Output,
  tool: {
    description: "Search shared memory in any language. Returns dated, verbatim passages, best first.",
    fields: [
      "query",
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
  commands: [{ path: "search", args: ["query..."] }],
  run,
  render({ results, facts, more, period, degraded, empty }, view, input) {
    const query = view.isShell ? parseQuery(input().query) : undefined;
    const day = (time: string, shift = 0): string => dayOf(Date.parse(time) + shift, view.timeZone);
    return [
      degraded,
      period && `Preferring ${period.text}: ${day(period.from)} to ${day(period.to, -1)}.`,
      facts && `Current facts:\n${facts.map((fact) => renderFact(fact, view)).join("\n")}`,
      ...results.map((result) => renderResult(result, query, view)),
      more > 0 && `${more} or more left out; raise budget to see them.`,
      results.length === 0 && (empty && !facts ? "The store is empty. Add to it with remember or mine." : "No match."),
    ]
      .filter(Boolean)
      .join(view.isShell ? "\n\n" : "\n");
  },
  shown: ({ results, facts = [] }) => [...results, ...facts].map(({ id }) => id),
});
