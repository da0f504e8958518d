import { type Entity, entitiesIn } from "./entities.ts";
import { fold } from "./fold.ts";
import { inert, oneLine } from "./inert.ts";
import { type Keyword, keywordsIn } from "./keywords.ts";
import { emotionsOf, flagsOf } from "./sonar-cues.ts";
import { countTokens, fitTokens } from "./tokens.ts";
import { tagWords } from "./words.ts";

/** Of a longer text, this much is read: its opening, and stretches spread over the rest. */
const READ_LENGTH = 24_000;
const STRETCH = 2_000;
/** A quote may run this far over its share to end where its clause does. */
const OVERRUN = 1.3;
const QUOTE_SHARE = 0.45;

export interface SonarSource {
  id: string;
  text: string;
  title: string | null;
  importance: number;
}

/** Tokens for the entities, topics and quote together. */
function budgetFor(tokens: number): number {
  return Math.round(Math.min(400, 42 + tokens * 0.014));
}

function sampleOf(text: string): string {
  if (text.length <= READ_LENGTH) return text;
  const count = READ_LENGTH / STRETCH;
  const starts = Array.from({ length: count }, (_, index) =>
    Math.floor((index * (text.length - STRETCH)) / (count - 1)),
  );
  return starts.map((start) => text.slice(start, start + STRETCH)).join("\n");
}

/** Without the characters that separate a line's fields. */
function field(text: string): string {
  return oneLine(inert(text)).replaceAll("|", "¦").replaceAll('"', "'").replaceAll("[", "(").replaceAll("]", ")");
}

/** The run of clauses, within one sentence, that holds the most weight in the tokens allowed. */
function keyQuote(text: string, keywords: Keyword[], budget: number): string {
  const leading = keywords.slice(0, 40);
  let best = { quote: "", score: -1 };
  for (const sentence of text.split(/(?<=[。！？\n])|(?<=[.!?]) /)) {
    const clauses = sentence.split(/(?<=[，；：]|[,;:] )/).map((clause) => ({ clause, cost: countTokens(clause) }));
    for (let from = 0; from < clauses.length; from++) {
      let [quote, spent] = [clauses[from]!.clause, clauses[from]!.cost];
      for (let to = from + 1; to < clauses.length && spent + clauses[to]!.cost <= budget; to++) {
        quote += clauses[to]!.clause;
        spent += clauses[to]!.cost;
      }
      const isCut = spent > budget * OVERRUN;
      if (isCut) quote = `${fitTokens(quote, budget).replace(/(?<=\w) \w*$/, "")}…`;
      const folded = fold(quote);
      const held = leading.reduce((sum, { key, weight }) => sum + (folded.includes(key) ? weight : 0), 0);
      const score = held * (from === 0 ? 1 : 0.85) * (isCut ? 0.8 : 1) * (/^\s*#/.test(quote) ? 0.5 : 1);
      if (score > best.score && /[\p{L}\p{N}]/u.test(quote)) best = { quote, score };
    }
  }
  return best.quote
    .replace(/^[\s#>*-]+/, "")
    .trimEnd()
    .replace(/[，；：。,;:.]$/, "");
}

/** A Chinese name that the quote spells out is listed by its initials, where they cost fewer tokens. */
async function listedName({ name, type }: Entity, quote: string): Promise<string> {
  if (type !== "person" || !/^\p{sc=Han}{3,4}$/u.test(name) || !quote.includes(name)) return name;
  const { pinyin } = await import("pinyin-pro");
  const initials = pinyin(fold(name), {
    pattern: "first",
    toneType: "none",
    surname: "head",
    separator: "",
  }).toUpperCase();
  return countTokens(initials) < countTokens(name) ? initials : name;
}

/** `[SLUG|ENTITIES|topics|"key_quote"|WEIGHT|EMOTIONS|FLAGS]`. The slug is the memory's id. */
export async function sonarOf({ id, text, title, importance }: SonarSource): Promise<string> {
  const sample = sampleOf(text).replace(/^---\r?\n[\s\S]{0,2000}?\n---|<!--.{0,200}?-->|https?:\/\/[!-~]+/g, " ");
  const tagged = await tagWords(title && !sample.includes(title) ? `${title}\n${sample}` : sample);
  const keywords = await keywordsIn(tagged);
  const tokens = (countTokens(sample) * text.length) / (sample.length || 1);
  const budget = budgetFor(tokens);
  const heading = fold(title ?? "");
  const quote = keyQuote(
    sample.toWellFormed(),
    keywords.filter(({ key }) => !heading.includes(key)),
    tokens <= budget ? budget : Math.min(60, budget * QUOTE_SHARE),
  );
  const weights = new Map(keywords.map(({ key, weight }) => [key, weight]));
  const named = entitiesIn(tagged).map((entity) => {
    const usual = 10 * entity.count ** 0.8 * (1 + 1 / (1 + entity.offset / 40));
    return { name: entity.name, key: fold(entity.name), weight: 1.2 * (weights.get(entity.key) ?? usual), entity };
  });
  const entities: string[] = [];
  const topics: string[] = [];
  let said = fold(quote);
  let listed = "";
  let left = Math.min(budget, tokens * 1.5 + 8) - countTokens(quote);
  const ranked: (Keyword & { entity?: Entity })[] = [...named, ...keywords];
  if (title && countTokens(title) <= budget / 3) {
    const entity: Entity = { name: title, key: fold(title), type: "work", count: 1, offset: 0 };
    ranked.push({ ...entity, weight: Number.MAX_VALUE, entity });
  }
  for (const { name, key, entity } of ranked.sort((a, b) => b.weight - a.weight).slice(0, 400)) {
    // The first names are listed even when the quote has them, since they say what the memory is about.
    if (entity && entities.length < 2 ? listed.includes(key) : said.includes(key)) continue;
    const item = field(entity ? await listedName(entity, quote) : name);
    const cost = countTokens(item) + 0.5;
    if (cost > left || (!entity && topics.length >= budget / 7)) continue;
    left -= cost;
    said += `\n${key}`;
    listed += `\n${key}`;
    if (!entities.includes(item)) (entity ? entities : topics).push(item);
  }
  const folded = fold(sample);
  const fields = [
    id,
    entities.join("+") || "???",
    topics.map((topic) => topic.replaceAll("_", "-")).join("_") || "misc",
    `"${field(quote)}"`,
    Number(importance.toFixed(2)),
    emotionsOf(folded, 2).join("+"),
    flagsOf(folded, 2).join("+"),
  ];
  return `[${fields.join("|")}]`;
}
