import { simplify } from "./fold.ts";
import { withoutRadicals } from "./variants.ts";

export interface Word {
  /** Simplified, with its case kept. */
  folded: string;
  /** jieba's part of speech for Chinese; `nw` for an unlisted word, `eng` for a word of a spaced script, `kana`, `hangul`, and `x` for the rest. */
  tag: string;
  start: number;
  end: number;
}

export interface Tagged {
  /** The source with full-width letters and digits narrowed. Offsets are into this. */
  text: string;
  words: Word[];
  isJapanese: boolean;
}

interface Jieba {
  tag(text: string, guessesUnlisted: boolean): { word: string; tag: string }[];
}

let loading: Promise<Jieba> | undefined;

/** The dictionary costs a third of a second and 60 MB, so nothing on the search path calls this. */
function loadJieba(): Promise<Jieba> {
  // The native build is an optional dependency. The WebAssembly one gives the same words at a third of the speed.
  loading ??= Promise.all([import("@node-rs/jieba"), import("@node-rs/jieba/dict.js")]).then<Jieba, Jieba>(
    ([{ Jieba }, { dict }]) => Jieba.withDict(dict),
    () => import("jieba-wasm"),
  );
  return loading;
}

const RUNS =
  /([\p{sc=Han}々]+)|([\p{sc=Kana}ー]+)|(\p{sc=Hang}+)|(\p{sc=Hira}+)|((?:[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{M}\d]|(?<=\w)[-_.'’](?=\w))+(?:\+\+|#)?)|\S/gu;

function simplified(run: string): string {
  let folded = "";
  for (const char of run) {
    const simple = String.fromCodePoint(simplify(char.codePointAt(0)!));
    folded += simple.length === char.length ? simple : char;
  }
  return folded;
}

/** Both Chinese scripts give the same words, since they are tagged after folding. */
export async function tagWords(source: string): Promise<Tagged> {
  const text = source
    .toWellFormed()
    .replace(/[０-９Ａ-Ｚａ-ｚ\u2e80-\u2fdf\uff66-\uff9f]+/g, (wide) => withoutRadicals(wide).normalize("NFKC"));
  const isJapanese = (text.match(/\p{sc=Hira}/gu)?.length ?? 0) * 10 > (text.match(/\p{sc=Han}/gu)?.length ?? 0);
  const jieba = !isJapanese && /\p{sc=Han}/u.test(text) ? await loadJieba() : undefined;
  const words: Word[] = [];
  for (const { 0: run, 1: han, 2: kana, 3: hangul, 5: spaced, index } of text.matchAll(RUNS)) {
    const tag = han ? "n" : kana ? "kana" : hangul ? "hangul" : !spaced ? "x" : /\p{L}/u.test(run) ? "eng" : "m";
    // A run of kanji between kana is a word as it stands.
    const parts = han && jieba ? jieba.tag(simplified(han), true) : [{ word: han ? simplified(han) : run, tag }];
    let start = index;
    for (const part of parts) {
      // jieba leaves a word that is not in its dictionary untagged, and such words are mostly names.
      const isUnlisted = han && part.tag === "x" && part.word.length > 1;
      words.push({ folded: part.word, tag: isUnlisted ? "nw" : part.tag, start, end: start + part.word.length });
      start += part.word.length;
    }
  }
  return { text, words, isJapanese };
}
