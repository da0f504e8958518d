// Fits the weights of `weak`, and tests each store on weights from the others: PATH… [--stores FOLDER]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findPassages } from "../src/recall/search/search.ts";
import { oddsOf, type Signals } from "../src/recall/search/weak.ts";
import { calibrate, fitOdds, type Verdict } from "./descent.ts";
import { report, scratchFolder } from "./measure.ts";
import { percentages, scorerFor } from "./scoring.ts";
import { withStore } from "./stores.ts";
import { readSuite, suitePaths } from "./suites.ts";

/** The share of good answers that may be called weak. */
const DOUBTS = { document: 0.035, chat: 0.04, session: 0.075 };
/** Of a store's questions, at most about this many are asked. */
const MOST_ASKED = 600;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { stores: { type: "string" } } });
const stores = values.stores ?? scratchFolder();

const cases: (Verdict & { suite: string; fold: number; model: keyof typeof DOUBTS })[] = [];
for (const { name, haystacks } of suitePaths(positionals).map(readSuite)) {
  const first = cases.length;
  const every = Math.ceil(haystacks.reduce((sum, { queries }) => sum + queries.length, 0) / MOST_ASKED);
  for (const [index, haystack] of haystacks.entries()) {
    const score = scorerFor(haystack);
    await withStore(haystack, join(stores, `${name}-${index}`), async (context) => {
      for (const question of haystack.queries.filter((_, at) => at % every === 0)) {
        const { hits, confidence } = await findPassages(context, {
          query: question.text,
          filter: {},
          mode: "keyword",
          limit: 20,
          folds: true,
        });
        const results = hits.map(({ passage }) => ({ source: passage.memory.source, text: passage.text.trim() }));
        const { doubts, abstains } = score(question, { results, weak: false });
        if (hits.length === 0 || (doubts ?? abstains) === undefined) continue;
        const model = hits[0]!.match!.genre;
        cases.push({
          suite: name,
          fold: index % 3,
          model,
          signals: confidence!.signals[0]!,
          isAnswered: doubts !== undefined,
          weight: 1,
        });
      }
    });
  }
  // Each suite counts alike, and one with no unanswerable question only guards against doubts.
  const own = cases.slice(first);
  for (const one of own) one.weight = (own.some(({ isAnswered }) => !isAnswered) ? 1 : 0.1) / own.length;
}

function figuresOf(rows: [(typeof cases)[number], Signals][], label: object): void {
  for (const suite of new Set(rows.map(([one]) => one.suite))) {
    const figures = rows
      .filter(([one]) => one.suite === suite)
      .map(([{ signals, isAnswered }, weights]) => ({
        [isAnswered ? "doubts" : "abstains"]: Number(oddsOf(signals, weights) < 0),
      }));
    report({ ...label, suite, ...percentages(figures) });
  }
}

/** No suite of chats between people has unanswerable questions, so chats borrow the weights of sessions. */
function weightsFor(model: keyof typeof DOUBTS, chosen: typeof cases): Signals {
  const of = (genre: string): typeof cases => chosen.filter((one) => one.model === genre);
  return calibrate(fitOdds(of(model === "chat" ? "session" : model)), of(model), DOUBTS[model]);
}

for (const model of new Set(cases.map((one) => one.model))) {
  const own = cases.filter((one) => one.model === model);
  const folds = [0, 1, 2].map((fold) =>
    weightsFor(
      model,
      cases.filter((one) => one.fold !== fold),
    ),
  );
  figuresOf(
    own.map((one) => [one, folds[one.fold]!]),
    { model, held_out: "each" },
  );
  const weights = weightsFor(model, cases);
  figuresOf(
    own.map((one) => [one, weights]),
    { model, held_out: "none" },
  );
  report({ model, weights });
}
