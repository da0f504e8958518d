// Warm search in process, beside Tantivy: SUITE… --python PYTHON_WITH_TANTIVY [--every 1] [--stores FOLDER] [--cpu]
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { termsOf } from "../src/base/text/analyser.ts";
import { labelsOf } from "../src/memory/keyword-index/build.ts";
import { passagesBetween } from "../src/memory/memories/passages.ts";
import { openMemory } from "./built.ts";
import { mediansOf, percentile, report, scratchFolder } from "./measure.ts";
import { withStore } from "./stores.ts";
import { type Haystack, readSuite, suitePaths } from "./suites.ts";

/** Node is still compiling through this many searches. */
const WARMING = 1_500;
const ROUNDS = 7;
/** The machine's speed drifts, so the two take turns of this many questions. */
const TURN = 25;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    python: { type: "string", default: "python3" },
    every: { type: "string", default: "1" },
    stores: { type: "string" },
    // On a busy machine a longer search is more often interrupted, so only processor time compares.
    cpu: { type: "boolean", default: false },
  },
});
if (positionals.length === 0) throw new Error("Name a suite, and `pip install tantivy` first.");

interface Engine {
  timesOf(questions: string[]): Promise<number[]>;
  close(): unknown;
}

/** It is given the passages of the store, and the terms that haima makes of them and of each question. */
async function tantivyOn(haystack: Haystack, root: string): Promise<Engine> {
  const passages = await withStore(haystack, root, ({ db }) => passagesBetween(db, 0, Number.MAX_SAFE_INTEGER));
  const [file, index] = [join(scratchFolder(), "passages.json"), scratchFolder()];
  writeFileSync(
    file,
    JSON.stringify(passages.map((one) => [one.text, termsOf(`${one.text}\n${labelsOf(one)}`).join(" ")])),
  );
  const script = fileURLToPath(new URL("tantivy-peer.py", import.meta.url));
  const peer = spawn(values.python, [script, file, index, values.cpu ? "cpu" : "wall"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
  await lines.next();
  return {
    async timesOf(questions) {
      peer.stdin.write(`${JSON.stringify(questions.map((text) => [...new Set(termsOf(text))].map(String)))}\n`);
      return JSON.parse((await lines.next()).value);
    },
    close: () => peer.stdin.end(),
  };
}

function now(): number {
  if (!values.cpu) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function haimaOn(root: string): Promise<Engine> {
  const environment = { HOME: root, HAIMA_HOME: join(root, "home") };
  const haima = await openMemory({ upkeep: false, environment, directory: root });
  return {
    async timesOf(questions) {
      const times: number[] = [];
      for (const query of questions) {
        const started = now();
        await haima.search({ query });
        times.push(now() - started);
      }
      return times;
    },
    close: () => haima.close(),
  };
}

interface Contest {
  questions: string[];
  engines: Engine[];
}

/** For each of the two engines, the time of every question. */
async function round(contests: Contest[]): Promise<number[][]> {
  const times: number[][] = [[], []];
  for (const { questions, engines } of contests)
    for (let at = 0; at < questions.length; at += TURN)
      for (const [side, engine] of engines.entries())
        times[side]!.push(...(await engine.timesOf(questions.slice(at, at + TURN))));
  return times;
}

function figuresOf([ours, theirs]: number[][]): Record<string, number> {
  const figures: Record<string, number> = {};
  for (const [name, share] of Object.entries({ p50: 0.5, p95: 0.95 })) {
    figures[`${name}_ms`] = percentile(ours!, share);
    figures[`tantivy_${name}_ms`] = percentile(theirs!, share);
    figures[`${name}_ratio`] = percentile(ours!, share) / percentile(theirs!, share);
  }
  return figures;
}

const stores = values.stores ?? scratchFolder();
for (const { name: suite, haystacks } of suitePaths(positionals).map(readSuite)) {
  const contests: Contest[] = [];
  for (const [index, haystack] of haystacks.entries()) {
    const root = join(stores, `${suite}-${index}`);
    const questions = haystack.queries.filter((_, at) => at % Number(values.every) === 0).map(({ text }) => text);
    const tantivy = await tantivyOn(haystack, root);
    contests.push({ questions, engines: [await haimaOn(root), tantivy] });
  }
  const first = await round(contests);
  report({ suite, of: "the first round", ...mediansOf([figuresOf(first)]) });
  for (let asked = first[0]!.length; asked < WARMING; asked += first[0]!.length) await round(contests);
  const rounds: number[][][] = [];
  while (rounds.length < ROUNDS) rounds.push(await round(contests));
  report({ suite, of: "the median warm round", ...mediansOf(rounds.map(figuresOf)) });
  for (const { engines } of contests) for (const engine of engines) await engine.close();
}
