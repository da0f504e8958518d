import { normalise, scanTerms } from "../../base/text/analyser.ts";
import { isCommonWord } from "../../base/text/common-words.ts";
import { fillerMask, isFillerWord } from "../../base/text/fillers.ts";
import { foldInPlace } from "../../base/text/fold.ts";
import { withoutPrivate } from "../../base/text/private-tag.ts";
import { parseQuery, type Query } from "../../base/text/query.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { asTyped } from "../../outside/sources/typed.ts";
import { isSetWord, markSetPhrases } from "./set-phrases.ts";

/** What is asked stands before or after a pasted log, and seldom inside it. */
const [HEAD, TAIL] = [900, 300];
const IDLE_WEIGHT = 0.25;
const SHORT_TOKENS = 10;
const STILL =
  /\bstill\b|\bsame (?:error|issue|problem|thing)\b|[還还]是(?:不|沒|没|有|一|失|[報报])|仍然|依然|まだ|아직|여전히/i;

export interface Prompt {
  query: Query;
  /** The terms that say what it is about, each as it was typed. Thanks and set phrases have none. */
  subject: Map<number, string>;
}

export function endsOf(text: string): string {
  const whole = text.trim();
  return (whole.length > HEAD + TAIL ? `${whole.slice(0, HEAD)}\n${whole.slice(-TAIL)}` : whole).toWellFormed();
}

/** A prompt without what its host added, or what the user marked as private. A plan says what the work is about. */
export function typedIn(prompt: string): string {
  const parts = asTyped(withoutPrivate(prompt).text).filter(({ speaker, proposal }) => speaker === "user" || proposal);
  return parts.map(({ text }) => text).join("\n");
}

/** As "still failing" does. Its subject is that of the turn before it. */
export function saysOnlyStill(typed: string): boolean {
  return countTokens(typed) <= SHORT_TOKENS && STILL.test(typed);
}

export function readPrompt(typed: string): Prompt {
  // Quotes and capitals in a prompt are no operators.
  const text = normalise(endsOf(typed))
    .replace(/["“”]/g, " ")
    .replace(/\b(?:AND|OR|NOT)\b/g, (word) => word.toLowerCase());
  const mask = fillerMask(text);
  markSetPhrases(foldInPlace(text), mask);
  const subject = new Map<number, string>();
  const [idle, said] = [new Set<number>(), new Set<number>()];
  scanTerms(text, (term, kind, start, end) => {
    const word = text.slice(start, end);
    const lower = word.toLowerCase();
    const isIdle =
      kind === "word" || kind === "whole"
        ? isFillerWord(term) || isCommonWord(lower) || isSetWord(lower)
        : mask[start]! + mask[end - 1]! > 0;
    (isIdle ? idle : said).add(term);
    if (!isIdle && kind !== "character" && word.length > 1) subject.set(term, word);
  });
  const query = parseQuery(text);
  const terms = query.terms.map((term) =>
    idle.has(term.term) && !said.has(term.term)
      ? { ...term, isContent: false, weight: Math.min(term.weight, IDLE_WEIGHT * (term.kind === "word" ? 1.5 : 1)) }
      : term,
  );
  return { query: { ...query, terms, isProse: true }, subject };
}
