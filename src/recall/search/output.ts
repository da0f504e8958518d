import * as z from "zod";
import { CODE_BLOCK } from "../../base/text/passages.ts";
import { rounded } from "../../base/text/rounding.ts";
import { FactOutput } from "../../knowledge/facts/output.ts";
import { OvertakenOutput } from "../../knowledge/library/output.ts";
import { conversationTitles } from "../../memory/memories/conversations.ts";
import { rivalCorrections } from "../../memory/memories/corrections.ts";
import { Attribution, attributionOf } from "../../memory/memories/fields.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { RecapOutput } from "../recap/output.ts";
import type { Excerpt } from "./excerpts.ts";
import { partsOf } from "./features.ts";
import { linesOf } from "./lines.ts";
import { MODES } from "./search.ts";
import { WEIGHTS } from "./weights.ts";

export const Result = Attribution.extend({
  text: z.string().describe("A verbatim slice of the memory"),
  offset: z.int().describe("Where it starts in the memory, for `get`"),
  score: z.number().describe("Higher is better, within one search"),
  cut: z.literal(true).optional().describe("Shortened to fit the budget"),
  heading: z.string().optional().describe("The heading above the passage"),
  page: z.int().optional().describe("Its page in the document"),
  line: z.int().optional().describe("Where it starts in a mined text file, from 1"),
  copies: z.int().optional().describe("How many near-copies it stands for, besides itself"),
  last_time: z.string().optional().describe("With `copies`: when the latest of them all was said or run"),
  chat: z.string().optional().describe("Its conversation's title"),
  taken_back: z
    .object({ id: z.string().describe("The message that says so"), text: z.string().describe("Its first words") })
    .optional()
    .describe("Later in its conversation, someone said that the work was reverted"),
  overtaken: OvertakenOutput.optional(),
  reversed: z.array(z.string()).optional().describe("What it says that has since been reversed, reworded or dropped"),
  other_branch: z.string().optional().describe("Its branch, if that is not the one you are on"),
  highlights: z
    .array(z.tuple([z.int(), z.int()]))
    .optional()
    .describe("Where each match starts and ends in the text"),
  explain: z.record(z.string(), z.number()).optional().describe("What each feature added to the score"),
});
export type Result = z.output<typeof Result>;

export const Output = z.object({
  results: z.array(Result).describe("The passages, best first"),
  facts: z.array(FactOutput).optional().describe("What holds now of the entities that the query names"),
  recaps: z.array(RecapOutput).optional().describe("For a question about what was done, newest first"),
  mode: z.enum(MODES).describe("How they were found"),
  more: z.int().describe("At least this many results were left out for the budget"),
  period: z
    .object({
      text: z.string().describe("The query's words that name it"),
      from: z.string().describe("Its start"),
      to: z.string().describe("Its end"),
    })
    .optional()
    .describe("The period that the query names, which is preferred"),
  weak: z.boolean().optional().describe("Nothing stored is likely to answer. The nearest results still follow"),
  unmatched: z.array(z.string()).optional().describe("With `weak`: the query's words that no result holds"),
  filters: z.record(z.string(), z.string()).optional().describe("The filters in force"),
  cause: z.string().optional().describe("The filter that nothing stored passes"),
  degraded: z.string().optional().describe("What a missing or failing model left undone"),
  empty: z.literal(true).optional().describe("Nothing is stored yet"),
});
export type Output = z.output<typeof Output>;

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
  if (heading && heading !== CODE_BLOCK) result.heading = heading;
  if (page) result.page = page;
  if (chat) result.chat = chat;
  if (hit.copies) Object.assign(result, { copies: hit.copies, last_time: isoTime(hit.latest!) });
  if (explain) {
    const parts = { ...(hit.match && partsOf(hit.match.features, WEIGHTS[hit.match.genre])), ...hit.parts };
    result.explain = Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, rounded(value)]));
  }
  return result;
}

export async function resultsOf(
  { db, caller }: Context,
  excerpts: Excerpt[],
  explain: boolean | undefined,
): Promise<Result[]> {
  const memories = excerpts.map(({ hit }) => hit.passage.memory);
  const titles = await conversationTitles(
    db,
    memories.flatMap(({ conversation }) => conversation ?? []),
  );
  const rivals = await rivalCorrections(db, caller, memories);
  const lines = await linesOf(db, excerpts);
  return excerpts.map((excerpt) => {
    const result = resultOf(excerpt, titles, rivals, explain);
    if (lines.has(excerpt)) result.line = lines.get(excerpt);
    return result;
  });
}
