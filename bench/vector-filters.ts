// A filtered search by meaning beside the unfiltered one, on generated vectors: [--vectors 100000] [--keep FOLDER]
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import type * as Library from "../src/index.ts";
import { millisecondsOf, percentile, report, rounded, scratchFolder, seeded } from "./measure.ts";

const DIMENSIONS = 384;
const SUBJECTS = 200;
const QUESTIONS = 60;
const DOCUMENTS_A_CALL = 2_500;
const YEAR_MS = 365 * 86_400_000;
const { values: options } = parseArgs({
  options: { vectors: { type: "string", default: "100000" }, keep: { type: "string" } },
});
const size = Number(options.vectors);
const { openMemory }: typeof Library = await import(new URL("../dist/api/index.mjs", import.meta.url).href);

// The model adds up a fixed direction for each word. It answers at once, where a real one would add to both sides.
const directions = new Map<string, number[]>();
function embed(text: string): number[] {
  const sum = new Array<number>(DIMENSIONS).fill(0);
  for (const word of text.split(" ")) {
    if (!directions.has(word)) {
      const random = seeded(
        [...word].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0)!, 0x01000193), 7),
      );
      directions.set(
        word,
        sum.map(() => Math.round(20 * random() - 10)),
      );
    }
    const direction = directions.get(word)!;
    for (let at = 0; at < DIMENSIONS; at++) sum[at]! += direction[at]!;
  }
  return sum;
}
const model = createServer(async (request, response) => {
  const { input } = (await json(request)) as { input: string[] };
  response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: embed(text) })) }));
}).listen(0, "127.0.0.1");
await once(model, "listening");

/** Words of its subject, and words that all subjects share. */
function textOn(subject: number, length: number, random: () => number): string {
  const word = (at: number): string =>
    at % 2 ? `w${Math.floor(3_000 ** random())}` : `s${subject}x${Math.floor(40 ** random())}`;
  return Array.from({ length }, (_, at) => word(at)).join(" ");
}

/** `apart` holds two subjects of its own, and so lies far from most questions. The others are spread over all. */
function projectOf(subject: number, draw: number): string {
  return subject < 2 ? "apart" : draw < 0.01 ? "hundredth" : draw < 0.11 ? "tenth" : draw < 0.61 ? "half" : "rest";
}

const home = options.keep ?? scratchFolder();
const open = (index_from: number): Promise<Library.Haima> => {
  const url = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
  const embeddings = { url, model: "words", batch_size: 500, index_from, query_timeout_seconds: 60 };
  return openMemory({ upkeep: false, home, environment: { HOME: home }, directory: home, embeddings });
};
const start = Date.UTC(2024, 0);
const memory = await open(8_000);
for (let from = (await memory.status()).memories; from < size; from += DOCUMENTS_A_CALL) {
  const random = seeded(from);
  const records = Array.from({ length: Math.min(DOCUMENTS_A_CALL, size - from) }, (_, at) => {
    const subject = Math.floor(random() * SUBJECTS);
    const [text, project] = [textOn(subject, 20, random), projectOf(subject, random())];
    return { kind: "document" as const, part: String(at), text, project, time: start + ((from + at) / size) * YEAR_MS };
  });
  const files = [{ path: `/notes/${from}.md`, modified: start, cursor: null, fingerprint: null, records }];
  await memory.upload({ files, last: from + DOCUMENTS_A_CALL >= size });
}
if ((await memory.status()).backlog.embeddings) await memory.reindex({});

const random = seeded(-1);
const questions = Array.from({ length: QUESTIONS }, () => textOn(Math.floor(random() * SUBJECTS), 8, random));
const FILTERS = {
  none: {},
  ...Object.fromEntries(["half", "tenth", "hundredth", "apart"].map((project) => [project, { project }])),
  last_fortnight: { since: "2024-12-17" },
};
const ask = async (from: Library.Haima, query: string, filter: object): Promise<string[]> => {
  const { results, degraded } = await from.search({ query, mode: "vector", limit: 10, budget: 4_000, ...filter });
  if (degraded) throw new Error(degraded);
  return results.map(({ id }) => id);
};

const rows = Object.entries(FILTERS).map(([name, filter]) => ({
  name,
  filter,
  first: 0,
  warm: [] as number[],
  written: [] as number[],
}));
for (const row of rows) row.first = await millisecondsOf(() => ask(memory, questions[0]!, row.filter));
// In turns, so that a busy machine slows all alike.
for (const query of [...questions, ...questions])
  for (const { filter, warm } of rows) warm.push(await millisecondsOf(() => ask(memory, query, filter)));
for (const [at, query] of questions.slice(0, 20).entries()) {
  await memory.isolateProject({ project: "empty", isolated: at % 2 === 0 });
  for (const { filter, written } of rows) written.push(await millisecondsOf(() => ask(memory, query, filter)));
}

const exact = await open(2 * size);
const ratio = (times: number[], plain: number[]): number => rounded(percentile(times, 0.5) / percentile(plain, 0.5));
for (const { name, filter, first, warm, written } of rows) {
  let [found, wanted] = [0, 0];
  for (const query of questions) {
    const [ours, best] = [await ask(memory, query, filter), await ask(exact, query, filter)];
    found += best.filter((id) => ours.includes(id)).length;
    wanted += best.length;
  }
  report({
    filter: name,
    first_ms: rounded(first),
    p50_ms: rounded(percentile(warm, 0.5)),
    against_unfiltered: ratio(warm, rows[0]!.warm),
    after_a_write: ratio(written, rows[0]!.written),
    of_exact_ten: `${found} of ${wanted}`,
  });
}
process.exit();
