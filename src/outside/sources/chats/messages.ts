import { createRequire } from "node:module";
import type { ParseError } from "jsonc-parser";
import { Gatherer, noMessages, roleNamed, Skips, spokenText } from "../conversation.ts";
import { isObject, type JsonObject, objectOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import { lineBatches } from "../lines.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";

const SPEAKER = ["role", "speaker", "sender", "author", "from", "user", "username", "name", "角色", "發言人", "发言人"];
const TEXT = ["content", "text", "message", "msg", "value", "utterance", "parts", "內容", "内容"];
const TIME = ["timestamp", "time", "createdat", "createtime", "created", "datetime", "date", "ts", "時間", "时间"];
const LIST = ["messages", "conversation", "conversations", "turns", "history", "chat", "dialogue", "contents"];
const KNOWN = new Set([...SPEAKER, ...TEXT, ...TIME, "id", "type", "model", "turn", "index"]);
const TABLE_WORDS = new Set(["name", "user", "username", "author", "from"]);
const MAY_HOLD_MESSAGES = new RegExp(`"\\s?(?:${SPEAKER.join("|")})\\s?"\\s*:`, "i");

/** A conversation typed by hand may have comments and trailing commas. */
function typedJson(text: string): unknown {
  const strict = tryJson(text);
  if (strict !== undefined || !/,\s*[}\]]|\/[/*]/.test(text)) return strict;
  const { parse }: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  const errors: ParseError[] = [];
  try {
    const value = parse(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? value : undefined;
  } catch {
    return undefined;
  }
}

function plainKeys(value: unknown): JsonObject {
  const entries = Object.entries(objectOf(value));
  return Object.fromEntries(entries.map(([key, item]) => [key.toLowerCase().replace(/[\s_-]/g, ""), item]));
}

function keyAmong(fields: JsonObject, names: string[]): string {
  return names.find((name) => fields[name] !== undefined && fields[name] !== null) ?? "";
}

/** Several words, or words that need no spaces, as against an id or a flag. */
function isProse(value: unknown): boolean {
  return typeof value === "string" && /\p{L}{2}\W? +\p{L}|[\p{sc=Han}\p{sc=Hira}]{4}/u.test(value.slice(0, 500));
}

function hasOtherProse(fields: JsonObject): boolean {
  return Object.keys(fields).some((key) => !KNOWN.has(key) && isProse(fields[key]));
}

/** What stands beside a list of messages, such as a summary or a ticket's description, if any of it is prose. */
function besideList(value: unknown): string {
  const others = Object.entries(objectOf(value)).filter(
    ([key, field]) => stringOf(field) && !/^(?:id|title|name)$/i.test(key),
  );
  return others.some(([, field]) => isProse(field)) ? others.map(([key, field]) => `${key}: ${field}`).join("\n") : "";
}

/** A row of data can have a name and a text too. It is a message only if reading it as one drops no column. */
function isMessage(value: unknown): boolean {
  const fields = plainKeys(value);
  const [speaker, text] = [keyAmong(fields, SPEAKER), keyAmong(fields, TEXT)];
  if (!speaker || !text) return false;
  const name = speakerOf(fields);
  if (roleNamed(name ?? "") || /^(?:user|system|developer|tool|function)$/i.test(stringOf(fields.role) ?? ""))
    return true;
  if (speaker === "role" && text === "content") return !fields.name;
  if (speaker === "speaker" || speaker === "sender")
    return text !== "value" && !fields.subject && !hasOtherProse(fields);
  const keys = Object.keys(fields);
  const spoken = !TABLE_WORDS.has(speaker) || text === "message" || keyAmong(fields, TIME) !== "";
  const once = [SPEAKER, TEXT].every((names) => keys.filter((key) => names.includes(key)).length === 1);
  return spoken && once && text !== "value" && keys.every((key) => KNOWN.has(key));
}

function speakerOf(fields: JsonObject): string | undefined {
  const value = fields[keyAmong(fields, SPEAKER)];
  const name = (isObject(value) ? stringOf(value.name ?? value.role) : stringOf(value))?.trim();
  const role = name && roleNamed(name);
  return (role === "user" && stringOf(fields.name ?? fields.speaker)) || role || name;
}

function flattenContent(content: unknown, skips: Skips): string {
  const text = spokenText(objectOf(content).parts ?? content, skips);
  return text || (isObject(content) && !content.type ? JSON.stringify(content) : "");
}

/** The list inside `{messages: […]}`. */
function listIn(value: unknown): unknown[] | undefined {
  const fields = plainKeys(value);
  return LIST.map((name) => fields[name]).find(
    (list): list is unknown[] => Array.isArray(list) && list.some(isMessage),
  );
}

class Reader {
  readonly #skips = new Skips();
  readonly #own = new Gatherer();
  readonly #path: string;
  readonly #timeOf: (value: unknown) => number | undefined;
  #lists = 0;
  #damaged = 0;
  #unreadTime: string | undefined;

  constructor(path: string, { timeZone, dateOrder }: ReadOptions) {
    this.#path = path;
    this.#timeOf = (value) => timeOf(value, timeZone, dateOrder);
  }

  #message(value: unknown, fallbackTime?: number): MessageRecord | undefined {
    const fields = plainKeys(value);
    const text = flattenContent(fields[keyAmong(fields, TEXT)], this.#skips);
    if (!isObject(value)) this.#damaged++;
    if (!text.trim()) return isObject(value) ? this.#skips.add("no text") : undefined;
    if (hasOtherProse(fields)) this.#skips.add("other field of a message");
    const stamp = fields[keyAmong(fields, TIME)];
    const apart =
      !fields.timestamp && stringOf(fields.date) && stringOf(fields.time) && `${fields.date} ${fields.time}`;
    const time = this.#timeOf(apart) ?? this.#timeOf(stamp);
    if (stamp && time === undefined) this.#unreadTime ??= JSON.stringify(stamp).slice(0, 60);
    return { speaker: speakerOf(fields) ?? "unknown", text, time: time ?? fallbackTime };
  }

  /** Takes one message of the file's own conversation, or a whole conversation. */
  *take(value: unknown): Iterable<SourceRecord> {
    const list = Array.isArray(value) ? value : keyAmong(objectOf(value), ["role"]) ? undefined : listIn(value);
    if (!list) {
      const message = this.#message(value);
      if (message) this.#own.add(message);
      if (this.#own.full) yield* this.#own.flush();
      return;
    }
    const fields = plainKeys(value);
    const started = this.#timeOf(fields[keyAmong(fields, TIME)]);
    const messages = list.flatMap((item) => this.#message(item, started) ?? []);
    if (messages.length === 0) return;
    const beside = besideList(value);
    if (beside) messages.unshift({ speaker: "system", text: beside, time: started });
    const key = this.#lists++ > 0 || this.#own.total > 0 ? `${this.#path}#${this.#lists}` : undefined;
    yield { kind: "conversation", key, title: stringOf(fields.title ?? fields.name), complete: true, messages };
  }

  *finish(): Iterable<SourceRecord> {
    if (this.#own.total + this.#lists === 0) throw noMessages("a conversation");
    yield* this.#own.flush(this.#lists === 0);
    yield* this.#skips.flush();
    if (this.#damaged > 0) yield { kind: "warning", message: `Lines left out as not a JSON object: ${this.#damaged}.` };
    if (this.#unreadTime) {
      yield {
        kind: "warning",
        message: `Could not read times such as ${this.#unreadTime}. Write them year first, or give --date-order.`,
      };
    }
  }
}

function isJsonLines(head: string): boolean {
  const values = head
    .trimStart()
    .split(/\r\n?|\n/, 20)
    .filter((line) => line.trim().startsWith("{"))
    .slice(0, 5)
    .map(tryJson);
  return !head.trimStart().startsWith("[") && values.some((value) => isMessage(value) || listIn(value));
}

/** The head of a larger file stops mid-value, so this looks for the first whole object that names a speaker. */
function startsWithMessages(head: string): boolean {
  const list = new RegExp(`^\\s*\\[\\s*(?=\\{)|"(?:${LIST.join("|")})"\\s*:\\s*\\[\\s*(?=\\{)`, "gi");
  for (const opening of [...head.matchAll(list)].slice(0, 2)) {
    const start = opening.index + opening[0].length;
    let end = start;
    for (let tries = 0; tries < 50; tries++) {
      end = head.indexOf("}", end) + 1;
      const value = end > 0 ? tryJson(head.slice(start, end)) : undefined;
      if (value) return isMessage(value) || listIn(value) !== undefined;
      if (end === 0) break;
    }
  }
  return /^[\s[]*\{[^{}]{0,200}"role"\s*:\s*"[^"]{1,80}"\s*,\s*"content"/i.test(head);
}

function holdsConversation(value: unknown): boolean {
  if (!Array.isArray(value)) return listIn(value) !== undefined;
  return value.slice(0, 3).some((item) => isMessage(item) || listIn(item));
}

/** Messages as `{role, content, timestamp?}`: one a line, in an array, or under `messages`. */
export const jsonMessages: Source = {
  name: "messages",
  recognises(file: SourceFile): boolean {
    const head = file.headText();
    if (!/^\s*(?:[[{]|\/[/*])/.test(head) && !/\.(?:jsonl|ndjson)/.test(file.extension)) return false;
    if (!MAY_HOLD_MESSAGES.test(head)) return false;
    const whole = file.size === file.head.length;
    const value = whole ? typedJson(head) : undefined;
    if (value) return holdsConversation(value) || (file.extension !== ".json" && isMessage(value));
    return isJsonLines(head) || (!whole && startsWithMessages(head));
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const reader = new Reader(file.path, options);
    const lines = isJsonLines(file.headText()) && tryJson(file.headText()) === undefined;
    const streamed = file.size > options.maxBytes;
    const value = lines || streamed ? undefined : typedJson(await file.text());
    if (value) {
      for (const item of Array.isArray(value) ? value : [value]) yield* reader.take(item);
    } else if (!lines && !/\.(?:jsonl|ndjson)/.test(file.extension)) {
      const isList = (path: string): boolean => path === "" || LIST.includes(path.toLowerCase());
      for await (const { json } of jsonItems(file, options, isList)) yield* reader.take(tryJson(json));
    } else {
      for await (const batch of lineBatches(file, options)) {
        for (const line of batch) if (line.trim()) yield* reader.take(typedJson(line.replace(/\}\s*,\s*$/, "}")));
      }
    }
    yield* reader.finish();
  },
};
