import { plain } from "../../base/text/cues.ts";
import { shorten } from "../../base/text/shorten.ts";
import { finishedIn, isAmong } from "./finished.ts";
import { UNCOMMITTED } from "./loose-ends.ts";
import { nextOf, turnsOf } from "./outline.ts";
import { isOpen, lastOf, type Transcript, todosOf } from "./transcript.ts";

const MOST_NEXT = 20;
const ITEM_TOKENS = 60;

/** How many later conversations may finish an item. Wake-up looks back no further. */
export const WITNESSES = 6;

/** The open to-dos, then what the last reply leaves to do. */
export function leftToDo({ messages }: Transcript): string[] {
  const todos = todosOf(messages).flatMap((todo) => (isOpen(todo) ? todo.text! : []));
  return [...new Set([...todos, ...nextOf(turnsOf(messages))])]
    .slice(0, MOST_NEXT)
    .map((item) => shorten(item, ITEM_TOKENS));
}

/** Those of a conversation's items that no later one has finished. */
export function stillOpen(items: string[], transcript: Transcript, witnesses: Transcript[]): string[] {
  if (items.length === 0) return items;
  const isFinished = isAmong(witnesses.flatMap((other) => finishedIn(other, lastOf(transcript))));
  const later = witnesses.flatMap(({ messages }) => messages.filter(({ time }) => time > lastOf(transcript)));
  const wasCommitted = later.some(({ work }) => work?.commits?.length);
  return items.filter((item) => !isFinished(item) && !(wasCommitted && UNCOMMITTED.test(plain(item))));
}
