import { classOfCharacter, LETTER, SENTENCE_END, UNSEEN, UNSPACED } from "./characters.ts";
import { stemOf } from "./english.ts";
import { CLASS_RUNS } from "./tables/classes.ts";
import { codePointAt, Units } from "./units.ts";
import { matchedAs } from "./variants.ts";

// Any change to the terms that a text gives needs a new number in analyser-version.ts.

/** `whole` is an identifier such as `max_retries`, which also yields each of its words. */
export type TermKind = "character" | "pair" | "word" | "whole";

/** A term is a 31-bit hash. Offsets are into the normalised text; `sentence` counts from 0. */
export type TermVisitor = (term: number, kind: TermKind, start: number, end: number, sentence: number) => void;

const LONGEST_WORD = 80;

const CLASSES = new Uint8Array(0x110000);
for (let at = 0; at < CLASS_RUNS.length; at += 2)
  CLASSES.fill(CLASS_RUNS[at + 1]!, CLASS_RUNS[at], CLASS_RUNS[at + 2] ?? 0x10000);

function classOf(code: number): number {
  CLASSES[code] ||= classOfCharacter(String.fromCodePoint(code));
  return CLASSES[code]!;
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 1;
}

function pairTerm(first: number, second: number): number {
  return mix(Math.imul(first, 0x9e3779b1) + second + 1);
}

export function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return mix(hash);
}

interface TokenPart {
  term: number;
  kind: TermKind;
  start: number;
  end: number;
}

function tokenPatterns(
  letter: string,
  lower: string,
  upper: string,
  any: string,
): Record<"word" | "elision" | "numbered" | "hump" | "innerCapital", RegExp> {
  return {
    word: new RegExp(`${any}+(?:['’]${letter}+|[\u00ad\u2060]${any}+)*`, "gu"),
    // A French or Italian article or pronoun that lost its vowel to the next word.
    elision: new RegExp(
      `^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:d[ae]|a|ne|su)ll|un|quest)['’](?=[aeiouyhà-ÿœ]${letter})`,
      "iu",
    ),
    // A name with its number, or a number with its unit, but not the alternating runs of a hash.
    numbered: new RegExp(`^(?:${letter}{2,}\\d{1,4}(?:${letter}{2,})?|\\d{1,5}${letter}{2,})$`, "u"),
    hump: new RegExp(`(?<=${lower})(?=${upper})|(?<=${upper})(?=${upper}${lower}{2})`, "u"),
    innerCapital: new RegExp(`.${upper}`, "u"),
  };
}

// Compiling the patterns for all of Unicode takes longer than a search, and most tokens are ASCII.
const IN_ASCII = tokenPatterns("[A-Za-z]", "[a-z]", "[A-Z]", "[A-Za-z\\d]");
let inUnicode: typeof IN_ASCII | undefined;

function patternsFor(token: string): typeof IN_ASCII {
  if (/^[ -~]*$/.test(token)) return IN_ASCII;
  inUnicode ??= tokenPatterns("\\p{L}", "\\p{Ll}", "\\p{Lu}", "[\\p{L}\\p{N}\\p{M}]");
  return inUnicode;
}

const HIDDEN_BREAKS = /[\u00ad\u2060]/g;
const DIGIT_EDGE = /(?<=\d)(?=\D)|(?<=\D)(?=\d)/;

function partsOf(token: string): TokenPart[] {
  if (/^\d+$/.test(token)) return [{ term: hashOf(token), kind: "word", start: 0, end: token.length }];
  if (/^[A-Z]?[a-z]{1,79}$/.test(token)) {
    return [{ term: hashOf(stemOf(token.toLowerCase())), kind: "word", start: 0, end: token.length }];
  }
  const parts: TokenPart[] = [];
  const patterns = patternsFor(token);
  const hasHiddenBreaks = token.search(HIDDEN_BREAKS) >= 0;
  const addWord = (word: string, start: number): void => {
    const lower = (hasHiddenBreaks ? word.replace(HIDDEN_BREAKS, "") : word).toLowerCase();
    const term = hashOf(lower.length > LONGEST_WORD ? lower : stemOf(lower));
    parts.push({ term, kind: "word", start, end: start + word.length });
  };
  const addWithHumps = (word: string, index: number): void => {
    addWord(word, index);
    const humps = word.length > LONGEST_WORD || !patterns.innerCapital.test(word) ? [] : word.split(patterns.hump);
    let start = index;
    for (const hump of humps.length > 1 ? humps : []) {
      addWord(hump, start);
      start += hump.length;
    }
  };
  const mayHoldTwoWords = /[\d'’]/.test(token);
  for (const { 0: word, index } of token.matchAll(patterns.word)) {
    const isSuspect = mayHoldTwoWords && word.length <= LONGEST_WORD;
    const elided = (isSuspect && patterns.elision.exec(word)?.[0].length) || 0;
    if (!elided && !(isSuspect && patterns.numbered.test(word))) {
      addWithHumps(word, index);
      continue;
    }
    // A phrase is matched on the terms that come first, and "iPhone 15" must be one in iPhone15.
    let start = index;
    for (const piece of elided ? [word.slice(0, elided - 1), word.slice(elided)] : word.split(DIGIT_EDGE)) {
      addWithHumps(piece, start);
      start += elided || piece.length;
    }
    addWord(word, index);
  }
  if (!parts.some(({ start, end }) => end - start === token.length)) {
    parts.push({ term: hashOf(token.toLowerCase()), kind: "whole", start: 0, end: token.length });
  }
  return parts;
}

/** By a hash of the token, the one seen last. It is looked up where it stands, as cutting it out would cost more. */
const knownTokens = new Array<{ token: number[]; parts: TokenPart[] } | undefined>(2 ** 16);

function standsAt(token: number[], units: Uint16Array, start: number): boolean {
  for (let at = 0; at < token.length; at++) if (token[at] !== units[start + at]) return false;
  return true;
}

function partsAt(text: string, units: Uint16Array, start: number, end: number): TokenPart[] {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ units[at]!, 0x9e3779b1);
  const known = knownTokens[hash >>> 16];
  if (known?.token.length === end - start && standsAt(known.token, units, start)) return known.parts;
  const parts = partsOf(text.slice(start, end));
  if (end - start <= LONGEST_WORD) knownTokens[hash >>> 16] = { token: [...units.subarray(start, end)], parts };
  return parts;
}

