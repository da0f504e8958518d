import { fold } from "./fold.ts";

/**
 * A test on lower-case or folded text. The English alternatives match whole words. The others match anywhere, as written
 * or folded, and so in either Chinese script; they may hold no capital escape such as `\S`.
 */
export function cue(english: string, ...others: string[]): RegExp {
  return new RegExp([`(?<!\\w)(?:${english})(?!\\w)`, ...new Set([...others, ...others.map(fold)])].join("|"));
}

/** English alternatives that need only open a word. */
export function opening(english: string): string {
  return `(?:${english})\\w*`;
}

/** Folded, with typographic apostrophes made plain. */
export function plain(text: string): string {
  return fold(text).replaceAll("’", "'");
}
