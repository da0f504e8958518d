import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { type JsonObject, stringOf, tryJson } from "./json.ts";
import { textPieces } from "./lines.ts";
import type { ReadOptions, SourceFile } from "./source.ts";

const MAX_ITEM_CHARACTERS = 200_000_000;
const MAX_DEPTH = 200;
const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];

export interface JsonItem {
  /** Unparsed, so that a resumed import passes over it cheaply. */
  json: string;
  /** The plain fields written before the array, in the object that holds it. */
  owner: JsonObject;
}

interface Frame {
  /** Keys from the root, joined by dots. Arrays add nothing. */
  path: string;
  isArray: boolean;
  wanted: boolean;
  fields: JsonObject;
  key?: string;
}

const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

/**
 * Finds where each item of the wanted arrays ends, and leaves parsing to `JSON.parse`. Streaming parsers build
 * values token by token in JavaScript, several times slower.
 */
class Splitter {
  readonly #stack: Frame[] = [];
  readonly #wanted: (path: string) => boolean;
  /** The value being collected, if any. */
  #value: string | undefined;
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(wanted: (path: string) => boolean) {
    this.#wanted = wanted;
  }

  get finished(): boolean {
    return this.#stack.length === 0;
  }

  /** The index after the string's closing quote, or -1 when the text ends first. */
  #endOfString(text: string, from: number): number {
    const start = this.#escaped ? from + 1 : from;
    this.#escaped = false;
    for (let at = start; at < text.length; ) {
      const quote = text.indexOf('"', at);
      const end = quote < 0 ? text.length : quote;
      let slashes = 0;
      while (end - slashes > start && text.charCodeAt(end - slashes - 1) === BACKSLASH) slashes++;
      if (quote < 0) this.#escaped = slashes % 2 === 1;
      else if (slashes % 2 === 0) return quote + 1;
      at = end + 1;
    }
    return -1;
  }

  #endOfValue(text: string, from: number): number {
    for (let at = from; at < text.length; ) {
      if (this.#inString) {
        at = this.#endOfString(text, at);
        if (at < 0) break;
        this.#inString = false;
        if (this.#depth === 0) return at;
        continue;
      }
      const code = text.charCodeAt(at++);
      if (code === QUOTE) this.#inString = true;
      else if (opens(code)) this.#depth++;
      else if (this.#depth === 0 && (code === COMMA || closes(code))) return at - 1;
      else if (closes(code) && --this.#depth === 0) return at;
    }
    return -1;
  }

  #open(isArray: boolean): void {
    if (this.#stack.length >= MAX_DEPTH) {
      throw new HaimaError("FILE_CORRUPT", say`The JSON nests over ${MAX_DEPTH} levels deep.`, "Export it again.");
    }
    const top = this.#stack.at(-1);
    const path = [top?.path, top?.key].filter(Boolean).join(".");
    this.#stack.push({ path, isArray, wanted: isArray && this.#wanted(path), fields: (isArray && top?.fields) || {} });
    if (top) top.key = undefined;
  }

  *push(text: string): Iterable<JsonItem> {
    for (let at = 0; at < text.length; ) {
      const top = this.#stack.at(-1);
      if (this.#value === undefined) {
        const code = text.charCodeAt(at);
        if (closes(code)) this.#stack.pop();
        else if (opens(code) && !top?.wanted) this.#open(code === 0x5b);
        else if (top && code > 0x20 && code !== COMMA && code !== COLON) this.#value = "";
        if (this.#value === undefined) at++;
        continue;
      }
      const end = this.#endOfValue(text, at);
      const json = this.#value + text.slice(at, end < 0 ? undefined : end);
      if (json.length > MAX_ITEM_CHARACTERS) {
        throw new HaimaError("FILE_TOO_LARGE", "One item in the JSON is over 200 million characters.", "Split it.");
      }
      this.#value = end < 0 ? json : undefined;
      if (end < 0 || !top) return;
      at = end;
      if (top.wanted) yield { json, owner: top.fields };
      else if (top.key !== undefined) [top.fields[top.key], top.key] = [tryJson(json), undefined];
      else if (!top.isArray) top.key = stringOf(tryJson(json)) ?? "?";
    }
  }
}

/** The first whole items of an array of which this is the start. */
export function leadingItems(head: string, most: number): string[] {
  return [...new Splitter((path) => path === "").push(head)].slice(0, most).map(({ json }) => json);
}

/** Streams the items of the arrays at the wanted paths, such as "" for the root or "chats.list.messages". */
export async function* jsonItems(
  file: SourceFile,
  options: ReadOptions,
  wanted: (path: string) => boolean,
): AsyncIterable<JsonItem> {
  const splitter = new Splitter(wanted);
  for await (const piece of textPieces(file, options)) yield* splitter.push(piece);
  if (!splitter.finished) {
    throw new HaimaError(
      "FILE_CORRUPT",
      "The JSON stops in the middle.",
      "Download or export it again; what was read is not added twice.",
    );
  }
}
