import { termsOf } from "../../base/text/analyser.ts";
import { isCommonWord } from "../../base/text/common-words.ts";
import { fold } from "../../base/text/fold.ts";
import { parseQuery } from "../../base/text/query.ts";
import { ANY_STATE, type Memory } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { messagesBeside } from "../../memory/memories/timeline.ts";
import type { Context } from "../../store/runtime/context.ts";

const MOST_MESSAGES = 100;
const NEIGHBOURS = 20;
const COMPARED_LENGTH = 2_000;
const TERMS_OF_AN_ECHO = 3;

function rareWords(text: string): string[] {
  return (fold(text).match(/[a-z\d]{4,}/g) ?? []).filter((word) => !isCommonWord(word));
}

/** What follows the message and repeats something that it was the first to say: a rare word, or several others. */
async function echoesOfOne({ db, caller }: Context, message: Memory): Promise<string[]> {
  const beside = (side: "before" | "after"): Promise<Memory[]> => messagesBeside(db, caller, message, side, NEIGHBOURS);
  const before = (await beside("before")).map(({ text }) => text).join("\n");
  const [knownWords, knownTerms] = [new Set(rareWords(before)), new Set(termsOf(before))];
  const words = new Set(rareWords(message.text).filter((word) => !knownWords.has(word)));
  const terms = parseQuery(message.text.slice(0, COMPARED_LENGTH).toWellFormed()).terms.filter(
    ({ term, kind, isContent }) => isContent && kind !== "character" && !knownTerms.has(term),
  );
  const repeats = ({ text }: Memory): boolean => {
    const own = new Set(termsOf(text));
    const shared = terms.filter(({ term }) => own.has(term)).length;
    return (
      (shared > 0 && shared >= Math.min(TERMS_OF_AN_ECHO, terms.length)) ||
      rareWords(text).some((word) => words.has(word))
    );
  };
  return (await beside("after")).filter(repeats).map(({ id }) => id);
}

/** The later turns of their conversations that seem to repeat these messages. They are the user's to judge. */
export async function echoesOf(context: Context, ids: string[]): Promise<string[]> {
  const filter = { ids, kinds: ["message" as const], states: ANY_STATE };
  const echoes = new Set<string>();
  for (const message of await listMemories(context.db, context.caller, filter, { limit: MOST_MESSAGES }))
    for (const id of message.conversation ? await echoesOfOne(context, message) : []) echoes.add(id);
  return [...echoes];
}
