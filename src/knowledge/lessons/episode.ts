import { changeIn, retryIn } from "./change.ts";
import {
  edits,
  fixes,
  headOf,
  keepsBooks,
  looks,
  operandsOf,
  type Part,
  partsOf,
  purposeOf,
  setsUp,
  shown,
} from "./command.ts";
import { isMiss, type Reading, readFailure } from "./error.ts";
import { LAYOUT, needed, type Preparation, prepares } from "./needed.ts";
import type { Attempt, Event, Failure, Remedy, Run } from "./remedy.ts";
import { respellingIn } from "./respelling.ts";
import { bestSaid, silences, type Wanted } from "./sentence.ts";

/** How many commands after a failure may still belong to it. */
export const REACH = 25;
/** A changed command comes at once, or after a look around. */
const CHANGE_REACH = 5;
const EDIT = { kind: "edit", key: "edit" } as const;
/** A file that says how code is built or run, and is no part of that code. */
const SET_UP =
  /\.(?:jsonc?|toml|ya?ml|ini|cfg|lock|mod|gradle|properties|xml|txt)$|(?:^|[/\\])(?:\.[^/\\]+|\w*file|conftest\.py)$|\.(?:config|setup)\.\w+$|\b(?:setup|settings)\.py$/i;
/** Each is settled in its own way. */
const CONFLICT = /^CONFLICT \(|\bfix conflicts\b|could not apply/m;

/** The names of folders stand in all that is said of a project. */
const withoutPaths = (text: string): string => text.replace(/\S*\/(?=\S)/g, "");

/** Follows one failure through the commands after it. */
class Episode {
  readonly remedies: Remedy[] = [];
  readonly tried: string[] = [];
  readonly #events: Event[];
  readonly #start: Run;
  readonly #failed: Reading;
  readonly #prepared: Preparation[] = [];
  /** A file that a command changed goes by that command's text. */
  readonly #edited: string[] = [];

  constructor(events: Event[], start: Run) {
    this.#events = events;
    this.#start = start;
    this.#failed = start.reading!;
  }

  follow(later: Run[]): void {
    const failed = this.#failed;
    // If the same command soon passes as it is, then whatever came before it was no substitute.
    let isSameOnly = later
      .slice(0, CHANGE_REACH)
      .some(
        ({ step, parts }) =>
          step.outcome === "worked" && parts.some(({ words }) => words.join() === failed.culprit.words.join()),
      );
    for (const [distance, run] of later.entries()) {
      this.#edited.push(...run.step.edited);
      const reach = failed.sort === "call" ? CHANGE_REACH : Number(this.#edited.length === 0);
      const retry: Part | undefined = retryIn(run, failed, distance < reach && !isSameOnly) ?? this.#sameCheckIn(run);
      const isFixer = retry !== undefined && fixes(retry) && !fixes(failed.culprit);
      const before = run.parts.slice(0, retry && run.parts.indexOf(retry) + Number(isFixer));
      this.#edited.push(
        ...before.filter((part) => edits(part) && !prepares(part, run, failed)).map(({ call }) => call),
      );
      if (run.step.outcome === "worked" || retry)
        for (const part of before) if (prepares(part, run, failed)) this.#prepared.push({ part, run });
      isSameOnly ||= !retry && !keepsBooks(failed.culprit) && run.parts.some(keepsBooks);
      if (retry && /worked|failed/.test(run.step.outcome) && this.#endsAt(run, retry, isFixer)) return;
    }
  }

  /** A linter is often run again by another of its names. */
  #sameCheckIn({ parts }: Run): Part | undefined {
    const isLinted = this.#failed.sort === "lint" || purposeOf(this.#failed.culprit) === "lint";
    return isLinted ? parts.findLast((part) => purposeOf(part) === "lint") : undefined;
  }

  /** A run that failed may still have got past this failure: later in its line, or as far as a report on the code. */
  #gotThrough({ reading: again, parts }: Run, retry: Part): boolean {
    if (!again) return false;
    if (parts.indexOf(again.culprit) > parts.indexOf(retry)) return true;
    const isReport =
      again.sort !== "call" || (purposeOf(retry) !== undefined && again.error.length > 3 * this.#failed.error.length);
    return this.#failed.sort === "call" && isReport;
  }

  /** Whether this retry settles the matter, for better or worse. */
  #endsAt(run: Run, retry: Part, isFixer: boolean): boolean {
    const failed = this.#failed;
    const isEdited = this.#edited.length > 0;
    const next = run.parts[run.parts.indexOf(retry) + 1];
    // A filter may have hidden the same error.
    const isFiltered =
      next?.isPiped && /grep|^rg$/.test(next.program) && !failed.parts.some(({ call }) => call === next.call);
    if (failed.sort === "lint" && isEdited)
      return !(isFiltered && run.step.outcome === "worked") && this.#endsRules(run);
    const { isBlamed, ...changed } =
      (!isFixer && (changeIn(run, retry, failed) ?? respellingIn(this.#start, run, retry))) || {};
    const change = isBlamed === undefined ? undefined : (changed as Attempt);
    const first = needed(this.#prepared, failed);
    if (run.step.outcome === "failed") {
      const isSame = !run.reading || run.reading.lines.includes(failed.cause);
      if (isSame || !this.#gotThrough(run, retry)) {
        const attempts = [change, ...(isSame ? [first, isEdited ? EDIT : undefined] : [])];
        this.tried.push(...attempts.flatMap((attempt) => attempt?.key ?? []));
        return isSame || (!change && failed.sort !== "lint");
      }
    } else if (isFiltered && !looks(retry)) return false;
    if (
      change &&
      !isBlamed &&
      next?.isPiped &&
      purposeOf(retry) === "test" &&
      !failed.parts.some(({ isPiped }) => isPiped)
    )
      return false;

    const isSameCall =
      retry.call === failed.culprit.call ||
      purposeOf(retry) !== undefined ||
      keepsBooks(retry) ||
      (!change && operandsOf(failed.culprit).every((word) => retry.call.includes(word)));
    const isSameJob =
      isFixer ||
      headOf(retry).slice(0, 2).join() === headOf(failed.culprit).slice(0, 2).join() ||
      this.#sameCheckIn(run) === retry;
    const isNeeded = isSameJob && (first?.anchor !== undefined || (!isEdited && (isSameCall || isFixer)));
    const byCommand = isBlamed ? change : (isNeeded && first) || (isEdited ? undefined : change);
    if (byCommand)
      this.#add(byCommand, run, {
        about: `${withoutPaths(`${failed.line} ${byCommand.command}`)} ${byCommand.anchor ?? ""} ${byCommand.dropped ?? ""}`,
        shares: 1,
      });
    else if (isEdited && this.#isWorthAnEdit()) {
      const files = this.#edited.map((file) => file.replace(/.*[/\\]/, "")).join(" ");
      this.#add({ ...EDIT, sources: [] }, run, { about: `${failed.line} ${files}`, shares: 2, isEdit: true });
    }
    return true;
  }

  /** An edit of the code that failed is that day's work, and teaches nothing for another day. */
  #isWorthAnEdit(): boolean {
    const { sort, culprit, asserts, isStated } = this.#failed;
    if (!isStated || (this.#failed.sort === "call" && LAYOUT.test(this.#failed.line))) return false;
    if (sort !== "call") return !asserts && this.#edited.every((file) => SET_UP.test(file));
    return !looks(culprit) && !setsUp(culprit);
  }

  #endsRules(run: Run): boolean {
    const { rules, findings, error } = this.#failed;
    const again = run.reading;
    // Code that does not compile is not linted, so its findings only seem gone.
    if (run.step.outcome === "failed" && again?.sort !== "lint" && again?.sort !== "test") return false;
    for (const rule of rules.filter((one) => !again?.rules.includes(one))) {
      const line = findings.get(rule)!;
      const others = [...findings.keys()].filter((other) => other !== rule);
      // The names in a finding are also those of the day's work, so they tell only when nothing else was found.
      const about =
        others.length > 0
          ? line.replace(/`.*?`|\S*[/.(]\S*/g, "")
          : withoutPaths(
              error
                .slice(error.indexOf(line.slice(0, 20)))
                .split("\n", 3)
                .join(" "),
            );
      this.#add({ ...EDIT, rule, line, sources: [] }, run, {
        about,
        rule,
        others,
        isEdit: true,
        shares: 2,
      });
    }
    return true;
  }

  #add(attempt: Attempt, proof: Run, wanted: Wanted): void {
    // The message after the proof may sum up an edit, but is as often about the next job.
    const summary = wanted.isEdit ? this.#events.slice(proof.at + 1, proof.at + 2) : [];
    const until = wanted.isEdit ? proof.at : this.#events.findIndex(({ id }) => id === attempt.sources[0]);
    const all = this.#events.slice(this.#start.at + 1, until);
    // The user may have overruled what the agent first had in mind, or allowed a bypass this once.
    const between = all.slice(all.findLastIndex(({ isPrompt }) => isPrompt) + 1);
    if (attempt.bypass && between.length < all.length) return;
    const said = setsUp(this.#failed.culprit)
      ? undefined
      : (bestSaid(between, { ...wanted, isAtOnce: !all.some(({ step, isPrompt }) => step || isPrompt) }) ??
        bestSaid(summary, { ...wanted, shares: wanted.rule ? Infinity : wanted.shares + 1 }));
    const sources = [...new Set([...attempt.sources, proof.id])];
    const silenced = wanted.isEdit && said && silences(said.text) && ({ key: "silence", bypass: true } as const);
    if (said || !wanted.isEdit) this.remedies.push({ ...attempt, ...silenced, said, sources, time: proof.time });
  }
}

/** The failures of one conversation, each with what got past it. A retry that passes by luck leaves no remedy. */
export function failuresIn(events: Event[]): Failure[] {
  if (!events.some(({ step }) => step?.outcome === "failed")) return [];
  const runs = events.flatMap(({ step, ...event }, at): Run | [] => {
    if (!step) return [];
    const reading = step.outcome === "failed" && step.error ? readFailure(step.command, step.error) : undefined;
    return { ...event, step, at, reading, parts: reading?.parts ?? partsOf(step.command) };
  });
  return runs.flatMap((run, at) => {
    if (!run.reading || isMiss(run.reading)) return [];
    const episode = new Episode(events, run);
    if (!CONFLICT.test(run.reading.error)) episode.follow(runs.slice(at + 1, at + 1 + REACH));
    const { remedies, tried } = episode;
    // Of many errors, the remedy shows which was the cause.
    const anchor = remedies[0]?.anchor;
    const reading = anchor ? readFailure(run.step.command, run.reading.error, anchor)! : run.reading;
    const { parts, culprit, isGuess, isStated, error, why, findings, ...symptom } = reading;
    return { ...symptom, id: run.id, time: run.time, command: shown([culprit]), remedies, tried };
  });
}
