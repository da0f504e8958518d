import { asksForCurrent, findPeriod, type Period, withoutPeriod } from "../../base/text/periods.ts";
import { parseQuery, type Query } from "../../base/text/query.ts";
import { aboutNow } from "./recency.ts";

/** All that is read from the words of a search. No later stage parses them again. */
export interface Question {
  /** As it was asked. */
  plain: Query;
  /** What is searched for. */
  query: Query;
  /** Other wordings. They add candidates and evidence, but no quotes, operators or dates. */
  also: Query[];
  period: Period | undefined;
  /** The question is about a time, now or in `period`, and this is the rest of it. */
  timeless: Query | undefined;
}

export function parseQuestion(text: string, wordings: string[], now: number, timeZone: string): Question {
  const plain = parseQuery(text);
  const latest = plain.talk ? parseQuery(plain.talk.latest) : plain;
  const period = findPeriod(latest.text, now, timeZone);
  const others = new Set(wordings.map((wording) => wording.trim()).filter((wording) => wording && wording !== text));
  const question = { plain, query: plain, also: [...others].map(parseQuery), period, timeless: undefined };
  // In a pasted text, "now" and "today" are not the asker's question.
  if (latest.isLong) return question;
  if (period) return { ...question, timeless: parseQuery(withoutPeriod(latest.text, period)) };
  if (!asksForCurrent(latest.text)) return question;
  const query = aboutNow(plain);
  return { ...question, query, timeless: plain.talk ? aboutNow(latest) : query };
}
