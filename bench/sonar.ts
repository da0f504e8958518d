// Sonar and entities. Arguments: saving|retrieval|scripts SUITE [EVERY]
import { join } from "node:path";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { Converter } from "opencc-js";
import { derivedId } from "../src/base/ids.ts";
import { entitiesOf } from "../src/base/text/entities.ts";
import { sonarOf } from "../src/base/text/sonar.ts";
import { openMemory } from "../src/index.ts";
import { report, rounded, scratchFolder } from "./measure.ts";
import { percentages, scorerFor } from "./scoring.ts";
import { type Haystack, readSuite, writeHaystack } from "./suites.ts";

type Document = NonNullable<Haystack["documents"]>[number];

const LONG = 1_000;

const tokensOf = (text: string): number => encode(text, { disallowedSpecial: new Set() }).length;
const percent = (share: number): number => rounded(share * 100, 1);
const sourceOf = ({ title, text }: Document): string => `${title ? `# ${title}\n\n` : ""}${text}`;

function lineOf(document: Document): Promise<string> {
  return sonarOf({
    id: derivedId("m", document.id),
    text: sourceOf(document),
    title: document.title ?? null,
    importance: 0.5,
  });
}

async function savingOf(documents: Document[]): Promise<object> {
  const rows: { source: number; line: number }[] = [];
  for (const document of documents)
    rows.push({ source: tokensOf(sourceOf(document)), line: tokensOf(await lineOf(document)) });
  const total = (field: "source" | "line"): number => rows.reduce((sum, row) => sum + row[field], 0);
  return {
    texts: rows.length,
    mean_tokens: Math.round(total("source") / rows.length),
    saved: percent(1 - total("line") / total("source")),
    texts_saving_90: percent(rows.filter(({ source, line }) => line <= source / 10).length / rows.length),
  };
}

/** A suite may have no text over 1,000 tokens, so its longest are also measured alone and joined in pairs. */
async function saving(documents: Document[]): Promise<object> {
  const long = documents.filter(({ text }) => text.length > LONG);
  const pairs = long.flatMap(({ id, text }, at) => (at % 2 ? { id, text: `${long[at - 1]!.text}\n\n${text}` } : []));
  const isOver = (document: Document): boolean => tokensOf(sourceOf(document)) > LONG;
  return {
    over_1000_tokens: await savingOf(documents.filter(({ text }) => text.length > LONG * 0.8).filter(isOver)),
    over_1000_characters: await savingOf(long),
    pairs_over_1000_tokens: await savingOf(pairs.filter(isOver)),
    every_50th: await savingOf(documents.filter((_, at) => at % 50 === 0)),
  };
}

/** The longest opening of no more tokens than the whole line, its id and punctuation included. */
function openingOf(text: string, tokens: number): string {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (tokensOf(text.slice(0, middle)) <= tokens) low = middle;
    else high = middle - 1;
  }
  return text.slice(0, low);
}

async function searched(documents: Document[], haystack: Haystack): Promise<object> {
  const home = scratchFolder();
  const memory = await openMemory({
    upkeep: false,
    environment: { HOME: home, HAIMA_HOME: join(home, "store") },
    directory: home,
  });
  try {
    writeHaystack({ documents }, join(home, "files"));
    await memory.ingest({ paths: [join(home, "files")] });
    const score = scorerFor(haystack);
    const rows = [];
    for (const question of haystack.queries)
      rows.push(score(question, await memory.search({ query: question.text, budget: 20_000 })));
    return percentages(rows);
  } finally {
    await memory.close();
  }
}

async function retrieval(documents: Document[], haystack: Haystack): Promise<object> {
  const lines: Document[] = [];
  for (const document of documents) lines.push({ id: document.id, text: await lineOf(document) });
  const sizes = lines.map(({ text }) => tokensOf(text));
  const openings = documents.map((document, at) => ({
    id: document.id,
    text: openingOf(sourceOf(document), sizes[at]!),
  }));
  return {
    mean_line_tokens: Math.round(sizes.reduce((sum, size) => sum + size) / sizes.length),
    sonar: await searched(lines, haystack),
    openings: await searched(openings, haystack),
  };
}

/** The other script comes from OpenCC's phrase-aware converter, which is not the folding that haima uses. */
async function scripts(documents: Document[]): Promise<object> {
  const [toTraditional, toSimplified] = [Converter({ from: "cn", to: "tw" }), Converter({ from: "tw", to: "cn" })];
  const keysOf = async (text: string): Promise<Set<string>> => new Set((await entitiesOf(text)).map(({ key }) => key));
  let [alike, shared, all] = [0, 0, 0];
  for (const { text } of documents) {
    const isTraditional =
      (text.match(/[這個為國於與時]/g)?.length ?? 0) > (text.match(/[这个为国于与时]/g)?.length ?? 0);
    const [own, other] = [await keysOf(text), await keysOf((isTraditional ? toSimplified : toTraditional)(text))];
    const union = new Set([...own, ...other]).size;
    const both = own.size + other.size - union;
    alike += Number(both === union);
    shared += both;
    all += union;
  }
  return {
    texts: documents.length,
    texts_alike: percent(alike / documents.length),
    entities_alike: percent(shared / all),
  };
}

const MEASURES = { saving, retrieval, scripts };
const [measure, path, every = "1"] = process.argv.slice(2) as [keyof typeof MEASURES, string, string?];
const { name, haystacks } = readSuite(path);
const chosen = haystacks[0]!.documents!.filter((_, at) => at % Number(every) === 0);
report({ measure, suite: name, ...(await MEASURES[measure](chosen, haystacks[0]!)) });
