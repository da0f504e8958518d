// How often the right version of a changing value comes first. Models come from the HAIMA_* variables.
import { openMemory } from "../src/index.ts";
import { changingValues, LANGUAGES, TODAY } from "./changing-values.ts";
import { report, rounded, scratchFolder } from "./measure.ts";

const SEEDS = [11, 12, 13];
const modes = process.env.HAIMA_EMBEDDINGS_MODEL ? (["keyword", "hybrid"] as const) : (["keyword"] as const);

for (const [language, words] of Object.entries(LANGUAGES)) {
  const outcomes = new Map<string, boolean[]>();
  for (const seed of SEEDS) {
    const home = scratchFolder();
    const memory = await openMemory({ home, directory: home, now: () => TODAY });
    const { notes, probes } = changingValues(words, seed);
    for (const note of notes) await memory.remember(note);
    await memory.reindex({});
    for (const { kind, query, answer } of probes) {
      for (const mode of modes) {
        for (const recency of [undefined, 0]) {
          const { results } = await memory.search({ query, mode, recency });
          const name = `${mode} ${kind}${recency === 0 ? " with recency 0" : ""}`;
          outcomes.set(name, [...(outcomes.get(name) ?? []), results[0]?.text === answer]);
        }
      }
    }
    await memory.close();
  }
  const shares = [...outcomes].map(([name, right]) => [
    name,
    rounded((100 * right.filter(Boolean).length) / right.length, 1),
  ]);
  report({ language, ...Object.fromEntries(shares) });
}
