import { HaimaError } from "../model/errors.ts";
import type { ConversationRecord, MessageRecord, SourceRecord } from "../model/records.ts";

/** A conversation longer than this comes as several records, so that memory stays bounded. */
const RECORD_CHARACTERS = 4_000_000;

type Heading = Pick<ConversationRecord, "key" | "title" | "directory">;

/** Counts what a reader leaves out, by reason. */
export class Skips {
  readonly #counts = new Map<string, number>();

  /** Returns undefined, so that a parser can count and give up in one statement. */
  add(reason: string, count = 1): undefined {
    this.#counts.set(reason, (this.#counts.get(reason) ?? 0) + count);
  }

  *flush(): Iterable<SourceRecord> {
    for (const [reason, count] of this.#counts) yield { kind: "skipped", reason, count };
    this.#counts.clear();
  }
}

/** Gathers one conversation's messages into records. */
export class Gatherer {
  readonly heading: Heading;
  total = 0;
  #messages: MessageRecord[] = [];
  #characters = 0;

  constructor(heading: Heading = {}) {
    this.heading = heading;
  }

  get full(): boolean {
    return this.#characters > RECORD_CHARACTERS;
  }

  add(message: MessageRecord): void {
    this.#messages.push(message);
    this.#characters += message.text.length + 100;
    this.total++;
  }

  /** With `whole`, the record is marked complete unless an earlier one took part of the conversation. */
  *flush(whole = false): Iterable<SourceRecord> {
    const messages = this.#messages;
    if (messages.length === 0) return;
    this.#messages = [];
    this.#characters = 0;
    yield {
      kind: "conversation",
      ...this.heading,
      ...(whole && messages.length === this.total && { complete: true }),
      messages,
    };
  }
}

export function noMessages(what: string): HaimaError {
  return new HaimaError(
    "NO_MESSAGES",
    `This looks like ${what}, but it holds no messages.`,
    "If it should, export it again, or report that the format has changed.",
  );
}

/** Whether a name means the person or the model in a two-sided chat. */
export function roleNamed(name: string): "user" | "assistant" | undefined {
  if (/^(?:user|human|用[戶户]|使用者|ユーザー?|사용자)$/i.test(name)) return "user";
  // Ai is also a given name.
  if (/^(?:assistant|model|gpt|bot|助手|助理|アシスタント|어시스턴트)$/i.test(name) || /^(?:AI|ai)$/.test(name)) {
    return "assistant";
  }
  return undefined;
}
