import { hashOf, normalise } from "./analyser.ts";
import { type Meaning, meaningsOf } from "./dictionary.ts";
import { stemOf } from "./english.ts";
import { fillerMask, isFillerWord } from "./fillers.ts";
import { fold } from "./fold.ts";
import { soundOfKatakana } from "./loanwords.ts";

/** A word of a query, with its offsets in the normalised text, and what it may be in the other language. */
export interface Translation {
  start: number;
  end: number;
  /** Less than 1 where the word says little, or the guess is loose. */
  weight: number;
  meanings: Meaning[];
}

const LONGEST_WORD = 8;
const LONGEST_PHRASE = 3;
/** A pasted page is not translated to its end. */
const TRANSLATED_CHARACTERS = 300;
const LONE_CHARACTER = 0.4;
const LOANWORD = 0.8;

/** Cuts a run of Han characters into the fewest and longest words of the dictionary. */
function wordsOfRun(run: string, offset: number): Translation[] {
  const best: { score: number; words: Translation[] }[] = [{ score: 0, words: [] }];
  for (let end = 1; end <= run.length; end++) {
    best[end] = best[end - 1]!;
    for (let start = Math.max(0, end - LONGEST_WORD); start < end; start++) {
      const meanings = meaningsOf(fold(run.slice(start, end)));
      const score = best[start]!.score + (end - start) ** 1.5;
      if (meanings.length === 0 || score < best[end]!.score) continue;
      const word = { start: offset + start, end: offset + end, weight: end - start > 1 ? 1 : LONE_CHARACTER, meanings };
      best[end] = { score, words: [...best[start]!.words, word] };
    }
  }
  return best.at(-1)!.words;
}

/** Chinese words, Japanese words in kanji that Chinese shares, and English loanwords in katakana. */
export function intoEnglish(query: string): Translation[] {
  const text = normalise(query).slice(0, TRANSLATED_CHARACTERS);
  const mask = fillerMask(text);
  const words = [...text.matchAll(/\p{sc=Han}+/gu)].flatMap(({ 0: run, index }) => wordsOfRun(run, index));
  const loans = [...text.matchAll(/[ァ-ヴー]{2,}/g)].map(({ 0: run, index }) => {
    const sound = soundOfKatakana(run);
    const meanings = sound.length > 1 ? meaningsOf(`~${sound}`) : [];
    return { start: index, end: index + run.length, weight: LOANWORD * Math.min(1, sound.length / 4), meanings };
  });
  return [...words.filter(({ start, end }) => mask.subarray(start, end).includes(0)), ...loans];
}

/** Each English word, and each phrase that the dictionary knows. */
export function fromEnglish(query: string): Translation[] {
  const words = [
    ...normalise(query)
      .slice(0, TRANSLATED_CHARACTERS)
      .matchAll(/[A-Za-z][A-Za-z'’]+/g),
  ]
    .map(({ 0: word, index }) => ({ stem: stemOf(word.toLowerCase()), start: index, end: index + word.length }))
    .filter(({ stem }) => !isFillerWord(hashOf(stem)));
  return words.flatMap(({ start }, first) =>
    words.slice(first, first + LONGEST_PHRASE).map(({ end }, more) => {
      const stems = words.slice(first, first + more + 1).map(({ stem }) => stem);
      return { start, end, weight: 1, meanings: meaningsOf(stems.join(" ")) };
    }),
  );
}
