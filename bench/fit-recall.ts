// Fits what recall tells and when, and tests each developer on the others' weights: PATH… [--cache FOLDER] [--wake-up]
// With --model FOLDER, an embedding model is used too.
import { parseArgs } from "node:util";
import { GATE_WEIGHTS, SENTENCE_WEIGHTS } from "../src/recall/unasked/weights.ts";
import { played } from "./histories.ts";
import { report, scratchFolder } from "./measure.ts";
import { figuresOf, fitGate, fitSentences, type History, type Model, outcomesOf } from "./recall-fitting.ts";
import { readSuite, suitePaths } from "./suites.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cache: { type: "string" },
    "wake-up": { type: "boolean", default: false },
    model: { type: "string" },
    quiet: { type: "string", default: "0.9" },
  },
});
const cache = values.cache ?? scratchFolder();

const histories: History[] = [];
for (const { name, haystacks } of suitePaths(positionals).map(readSuite)) {
  for (const haystack of haystacks.filter(({ moments }) => moments)) {
    const conversations = await played(haystack, cache, values["wake-up"], values.model);
    histories.push({ suite: haystacks.length > 1 ? name : "others", developer: haystack.id!, conversations });
  }
}

function fitted(chosen: History[]): Model {
  const sentences = fitSentences(chosen);
  return { sentences, gate: fitGate(chosen, sentences, Number(values.quiet)) };
}

function reportSuites(label: object, modelFor: (history: History) => Model): void {
  const outcomes = new Map(histories.map((history) => [history, outcomesOf(history, modelFor(history))]));
  const figures = (some: History[]): object => figuresOf(some.flatMap((history) => outcomes.get(history)!));
  for (const history of histories) report({ ...label, developer: history.developer, ...figures([history]) });
  for (const suite of new Set(histories.map(({ suite }) => suite)))
    report({ ...label, suite, ...figures(histories.filter((history) => history.suite === suite)) });
  report({ ...label, suite: "all", ...figures(histories) });
}

reportSuites({ weights: "the others'" }, (history) => fitted(histories.filter((other) => other !== history)));
const model = fitted(histories);
reportSuites({ weights: "everyone's" }, () => model);
reportSuites({ weights: "the product's" }, () => ({ sentences: SENTENCE_WEIGHTS, gate: GATE_WEIGHTS }));
report(model);
