import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { termsOf } from "../../base/text/analyser.ts";
import { fencedLines, isFence } from "../../base/text/fences.ts";
import { CODE_BLOCK } from "../../base/text/passages.ts";
import { proseShare, stanceOf } from "../../base/text/prose.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { keepsBooks, looks, type Part, partsOf, setsUp } from "../../knowledge/lessons/command.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import { stepOf } from "../../memory/memories/steps.ts";
import { arrayOf, objectOf } from "../../outside/sources/json.ts";
import { defineService } from "../../store/runtime/context.ts";
import { type Form, REACH } from "./weights.ts";

/** A shorter one says little without its neighbour. */
const SHORTEST_TOKENS = 8;
const FILES_NAMED = 6;

const LEADING_MARKS = /^(?:(?:[-*+•>|]|#{1,6}|\d{1,2}[.)])\s+)+/;
const LINK = /\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)/g;
const NAME = /`[^`\n]+`|\b\w+(?:[._/]\w+)+|\b[A-Za-z][a-z]+[A-Z]\w+|\B--\w+/g;
const WISH =
  /\b(?:always|never|don['’]?t|do not|should(?:n['’]?t)?|must|make sure|instead|prefer|avoid|remember|from now on|going forward)\b|不要|不想|不需要|必[須须]|而不是|希望|記得|记得|以[後后]|ないで|必ず|ほしい|지 ?마|항상|반드시/i;

export interface Sentence {
  text: string;
  /** Each once. */
  terms: number[];
  /** About where it stands in its passage. */
  start: number;
  end: number;
  tokens: number;
  form: Form;
}

function sentenceOf(whole: string, start: number, known: Partial<Form>): Sentence {
  const text = shorten(whole, REACH.sentenceTokens);
  const tokens = countTokens(text);
  const names = new Set(text.match(NAME)?.map((name) => name.replaceAll("`", "")));
  const form: Form = {
    ...stanceOf(text),
    prose: proseShare(text),
    wish: Number(WISH.test(text)),
    question: Number(/[?？]$/.test(text)),
    heading: Number(/[:：]$/.test(text)),
    listed: 0,
    code: 0,
    changes: 0,
    looks: 0,
    names: Math.log(1 + names.size),
    length: Math.log(tokens / 20),
    ...known,
  };
  return { text, terms: [...new Set(termsOf(text))], start, end: start + whole.length, tokens, form };
}

function sentencesIn({ text, heading }: StoredPassage): Sentence[] {
  const sentences: Sentence[] = [];
  for (const { line: whole, start: index, block } of fencedLines(text, "message")) {
    const [line, isCode] = [whole.trim(), heading === CODE_BLOCK || block !== undefined];
    if (isFence(line) || !/[\p{L}\p{N}]/u.test(line)) continue;
    const known = {
      code: Number(isCode),
      listed: Number(LEADING_MARKS.test(line)),
      ...(line[0] === "#" && { heading: 1 }),
    };
    const parts = isCode
      ? [line]
      : sentencesOf(
          line
            .replace(LEADING_MARKS, "")
            .replace(LINK, "$1")
            .replace(/\*\*| \|$/g, ""),
        );
    let [open, start] = ["", index];
    for (const [at, part] of parts.entries()) {
      open = open ? `${open} ${part}` : part;
      if (at < parts.length - 1 && countTokens(open) < SHORTEST_TOKENS) continue;
      sentences.push(sentenceOf(open, start, known));
      [open, start] = ["", start + open.length + 1];
    }
    if (parts.length > 0) sentences.at(-1)!.end = index + whole.length;
  }
  return sentences;
}

const isRoutine = (part: Part): boolean => looks(part) || keepsBooks(part) || setsUp(part);

/** Of a step, the command that worked. Of a message, its sentences and the files that the work after it changed. */
function cut(passage: StoredPassage): Sentence[] {
  const { memory, text, start } = passage;
  if (memory.kind === "step") {
    const step = start === 0 ? stepOf({ ...memory, text }) : undefined;
    if (step?.outcome !== "worked") return [];
    return [sentenceOf(`$ ${step.command}`, 0, { looks: Number(partsOf(step.command).every(isRoutine)) })];
  }
  const files = start === 0 ? arrayOf(objectOf(memory.context?.work).files).slice(0, FILES_NAMED) : [];
  const changed = `(Then changed: ${files.map((file) => posix.basename(String(file))).join(", ")})`;
  return [
    ...sentencesIn(passage),
    ...(files.length > 0 ? [sentenceOf(changed, Number.MAX_SAFE_INTEGER / 2, { changes: 1 })] : []),
  ];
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