const JOINERS = new Set([..."-_./:@'’\u00ad\u2060"].map((char) => char.charCodeAt(0)));
const [SPACE, HASH, PLUS, FULL_STOP] = [32, 35, 43, 46];

/** Where the token that starts at `start` ends: letters and digits, joined as in `lib/db.ts`, ending as in `C++`. */
function tokenEnd(units: Uint16Array, start: number): number {
  let at = start;
  for (;;) {
    const code = codePointAt(units, at);
    if (classOf(code) === LETTER) at += code > 0xffff ? 2 : 1;
    else if (code > SPACE && classOf(codePointAt(units, at + 1)) === LETTER && JOINERS.has(code)) at += 1;
    else if (code === PLUS && units[at + 1] === PLUS) return at + 2;
    else return code === HASH && at - start === 1 ? at + 1 : at;
  }
}

export function normalise(text: string): string {
  return text.normalize("NFKC");
}

const SIEVE_MASK = 4095;
/** A sieve's slots after those of the terms. */
const NOTHING = SIEVE_MASK + 1;
const WORDS = SIEVE_MASK + 2;
const ALWAYS = SIEVE_MASK + 3;
const OPEN_SIEVE = new Uint8Array(ALWAYS + 1).fill(1);
/** The slot that decides whether a UTF-16 unit is worth a look. It is learnt at the unit's first sight. */
const SLOTS = new Uint16Array(0x10000).fill(ALWAYS);

/** For `scanTerms`: lets these terms through, and few others. A pair passes only if both its halves are given too. */
export function sieveFor(terms: Iterable<{ term: number; kind: TermKind }>): Uint8Array {
  const sieve = new Uint8Array(ALWAYS + 1);
  sieve[ALWAYS] = 1;
  for (const { term, kind } of terms) {
    sieve[term & SIEVE_MASK] = 1;
    if (kind === "word" || kind === "whole") sieve[WORDS] = 1;
  }
  return sieve;
}

/** Most of a scan is spent here. As a function of its own it is compiled to machine code within the first search. */
function skipUnwanted(units: Uint16Array, from: number, length: number, sieve: Uint8Array): number {
  let at = from;
  while (at < length && sieve[SLOTS[units[at]!]!] === 0) at += 1;
  return at;
}

/** Those not in use. A visitor may start a scan of its own. */
const rooms: Units[] = [];

/**
 * Visits the terms of normalised text, in order. Scripts without spaces give each character and each adjacent pair,
 * because a word list misses names, and trigrams cannot find the two-character words that Chinese is made of.
 */
export function scanTerms(text: string, visit: TermVisitor, sieve: Uint8Array = OPEN_SIEVE): void {
  let sentence = 0;
  let previous = -1;
  let previousStart = 0;
  const room = rooms.pop() ?? new Units();
  const units = room.of(text);
  const { length } = text;
  for (let end = 0; ; ) {
    const at = skipUnwanted(units, end, length, sieve);
    if (at >= length) break;
    if (at > end) previous = -1;
    const code = codePointAt(units, at);
    const kind = classOf(code);
    let slot = NOTHING;
    end = at + (code > 0xffff ? 2 : 1);
    if (kind === UNSPACED) {
      const term = mix(matchedAs(code));
      const pair = pairTerm(previous, term);
      slot = term & SIEVE_MASK;
      if (previous >= 0 && sieve[pair & SIEVE_MASK]) visit(pair, "pair", previousStart, end, sentence);
      if (sieve[slot]) visit(term, "character", at, end, sentence);
      previous = term;
    } else if (kind === LETTER) {
      slot = WORDS;
      end = tokenEnd(units, at);
      for (const part of partsAt(text, units, at, end)) {
        if (sieve[part.term & SIEVE_MASK]) visit(part.term, part.kind, at + part.start, at + part.end, sentence);
        // A number pairs with its unit, so that 1989年 says more than 1989 and 年 apart.
        previous = code <= 57 ? part.term : -1;
      }
    } else if (kind === UNSEEN) continue;
    else {
      if (kind === SENTENCE_END || code === FULL_STOP) slot = ALWAYS;
      if (kind === SENTENCE_END || (code === FULL_STOP && units[end] === SPACE)) sentence += 1;
      previous = -1;
    }
    // Half of a surrogate pair says nothing of the whole.
    if (code < 0xd800 || (code >= 0xe000 && code <= 0xffff)) SLOTS[code] = slot;
    previousStart = at;
  }
  rooms.push(room);
}

/** The terms of any text, in order, repeats included. */
export function termsOf(text: string): number[] {
  const terms: number[] = [];
  scanTerms(normalise(text), (term) => terms.push(term));
  return terms;
}
