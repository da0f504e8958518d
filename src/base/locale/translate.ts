// The panel bundles this file, so it imports nothing.

export type Language = "en" | "zh-Hant" | "zh-Hans";

/** From English into one language. `{}` in a key stands for any text, which its translation places by `{}` or `{2}`. */
export type Catalogue = Record<string, string>;

interface Pattern {
  /** Its longest fixed part, which rules most patterns out cheaply. */
  mark: string;
  fixedLength: number;
  sentences: number;
  expression: RegExp;
  /** For each value, whether it stands in quotes, and so is the user's own text. */
  isQuoted: boolean[];
  translation: string;
}

const BETWEEN_SENTENCES = /(?<=[.?]) +(?=\S)/;
const MOST_SENTENCES = 4;
/** Matching is polynomial in a pattern's values, so a longer run of text stays as it is. */
const LONGEST = 600;

const compiled = new WeakMap<Catalogue, Pattern[]>();

/** Of a browser's tag or a POSIX locale. */
export function languageOf(tag: string): Language {
  if (!/^zh/i.test(tag)) return "en";
  return /hant|^zh[-_](?:tw|hk|mo)/i.test(tag) ? "zh-Hant" : "zh-Hans";
}

function compile(key: string, translation: string): Pattern {
  const parts = key.split("{}");
  const escaped = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return {
    mark: parts.toSorted((a, b) => b.length - a.length)[0]!,
    fixedLength: parts.join("").length,
    sentences: key.split(BETWEEN_SENTENCES).length,
    expression: new RegExp(`^${escaped.join("(.*?)")}$`, "s"),
    isQuoted: parts.map((part) => /["“]$/.test(part)),
    translation,
  };
}

/** The most particular first. */
function patternsOf(catalogue: Catalogue): Pattern[] {
  if (!compiled.has(catalogue)) {
    const patterns = Object.entries(catalogue).flatMap(([key, text]) => (key.includes("{}") ? compile(key, text) : []));
    compiled.set(
      catalogue,
      patterns.sort((a, b) => b.fixedLength - a.fixedLength),
    );
  }
  return compiled.get(catalogue)!;
}

function lookUp(catalogue: Catalogue, text: string, sentences: number): string | undefined {
  if (Object.hasOwn(catalogue, text)) return catalogue[text];
  if (text.length > LONGEST) return undefined;
  for (const { mark, expression, isQuoted, translation, ...pattern } of patternsOf(catalogue)) {
    const values = pattern.sentences === sentences && text.includes(mark) && expression.exec(text)?.slice(1);
    if (!values) continue;
    let next = 0;
    return translation.replace(/\{(\d?)\}/g, (_whole, number) => {
      const at = number ? Number(number) - 1 : next++;
      const value = values[at]!;
      // A value of several words may be a message itself. One word is more likely a name.
      if (isQuoted[at]) return value;
      return catalogue[`=${value}`] ?? (value.includes(" ") ? (lookUp(catalogue, value, 1) ?? value) : value);
    });
  }
  return undefined;
}

/** Sentence by sentence. One that the catalogue lacks stays in English, and so does every name and path. */
export function translate(catalogue: Catalogue, text: string): string {
  const sentences = text.trim().split(BETWEEN_SENTENCES);
  let [result, isTranslated, needsSpace] = ["", false, false];
  for (let at = 0; at < sentences.length; ) {
    let length = Math.min(MOST_SENTENCES, sentences.length - at);
    const run = (): string | undefined => lookUp(catalogue, sentences.slice(at, at + length).join(" "), length);
    let found = run();
    for (; found === undefined && length > 1; found = run()) length--;
    result += (needsSpace ? " " : "") + (found ?? sentences[at]);
    needsSpace = !/[。？]$/.test(result);
    isTranslated ||= found !== undefined;
    at += length;
  }
  return isTranslated ? result : text;
}
