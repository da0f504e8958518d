import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import type { Failure, Remedy } from "./remedy.ts";

/** A failure, with the conversation that met it. */
export type Met = Failure & { conversation: string };

/** One time that a remedy got past a failure. */
export interface Success {
  failure: Met;
  remedy: Remedy;
}

/** A failure and what got past it, as all of a project's steps show them. */
export interface Learnt {
  /** The same in every store that has these steps. */
  key: string;
  /** The success that is given as the example. */
  best: Success;
  successes: Success[];
  /** Newest first. */
  failures: Met[];
  conversations: number;
  worked: number;
  /** When the remedy last worked. */
  time: number;
  failedAgain: number;
  /** The remedy failed the last times that it was tried. */
  hasStopped: boolean;
}

/** A command that is needed first, or a flag left out, may cure an error of many faces. Other remedies belong to one. */
export function lessonKeyOf({ cause, program }: Failure, { kind, key, rule, bypass, refused }: Remedy): string {
  const tool = program.split(" ")[0];
  const subject =
    kind === "first"
      ? key
      : bypass && kind === "changed"
        ? `${program} ${key}`
        : (rule ?? `${tool} ${refused ?? cause}`);
  return derivedId("", kind, subject);
}

/** A remedy that worked before may fail once for another reason. */
const FAILURES_TO_STOP = 2;

function learntFrom(key: string, successes: Success[], byCause: Map<number | string, Met[]>): Learnt {
  const signs = new Set(successes.map(({ failure, remedy }) => remedy.rule ?? failure.cause));
  const tools = new Set(successes.map(({ failure }) => failure.program.split(" ")[0]));
  const isOwn = ({ program }: Met): boolean =>
    successes[0]!.remedy.kind !== "changed" || tools.has(program.split(" ")[0]);
  const failures = [...new Set([...signs].flatMap((sign) => byCause.get(sign)!.filter(isOwn)))].sort(
    (a, b) => b.time - a.time,
  );
  const ways = [...groupBy(successes, ({ remedy }) => remedy.key)].map(([way, own]) => {
    const misses = failures.filter(({ tried }) => tried.includes(way));
    const since = misses.filter(({ time }) => time > own[0]!.failure.time).length;
    return { own, misses, hasStopped: since >= Math.min(own.length, FAILURES_TO_STOP) };
  });
  const standing = ways.filter(({ hasStopped }) => !hasStopped);
  // A fix leads a bypass, but whether a rule is obeyed or silenced is a project's habit.
  const rank = ({ own }: (typeof ways)[number]): number => {
    const { kind, bypass } = own[0]!.remedy;
    if (kind === "edit") return own.length / 2 + Math.max(...own.map(({ remedy }) => remedy.said!.worth));
    return bypass ? 0 : own.length;
  };
  const { own, misses, hasStopped } = (standing.length > 0 ? standing : ways).sort((a, b) => rank(b) - rank(a))[0]!;
  const uses = groupBy(own, ({ remedy }) => remedy.command);
  const faces = groupBy(own, ({ failure }) => failure.cause);
  const worthOf = ({ failure, remedy: { command, said } }: Success): number =>
    command === undefined
      ? said!.worth
      : uses.get(command)!.length + faces.get(failure.cause)!.length + (said?.worth ?? 0) / 2 - command.length / 200;
  const best = own.toSorted((a, b) => worthOf(b) - worthOf(a))[0]!;
  const worked = new Set(own.map(({ remedy }) => remedy.sources.at(-1))).size;
  const conversations = new Set(failures.map(({ conversation }) => conversation)).size;
  return {
    key,
    best,
    successes,
    failures,
    conversations,
    worked,
    time: own[0]!.remedy.time,
    failedAgain: misses.length,
    hasStopped,
  };
}

const isEdit = ({ best }: Learnt): number => Number(best.remedy.kind === "edit");

const isBypass = ({ best }: Learnt): number => Number(best.remedy.bypass === true);

/** The most repeated first. A fix leads a bypass, and a command says more than a sentence about an edit. */
export function byRepeats(a: Learnt, b: Learnt): number {
  return b.conversations - a.conversations || isBypass(a) - isBypass(b) || b.worked - a.worked || isEdit(a) - isEdit(b);
}

/** The lessons of these failures, which come newest first. The most repeated leads. */
export function lessonsOf(failures: Met[]): Learnt[] {
  const byCause = new Map<number | string, Met[]>();
  for (const failure of failures)
    for (const sign of [failure.cause, ...failure.rules])
      if (!byCause.get(sign)?.push(failure)) byCause.set(sign, [failure]);
  const successes = failures.flatMap((failure) => failure.remedies.map((remedy) => ({ failure, remedy })));
  const all = [...groupBy(successes, ({ failure, remedy }) => lessonKeyOf(failure, remedy))].map(([key, own]) =>
    learntFrom(key, own, byCause),
  );
  // Of two ways past one error, the rarer would only be a second line about it.
  const leads = new Map<number | string, Learnt>();
  const signOf = ({ best }: Learnt): number | string => best.remedy.rule ?? best.failure.cause;
  const rank = (learnt: Learnt): number => (learnt.hasStopped ? 0 : 2 * learnt.worked - isEdit(learnt));
  for (const learnt of all.toSorted((a, b) => rank(a) - rank(b))) leads.set(signOf(learnt), learnt);
  const kept = all.filter((learnt) => learnt.hasStopped || leads.get(signOf(learnt)) === learnt);
  // Its failures still show how that error can look.
  for (const rarer of all.filter((learnt) => !kept.includes(learnt)))
    leads
      .get(signOf(rarer))!
      .successes.push(...rarer.successes.filter(({ failure }) => failure.cause === rarer.best.failure.cause));
  return kept.sort(byRepeats);
}
