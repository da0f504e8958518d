import { highlights } from "../../base/text/highlight.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { parseQuery, type Query } from "../../base/text/query.ts";
import { dayOf } from "../../base/text/time.ts";
import { renderFact } from "../../knowledge/facts/output.ts";
import { describeOvertaken } from "../../knowledge/library/overtaken.ts";
import { headline } from "../../memory/memories/fields.ts";
import type { View } from "../../store/runtime/operation.ts";
import { renderRecap } from "../recap/text.ts";
import { describeFilters } from "./filters.ts";
import type { Output, Result } from "./output.ts";

function emphasised(text: string, query: Query | undefined, view: View): string {
  let marked = text;
  for (const [start, end] of query ? highlights(text, query).reverse() : []) {
    marked = marked.slice(0, start) + view.emphasise!(marked.slice(start, end)) + marked.slice(end);
  }
  return marked;
}

function repeatsOf({ kind, copies, last_time }: Result, { timeZone }: View): string | undefined {
  if (copies === undefined) return undefined;
  return kind === "step"
    ? `run ${copies + 1} times, last on ${dayOf(Date.parse(last_time!), timeZone)}`
    : `and ${copies} more like it`;
}

function renderResult(result: Result, query: Query | undefined, view: View): string {
  const { text, heading, chat, page, offset, line, explain, score } = result;
  const lines = [
    headline(
      line ? { ...result, source: `${result.source}:${line}` } : result,
      view,
      chat,
      result.other_branch && `on another branch, ${result.other_branch}`,
      heading && !text.includes(heading) && heading,
      page !== undefined && `p. ${page}`,
      offset > 0 && `offset ${offset}`,
      repeatsOf(result, view),
    ),
    quote(emphasised(text, query, view) + (result.cut ? " …" : "")),
    ...(result.reversed ? ["No longer current:", ...result.reversed.map((words) => quote(words))] : []),
    ...(result.overtaken ? [oneLine(`Overtaken by the code: ${describeOvertaken(result.overtaken)}.`)] : []),
    ...(result.taken_back ? [`Taken back later, in [${result.taken_back.id}]:`, quote(result.taken_back.text)] : []),
  ];
  const parts = Object.entries(explain ?? {}).filter(([name, value]) => value !== (name.endsWith("_boost") ? 1 : 0));
  if (explain) lines.push(`score ${score}: ${parts.map(([name, value]) => `${name} ${value}`).join(", ")}`);
  return lines.join("\n");
}

function doubtOf({ results, facts, weak, unmatched, empty, cause }: Output): string | undefined {
  if (empty && !facts)
    return "The store is empty, as far as it can be seen from here. Add to it with remember or mine.";
  if (cause) return oneLine(`No match. ${cause}`);
  if (results.length === 0) return "No match.";
  if (!weak) return undefined;
  const words = unmatched ? ` Nothing matched: ${unmatched.join(", ")}.` : "";
  return oneLine(`Weak match: the answer is probably not stored.${words} The nearest passages follow.`);
}

export function renderSearch(output: Output, view: View, input: () => { query: string }): string {
  const { results, facts, more, period, degraded, filters } = output;
  const recaps = output.recaps?.map((recap) => renderRecap(recap, view)) ?? [];
  const query = view.emphasise ? parseQuery(input().query) : undefined;
  const day = (time: string, shift = 0): string => dayOf(Date.parse(time) + shift, view.timeZone);
  return [
    degraded,
    filters && oneLine(`Only ${describeFilters(filters)}.`),
    period && `Preferring ${period.text}: ${day(period.from)} to ${day(period.to, -1)}.`,
    ...recaps,
    facts && `Current facts:\n${facts.map((fact) => renderFact(fact, view)).join("\n")}`,
    recaps.length === 0 && doubtOf(output),
    ...results.map((result) => renderResult(result, query, view)),
    more > 0 && `${more} or more left out; raise budget to see them.`,
  ]
    .filter(Boolean)
    .join(view.isShell ? "\n\n" : "\n");
}
