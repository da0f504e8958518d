import { createHash } from "node:crypto";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { isObject, stringOf } from "./json.ts";
import type { ConversationRecord, MessageRecord, SourceRecord } from "./records.ts";
import { joinWork, type Work } from "./work.ts";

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
  readonly #messages: MessageRecord[] = [];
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

  take(): MessageRecord[] {
    this.#characters = 0;
    return this.#messages.splice(0);
  }

  /** With `whole`, the record is marked complete unless an earlier one took part of the conversation. */
  *flush(whole = false): Iterable<SourceRecord> {
    const messages = this.take();
    if (messages.length === 0) return;
    yield {
      kind: "conversation",
      ...this.heading,
      ...(whole && messages.length === this.total && { complete: true }),
      messages,
    };
  }
}

/**
 * Records work on the message that came last before it, whoever spoke:
 * `addWork(last, workOfCall({ name, input, output, failed, time }))`, or `addWork(last, { branch })`.
 */
export function addWork(message: MessageRecord | undefined, work: Work | undefined): void {
  if (message && work) message.work = joinWork(message.work, work);
}

export function noMessages(what: string): HaimaError {
  return new HaimaError(
    "NO_MESSAGES",
    say`This looks like ${what}, but it holds no messages.`,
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

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 16);
}

/** A long id is unique by itself. A short one, such as `item-1`, is unique only with its scope and text. */
export function messageKey(format: string, id: string | undefined, scope: unknown, text: string): string | undefined {
  if (id === undefined) return undefined;
  return id.length >= 20 ? `${format}:${id}` : `${format}:${stringOf(scope) ?? ""}:${id}:${digest(text)}`;
}

/** The text blocks of a message's content, which may also be a plain string. */
export function spokenText(content: unknown, skips: Skips): string {
  const texts = (Array.isArray(content) ? content : [content]).map((block) => {
    if (!isObject(block)) return stringOf(block);
    const type = stringOf(block.type) ?? "text";
    if (/^(?:input_|output_)?text$/i.test(type)) return stringOf(block.text ?? block.content);
    return skips.add(
      /tool|function/i.test(type) ? "tool call or output" : /think|reason/i.test(type) ? "reasoning" : "not text",
    );
  });
  return texts.filter(Boolean).join("\n\n");
}
