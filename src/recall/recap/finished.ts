import { parseQuery } from "../../base/text/query.ts";
import { sentencesOf } from "./sentences.ts";
import { isOpen, type Transcript, todosOf } from "./transcript.ts";

/** Of an item's words. Its numbers must all be there, since "migration 3" is not "migration 4". */
const LEAST_SHARED = 0.75;
const MESSAGES_READ = 40;

const DONE =
  /\b(?:done|finished|completed?|added|fixed|implemented|wr[oi]t+en?|updated|removed|merged|created|migrated|now pass(?:es)?)\b|完成|已|好了|完了|しました|済み|완료|했습니다/i;
const NOT_DONE =
  /\b(?:not|never|still|yet|remains?|remaining|left|todo|once|when|until|if|should|needs?|failed)\b|n['’]t|[?？未没沒]|[还還][需要]|无法|無法|ません|まだ|아직|않/i;

/** What a conversation says is finished: its closed to-dos, its commits and its statements that something is done. */
export function finishedIn({ messages }: Transcript, after: number): string[] {
  const later = messages.filter(({ time }) => time > after);
  const closed = later.flatMap(({ work }) => work?.todos ?? []);
  const open = new Set(todosOf(messages).flatMap((todo) => (isOpen(todo) ? todo.text : [])));
  const stated = later
    .slice(-MESSAGES_READ)
    .filter(({ speaker }) => speaker === "assistant")
    .flatMap(({ id, text }) => sentencesOf(text, id))
    .filter(({ role, text }) => role === "statement" && DONE.test(text) && !NOT_DONE.test(text));
  return [
    ...[...closed, ...(later.length > 0 ? todosOf(messages) : [])].flatMap((todo) =>
      isOpen(todo) || open.has(todo.text) ? [] : (todo.text ?? []),
    ),
    ...later.flatMap(({ work }) => work?.commits ?? []).map(({ subject }) => subject),
    ...stated.map(({ text }) => text),
  ];
}

/** How a thing was to be done is told again in another tense, or in other words. */
const ACTION =
  /^(?:(?:would you like|do you want|want) me to |(?:shall|should) I )?(?:add|write|create|implement|fix|update|make|finish|run)\s+/i;

function wordsOf(text: string): Set<number> {
  const { terms } = parseQuery(text.toLowerCase().replaceAll('"', " "));
  return new Set(terms.flatMap(({ term, isContent, kind }) => (isContent && kind !== "character" ? term : [])));
}

/** A test of whether an item is one of these. */
export function isAmong(finished: string[]): (item: string) => boolean {
  const known = [...new Set(finished)].map((text) => ({ text, words: wordsOf(text), numbers: text.match(/\d+/g) }));
  return (item) => {
    const subject = wordsOf(item.replace(ACTION, ""));
    const wanted = [...(subject.size > 1 ? subject : wordsOf(item))];
    const numbers = item.match(/\d+/g) ?? [];
    return known.some(
      (one) =>
        one.text === item ||
        (wanted.length > 1 &&
          wanted.filter((word) => one.words.has(word)).length >= LEAST_SHARED * wanted.length &&
          numbers.every((number) => one.numbers?.includes(number))),
    );
  };
}
