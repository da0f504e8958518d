import { LRUCache } from "lru-cache";
import { normalise } from "../../base/text/analyser.ts";
import { CODE_BLOCK } from "../../base/text/passages.ts";
import { proseShare, stanceOf } from "../../base/text/prose.ts";
import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import { defineService } from "../../store/runtime/context.ts";

const LONGEST_TOKENS = 90;
/** A shorter one says little without its neighbour. */
const SHORTEST_TOKENS = 10;

const SENTENCE = /\S.*?(?:[。！？]+|[.!?]+(?=\s+[^\sa-z])(?<!\b(?:\d|e\.g|i\.e|vs)\.)|$)/gm;
const LEADING_MARKS = /^(?:(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)+/;
const NO_WORDS = /^(?:```.*|[^\p{L}\p{N}]*)$/u;
const NAME = /`[^`\n]+`|\b\w+(?:[._/]\w+)+|\b[a-z]+[A-Z]\w+|\B--\w+/g;
const WISH =
  /\b(?:always|never|don['’]?t|do not|should(?:n['’]?t)?|must|make sure|instead|prefer|avoid|remember|from now on|going forward)\b|不要|不想|不需要|必[須须]|而不是|希望|記得|记得|以[後后]|ないで|必ず|ほしい|지 ?마|항상|반드시/i;

/** What a sentence is, whatever the prompt. */
export interface Form {
  prose: number;
  plan: number;
  cause: number;
  outcome: number;
  wish: number;
  question: number;
  heading: number;
  listed: number;
  code: number;
  names: number;
  length: number;
}

export interface Sentence {
  text: string;
  normalised: string;
  /** In its passage. */
  start: number;
  end: number;
  tokens: number;
  form: Form;
}

function sentenceOf(raw: string, start: number, isCode: boolean): Sentence {
  const text = shorten(isCode ? raw : raw.replace(LEADING_MARKS, "").replaceAll("**", ""), LONGEST_TOKENS);
  const tokens = countTokens(text);
  const form: Form = {
    ...stanceOf(text),
    prose: proseShare(text),
    wish: Number(WISH.test(text)),
    question: Number(/[?？]$/.test(text)),
    heading: Number(/^#|[:：]\**$|^\*\*[^*]*\*\*$/.test(raw)),
    listed: Number(/^(?:[-*+•|]|\d+[.)])\s/.test(raw)),
    code: Number(isCode),
    names: Math.log(1 + (text.match(NAME)?.length ?? 0)),
    length: Math.log(tokens / 20),
  };
  return { text, normalised: normalise(text), start, end: start + raw.length, tokens, form };
}

function cut({ text, heading, memory }: StoredPassage): Sentence[] {
  if (memory.kind === "step") return [sentenceOf(text.trim(), 0, true)];
  const sentences: Sentence[] = [];
  let isCode = heading === CODE_BLOCK;
  let open: number | undefined;
  for (const { 0: raw, index } of text.matchAll(SENTENCE)) {
    if (raw.startsWith("```") && heading !== CODE_BLOCK) isCode = !isCode;
    if (open === undefined && NO_WORDS.test(raw)) continue;
    const [start, end] = [open ?? index, index + raw.length];
    const goesOn = /^[ \t]*\S/.test(text.slice(end, end + 4)) && countTokens(text.slice(start, end)) < SHORTEST_TOKENS;
    open = goesOn ? start : undefined;
    if (!goesOn) sentences.push(sentenceOf(text.slice(start, end).trimEnd(), start, isCode));
  }
  return sentences;
}

/** A conversation's prompts meet the same passages again and again. */
export const cutterOf = defineService(() => {
  const known = new LRUCache<string, Sentence[]>({ max: 2_000 });
  return (passage: StoredPassage): Sentence[] => {
    const key = `${passage.memory.id} ${passage.start}`;
    const sentences = known.get(key) ?? cut(passage);
    known.set(key, sentences);
    return sentences;
  };
});
