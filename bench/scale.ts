// How import and latency grow, on generated Chinese documents: [SIZE…], default 20000 200000
import { createReadStream, rmSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { latencyOf, mediansOf, millisecondsOf, percentile, report, rounded, scratchFolder, seeded } from "./measure.ts";
import { mine, startMcp } from "./product.ts";
import { writeHaystack } from "./suites.ts";

const QUESTIONS = 200;
const TURNS = 11;
const random = seeded(1);
/** Zipf's law, as in real text: a few are everywhere, and most are rare. */
const zipf = <Item>(items: Item[]): Item => items[Math.floor(3 * (items.length / 3 + 1) ** random() - 3)]!;
const characters = Array.from({ length: 4_000 }, (_, n) => String.fromCodePoint(0x4e10 + n * 5));
const words = Array.from({ length: 80_000 }, (_, n) =>
  Array.from({ length: n < 30 ? 1 : 2 + (n % 5 ? 0 : 1) }, () => zipf(characters)).join(""),
);
const phrase = (length: number, from = words): string => Array.from({ length }, () => zipf(from)).join("");
const sentence = (): string => `${phrase(6)}，${phrase(7)}。`;

const stores: { size: number; env: Record<string, string>; questions: string[]; turns: Record<string, number>[] }[] =
  [];
let firstPeak = 0;
for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20_000, 200_000]) {
  const root = scratchFolder();
  const env = { HOME: root, HAIMA_HOME: join(root, "home") };
  const questions: string[] = [];
  let [seconds, peak] = [0, 0];
  for (const [project, share] of Object.entries({ most: 0.889, tenth: 0.1, hundredth: 0.01, thousandth: 0.001 })) {
    const documents = Array.from({ length: Math.round(size * share) }, (_, n) => ({
      id: `d${n}`,
      text: Array.from({ length: 14 }, sentence).join(""),
    }));
    for (const { text } of documents.slice(0, questions.length ? 0 : QUESTIONS))
      questions.push(`${text.slice(40, 52)}${phrase(2)}？`);
    writeHaystack({ documents }, join(root, project));
    const run = mine(join(root, project), ["--project", project], env);
    seconds += run.seconds;
    peak = Math.max(peak, run.peak_mb);
    rmSync(join(root, project), { recursive: true });
  }
  const server = await startMcp(env);
  const plain = await latencyOf(questions, (query) => server.search({ query }));
  const common = questions.map(() => phrase(3, words.slice(0, 30)));
  const common_terms_p50_ms = (await latencyOf(common, (query) => server.search({ query }))).p50_ms;
  // Each question goes to the whole store and to each project. The order shifts, as the first to ask reads the disk.
  const scopes = [undefined, "tenth", "hundredth", "thousandth"].map((project) => ({ project, times: [] as number[] }));
  for (const [at, query] of [...questions, ...questions].entries())
    for (const { project, times } of [...scopes, ...scopes].slice(at % 4, (at % 4) + 4))
      times.push(await millisecondsOf(() => server.search({ query, project })));
  const against = ({ times }: (typeof scopes)[number]): number =>
    rounded(percentile(times, 0.5) / percentile(scopes[0]!.times, 0.5));
  const project_against_whole = Object.fromEntries(scopes.slice(1).map((scope) => [scope.project, against(scope)]));
  const memory = { peak_mb: peak, searching_mb: server.residentMegabytes() };
  await server.close();
  firstPeak ||= peak;
  stores.push({ size, env, questions, turns: [] });
  report({
    documents: size,
    import_s: rounded(seconds, 1),
    ...memory,
    ...plain,
    common_terms_p50_ms,
    project_against_whole,
    peak_against_first: rounded(peak / firstPeak),
  });
}

// A small store stays in the system's memory, and a large one may not, so here each is read through first.
// The machine's speed drifts, so they take turns.
for (let turn = 0; turn < TURNS; turn++) {
  for (const { env, questions, turns } of stores) {
    await finished(createReadStream(join(env.HAIMA_HOME!, "haima.db")).resume());
    const server = await startMcp(env);
    turns.push({ ...(await latencyOf(questions, (query) => server.search({ query }))) });
    await server.close();
  }
}
for (const { size, turns } of stores) report({ documents: size, in_memory: mediansOf(turns) });
