import { hashOf } from "../../base/text/analyser.ts";
import { isCommonWord } from "../../base/text/common-words.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Context } from "../../store/runtime/context.ts";
import { bookOf, type Lesson, lessonFrom, standingIn } from "./book.ts";
import { readFailure, wordsOf } from "./error.ts";
import type { Success } from "./lesson.ts";
import { candidatesFor, choose } from "./match.ts";

const LONGEST_QUERY = 4_000;
/** How much of a query must be an error's words, and how much of the error those must be. */
const OF_THE_QUERY = 0.6;
const OF_THE_ERROR = 0.3;

/** The lesson of the error that a query pastes or names. `steps` are the failed steps that the search found. */
export async function lessonOfQuery(context: Context, query: string, steps: MemoryHead[]): Promise<Lesson | undefined> {
  const asked = [...new Set(wordsOf(query.slice(0, LONGEST_QUERY)))].filter((word) => !isCommonWord(word));
  const pasted = readFailure("_", query.slice(0, LONGEST_QUERY));
  for (const project of new Set(steps.map((step) => step.project))) {
    const book = await bookOf(context, project, true);
    const lessons = standingIn(book);
    const shareOf = ({ failure, remedy }: Success): number => {
      const words = wordsOf(remedy.line ?? failure.line);
      if (remedy.rule === undefined && !words.some((word) => asked.includes(word))) return 0;
      const line = new Set(words.filter((word) => !isCommonWord(word)));
      const command = new Set(wordsOf(failure.command));
      const named = asked.filter((word) => line.has(word)).length;
      const known = asked.filter(
        (word) => line.has(word) || command.has(word) || failure.terms.includes(hashOf(word)),
      ).length;
      const isNamed =
        (remedy.rule !== undefined && asked.includes(remedy.rule.toLowerCase())) ||
        named >= Math.max(2, OF_THE_ERROR * line.size);
      return isNamed && known >= OF_THE_QUERY * asked.length ? named / line.size + known / asked.length : 0;
    };
    const [named] = lessons
      .map((learnt) => ({ learnt, share: Math.max(...learnt.successes.slice(0, 5).map(shareOf)) }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
    const found = (pasted && choose(candidatesFor(pasted, lessons, book.rarity))[0]) ?? named;
    if (found) return lessonFrom(book, found.learnt);
  }
  return undefined;
}
