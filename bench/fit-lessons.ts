// Fits the weights by which a failed command is given a lesson or silence, and scores each developer left out of the fit.
//   fit-lessons SUITE… [--log]
import { parseArgs } from "node:util";
import { groupBy } from "../src/base/group-by.ts";
import { oddsOf, SIGNS, type Signs } from "../src/knowledge/lessons/match.ts";
import { textOf } from "../src/knowledge/lessons/text.ts";
import { descend } from "./descent.ts";
import { type History, holds, play, type Told, type Trial, tell } from "./failures.ts";
import { readSuite, suitePaths } from "./suites.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { log: { type: "boolean" } } });

/** These can only count against a lesson, and the others only for it, whatever a small sample says. */
const AGAINST = new Set(["code"]);
/** The share of the failures that need nothing at which the fitted weights may speak. */
const NOISE = 0.04;
/** A wrong line costs more than a missing one, so the bar is never set much below even odds. */
const MOST_LEEWAY = 0.4;

function fitWeights(developers: Trial[][]): Signs {
  const rows = developers.flatMap((trials) =>
    trials.flatMap(({ snag, repeat, isQuiet, candidates }) => {
      const need = snag ?? repeat;
      // Each kind of snag counts once, however often it came back.
      const alike = trials.filter((other) => (other.snag ?? other.repeat)?.group === need?.group).length;
      if (need && !candidates.some(({ text }) => holds(text, need))) return [];
      return candidates.flatMap(({ signs, text }) => {
        const isRight = need !== undefined && holds(text, need);
        return need || isQuiet ? { signs, isRight, weight: need ? (isRight ? 4 : 1) / alike : 1 } : [];
      });
    }),
  );
  const total = rows.reduce((sum, { weight }) => sum + weight, 0);
  const fitted = descend(
    Object.fromEntries(SIGNS.map((name) => [name, 0])) as Signs,
    0.002,
    300,
    (at, slope) => {
      for (const { signs, isRight, weight } of rows) {
        const error = 1 / (1 + Math.exp(-oddsOf(signs, at))) - Number(isRight);
        for (const name of SIGNS) slope[name]! += (weight * error * signs[name]) / total;
      }
    },
    (name, value) => (name === "base" ? value : AGAINST.has(name) ? Math.min(0, value) : Math.max(0, value)),
  );
  const quiet = developers.flat().filter(({ isQuiet }) => isQuiet);
  const loudest = quiet.map(({ candidates }) => Math.max(...candidates.map(({ signs }) => oddsOf(signs, fitted))));
  const edge = loudest.sort((a, b) => b - a)[Math.floor(NOISE * quiet.length)]!;
  return { ...fitted, base: Math.floor((fitted.base - Math.max(-MOST_LEEWAY, edge)) * 100) / 100 };
}

const percent = (shares: number[]): number =>
  Math.round((1_000 * shares.reduce((sum, share) => sum + share, 0)) / shares.length) / 10;

function scoreOf(developers: Told[][]): object {
  const kinds = developers.flatMap((told) => [
    ...groupBy(
      told.filter(({ trial }) => trial.snag),
      ({ trial }) => trial.snag!.group,
    ).values(),
  ]);
  const quiet = developers.flat().filter(({ trial }) => trial.isQuiet);
  return {
    kinds: kinds.length,
    remedied: percent(kinds.map((own) => own.filter(({ isRemedied }) => isRemedied).length / own.length)),
    quiet: quiet.length,
    quiet_steps: percent(quiet.map(({ text }) => Number(text === ""))),
  };
}

const developers = suitePaths(positionals)
  .map(readSuite)
  .flatMap(({ name, haystacks }) =>
    (haystacks as History[])
      .filter(({ snags }) => snags)
      .map((history) => ({ suite: name, id: history.id, ...play(history) })),
  )
  .map((own, _, all) => ({
    ...own,
    leftOut: tell(own.trials, fitWeights(all.flatMap((other) => (other === own ? [] : [other.trials])))),
  }));

for (const { id, leftOut, lessons } of values.log ? developers : []) {
  console.log(`\n# ${id}`);
  for (const learnt of lessons.slice(0, 14))
    console.log(
      `lesson, ${learnt.conversations} conversations${learnt.hasStopped ? ", stopped" : ""}: ${textOf(learnt)}`,
    );
  for (const { trial, text, isRemedied } of leftOut) {
    const { id: at, snag, isQuiet, command, candidates } = trial;
    const wasOffered = snag && candidates.some((candidate) => holds(candidate.text, snag));
    const verdict = snag
      ? !isRemedied && `${wasOffered ? "passed over" : "missed"} ${snag.group}`
      : isQuiet && text && "noise";
    if (verdict) console.log(`${verdict} at ${at} ${JSON.stringify(command.slice(0, 50))}: ${text}`);
  }
}
const rows = [
  ...developers.map((one) => [one.id!, [one]] as const),
  ...groupBy(developers, ({ suite }) => suite),
  ["all", developers] as const,
];
console.table(Object.fromEntries(rows.map(([name, some]) => [name, scoreOf(some.map(({ leftOut }) => leftOut))])));
console.log("With the weights in the source:");
for (const [name, some] of rows.filter(([, own]) => own.length > 1))
  console.log(name, scoreOf(some.map(({ trials }) => tell(trials))));
const times = developers.flatMap(({ trials }) => trials.map(({ ms }) => ms));
console.log(
  `Mean processor time of a choice: ${(times.reduce((sum, ms) => sum + ms, 0) / times.length).toFixed(1)} ms`,
);
console.log("Fitted to all:", JSON.stringify(fitWeights(developers.map(({ trials }) => trials))));
