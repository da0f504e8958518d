import { parse } from "node:path";
import type { Haystack, Question } from "./suites.ts";

const CONTEXT_CHARACTERS = 4_000;
const RUN = 5;

function words(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** A message has reached the reader when half of its runs of five words have. */
function hasArrived(message: string, context: string): boolean {
  const all = words(message);
  const count = Math.max(1, all.length - RUN + 1);
  let found = 0;
  for (let at = 0; at < count; at++) if (context.includes(` ${all.slice(at, at + RUN).join(" ")} `)) found += 1;
  return found >= count / 2;
}

export type Figures = Record<string, number>;
export type Scorer = (question: Question, results: { source: string | null; text: string }[]) => Figures;

/** Each figure is 0 to 1 for one question. docs/figures.md defines them. */
export function scorerFor({ conversations = [] }: Haystack): Scorer {
  const messages = new Map(
    conversations.flatMap(({ id, messages }) => messages.map((message) => [message.id, { ...message, holder: id }])),
  );
  return ({ relevant }, results) => {
    const wanted = relevant.map((id) => messages.get(id)?.holder ?? id);
    const sources = [...new Set(results.map(({ source }) => parse(source ?? "").name))];
    const rank = sources.findIndex((source) => wanted.includes(source)) + 1 || Number.POSITIVE_INFINITY;
    const figures = { "hit@1": Number(rank === 1), "hit@5": Number(rank <= 5), "mrr@10": rank <= 10 ? 1 / rank : 0 };
    if (messages.size === 0) return figures;
    const context = ` ${words(
      results
        .map(({ text }) => text)
        .join("\n")
        .slice(0, CONTEXT_CHARACTERS),
    ).join(" ")} `;
    return {
      ...figures,
      "all@5": Number(wanted.every((source) => sources.slice(0, 5).includes(source))),
      "evidence@4k":
        relevant.filter((id) => hasArrived(messages.get(id)?.text ?? id, context)).length / relevant.length,
    };
  };
}

export function percentages(rows: Figures[]): Figures {
  const mean = (name: string): number => rows.reduce((sum, row) => sum + row[name]!, 0) / rows.length;
  return Object.fromEntries(Object.keys(rows[0] ?? {}).map((name) => [name, Math.round(mean(name) * 1000) / 10]));
}
