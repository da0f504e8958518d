// Fits the weights of sessions, and tests each store on weights from the others: PATH… [--stores FOLDER] [--pull 0.1]
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { type Features, scoreOf } from "../src/recall/search/features.ts";
import { findPassages } from "../src/recall/search/search.ts";
import { WEIGHTS } from "../src/recall/search/weights.ts";
import { fitRanker, type Ranking } from "./descent.ts";
import { report, scratchFolder } from "./measure.ts";
import { type Figures, percentages, scorerFor } from "./scoring.ts";
import { withStore } from "./stores.ts";
import { readSuite, suitePaths } from "./suites.ts";

const CANDIDATES = 120;
const SAME_CONVERSATION = 0.01;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { stores: { type: "string" }, pull: { type: "string", default: "0.1" } },
});
const stores = values.stores ?? scratchFolder();

interface Case extends Ranking {
  suite: string;
  /** Stores are held out in three folds. */
  fold: number;
  withAlso: boolean;
  figures(weights: Features): Figures;
}

const cases: Case[] = [];
for (const { name, haystacks } of suitePaths(positionals).map(readSuite)) {
  for (const [index, haystack] of haystacks.entries()) {
    const score = scorerFor(haystack);
    await withStore(haystack, join(stores, `${name}-${index}`), async (context) => {
      for (const question of haystack.queries.filter(({ relevant }) => relevant.length > 0)) {
        const evidence = new Map(
          haystack.conversations!.map(({ id, messages }) => [
            id,
            messages.filter(({ id }) => question.relevant.includes(id)),
          ]),
        );
        for (const also of question.also ? [undefined, question.also] : [undefined]) {
          const request = { query: question.text, also, filter: {}, limit: CANDIDATES, folds: true };
          const { hits } = await findPassages(context, { ...request, mode: "keyword" });
          const candidates = hits.map(({ match, passage: { text, memory } }) => {
            const messages = evidence.get(parse(memory.source!).name)!;
            const answers =
              question.answer?.some((answer) => text.includes(answer)) ??
              messages.some((message) => message.text.includes(text));
            const gain = answers ? 1 : messages.length > 0 ? SAME_CONVERSATION : 0;
            return { features: match!.features, gain, text: text.trim(), source: memory.source };
          });
          const figures = (weights: Features): Figures =>
            score(question, {
              results: candidates
                .toSorted((a, b) => scoreOf(b.features, weights) - scoreOf(a.features, weights))
                .slice(0, 50),
            });
          cases.push({ suite: name, fold: index % 3, withAlso: also !== undefined, weight: 1, candidates, figures });
        }
      }
    });
  }
}

function figuresOf(rows: [Case, Features][], label: object): void {
  for (const group of new Set(rows.map(([{ suite, withAlso }]) => `${suite} ${withAlso}`))) {
    const own = rows.filter(([{ suite, withAlso }]) => `${suite} ${withAlso}` === group);
    const [{ suite, withAlso }] = own[0]!;
    report({ ...label, suite, also: withAlso, ...percentages(own.map(([one, weights]) => one.figures(weights))) });
  }
}

// The fit starts from the weights of chats, which no session went into.
const fitted = (chosen: Case[]): Features => fitRanker(chosen, WEIGHTS.chat, Number(values.pull));
const folds = [0, 1, 2].map((fold) => fitted(cases.filter((one) => one.fold !== fold)));
const heldOut = cases.map((one): [Case, Features] => [one, folds[one.fold]!]);
for (const fold of folds.keys())
  figuresOf(
    heldOut.filter(([one]) => one.fold === fold),
    { held_out: fold },
  );
figuresOf(heldOut, { held_out: "each" });
const weights = fitted(cases);
figuresOf(
  cases.map((one) => [one, weights]),
  { held_out: "none" },
);
report({ weights });
