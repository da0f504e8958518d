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
export interface Reply {
  results: { source: string | null; text: string }[];
  weak?: boolean;
}
export type Scorer = (question: Question, reply: Reply) => Figures;

/** Each figure is 0 to 1 for one question. docs/figures.md defines them. */
export function scorerFor({ conversations = [] }: Haystack): Scorer {
  const messages = new Map(
    conversations.flatMap(({ id, messages }) => messages.map((message) => [message.id, { ...message, holder: id }])),
  );
  return ({ relevant, answer }, { results, weak }) => {
    const isWeak = Number(weak === true || results.length === 0);
    if (relevant.length === 0) return { abstains: isWeak };
    const wanted = relevant.map((id) => messages.get(id)?.holder ?? id);
    const sources = [...new Set(results.map(({ source }) => parse(source ?? "").name))];
    const rank = sources.findIndex((source) => wanted.includes(source)) + 1 || Number.POSITIVE_INFINITY;
    const figures: Figures = {
      "hit@1": Number(rank === 1),
      "hit@5": Number(rank <= 5),
      "mrr@10": rank <= 10 ? 1 / rank : 0,
    };
    const shown = results
      .map(({ text }) => text)
      .join("\n")
      .slice(0, CONTEXT_CHARACTERS);
    if (answer) figures["answer@4k"] = Number(answer.some((phrase) => shown.includes(phrase)));
    if (weak !== undefined && (figures["answer@4k"] ?? rank === 1)) figures.doubts = isWeak;
    if (answer || !messages.has(relevant[0]!)) return figures;
    const context = ` ${words(shown).join(" ")} `;
    return {
      ...figures,
      "all@5": Number(wanted.every((source) => sources.slice(0, 5).includes(source))),
      "evidence@4k":
        relevant.filter((id) => hasArrived(messages.get(id)?.text ?? id, context)).length / relevant.length,
    };
  };
}

/** Each figure's mean over the questions that have it. */
export function percentages(rows: Figures[]): Figures {
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const names = [...new Set(rows.flatMap(Object.keys))];
  return Object.fromEntries(
    names.map((name) => [name, Math.round(mean(rows.flatMap((row) => row[name] ?? [])) * 1000) / 10]),
  );
}
