import { readFileSync, statSync } from "node:fs";
import { parseTime } from "../src/base/text/time.ts";
import { openFile } from "../src/outside/sources/file.ts";
import { jsonItems } from "../src/outside/sources/json-items.ts";
import type { Haystack } from "./suites.ts";

/** A haystack with the moment at which its questions are asked. */
export type Case = Haystack & { now?: number };

interface LongMemEvalItem {
  question_id: string;
  question_type: string;
  question: string;
  question_date: string;
  haystack_session_ids: string[];
  haystack_dates: string[];
  haystack_sessions: { role: string; content: string }[][];
  answer_session_ids: string[];
}

interface ConvoMemMessage {
  speaker: string;
  text: string;
}

interface ConvoMemItem {
  question: string;
  category?: string;
  message_evidences?: ConvoMemMessage[];
  conversations: { messages: ConvoMemMessage[] }[];
}

const DAY_MS = 86_400_000;
const FIRST_DAY = Date.UTC(2024, 0, 1);

/** One store a question. Its evidence is whole sessions; questions that have no answer (`_abs`) are left out. */
export async function* readLongMemEval(path: string): AsyncGenerator<Case> {
  const options = { maxBytes: Number.POSITIVE_INFINITY, timeZone: "UTC" };
  const file = openFile(path, statSync(path).size, options);
  for await (const { json } of jsonItems(file, options, (place) => place === "")) {
    const item: LongMemEvalItem = JSON.parse(json);
    if (item.question_id.endsWith("_abs")) continue;
    // Numbered, because an id may occur twice, and tells whether the session holds the answer.
    const conversations = item.haystack_sessions.map((turns, at) => ({
      id: `s${at}`,
      time: new Date(parseTime(item.haystack_dates[at]!, "UTC")!).toISOString(),
      messages: turns.map(({ role, content }, turn) => ({ id: `s${at}-${turn}`, speaker: role, text: content })),
    }));
    const relevant = item.answer_session_ids.map((id) => `s${item.haystack_session_ids.indexOf(id)}`);
    yield {
      conversations,
      queries: [{ text: item.question, relevant, kind: item.question_type }],
      now: parseTime(item.question_date, "UTC"),
    };
  }
}

/** One store a file, holding the conversations of all its questions, a day apart. Its evidence is single messages. */
export async function* readConvoMem(path: string): AsyncGenerator<Case> {
  const items: ConvoMemItem[] = JSON.parse(readFileSync(path, "utf8")).evidence_items;
  const conversations: NonNullable<Haystack["conversations"]> = [];
  const queries = items.map((item) => {
    const own = item.conversations.flatMap(({ messages }) => {
      const id = `c${conversations.length}`;
      const numbered = messages.map((message, turn) => ({ ...message, id: `${id}-${turn}` }));
      conversations.push({
        id,
        time: new Date(FIRST_DAY + conversations.length * DAY_MS).toISOString(),
        messages: numbered,
      });
      return numbered;
    });
    const holding = ({ text }: ConvoMemMessage): string[] | string =>
      own.find((message) => message.text.toLowerCase().includes(text.trim().toLowerCase()))?.id ?? [];
    return { text: item.question, relevant: (item.message_evidences ?? []).flatMap(holding), kind: item.category };
  });
  yield { conversations, queries: queries.filter(({ relevant }) => relevant.length > 0) };
}
