import { hashOf } from "../../base/text/analyser.ts";
import { isCommonWord } from "../../base/text/common-words.ts";
import type { Step } from "../../memory/memories/steps.ts";
import {
  edits,
  fixes,
  headOf,
  isBypass,
  keepsBooks,
  likeness,
  looks,
  type Part,
  partsOf,
  purposeOf,
  setsUp,
  shown,
} from "./command.ts";
import { isMiss, type Reading, readFailure, type Symptom, wordsOf } from "./error.ts";
import { bestSaid, type Said } from "./sentence.ts";

/** A step, or a message, of one conversation. */
export interface Event {
  id: string;
  time: number;
  step?: Step;
  /** The agent's own words. */
  text?: string;
}

/** What got past one failure. */
export interface Remedy {
  kind: "changed" | "first" | "edit";
  /** The same for every use of this remedy. */
  key: string;
  command?: string;
  /** What a changed command lacks of the one that failed, and what it has besides. */
  dropped?: string[];
  added?: string[];
  bypass?: true;
  /** The finding that an edit settled. */
  rule?: string;
  line?: string;
  said?: Said;
  /** Words of the error that the remedy names, such as a package or a folder. */
  anchors: number[];
  /** The steps that show it. */
  sources: string[];
  /** When the retry passed. */
  time: number;
}

type Found = Omit<Remedy, "time">;

export interface Failure extends Symptom {
  id: string;
  time: number;
  command: string;
  remedies: Remedy[];
  /** The keys of the remedies that were tried, and did not get past it. */
  tried: string[];
}

/** How many commands after a failure may still belong to it. */
export const REACH = 25;
/** A changed command comes at once, or after a look around. */
const CHANGE_REACH = 5;
const MOST_NEEDED = 2;
const MOST_BETWEEN = 4;

interface Run extends Event {
  step: Step;
  at: number;
  parts: Part[];
  reading?: Reading;
}

const bare = (word: string): string => word.replace(/^["']|["']$/g, "");
const wordsIn = (parts: Part[]): string[] =>
  parts.flatMap(({ words }) =>
    words.flatMap((word) => (/^-[^=]*=/.test(word) ? word.split(/=(.*)/s, 2) : word)).map(bare),
  );
const without = (words: string[], others: string[]): string[] =>
  [...new Set(words)].filter((word) => !others.includes(word));
const isFlag = (word: string): boolean => /^-|^\w+=/.test(word);

/** A program without the operands that differ each time. */
function keyOf(part: Part): string {
  const head = headOf(part);
  const [first = ""] = part.call
    .split(" ")
    .slice(head.length)
    .filter((word) => !isFlag(word));
  if (fixes(part)) return head.filter((word) => !/^(?:[bn]p?[ux]n?x?|run|exec)$/.test(word)).join(" ");
  // What a tool for files does depends wholly on where.
  const place = /^(?:rm|mkdir|chmod|cp|mv|touch|ln|source|\.|(?:ba)?sh|python3?|node)$/.test(part.program)
    ? bare(first)
        .replace(/\/(?:[^/]*[\d*][^/]*|[^/]*-\w*[A-Z]\w*)?$/, "")
        .split("/")
        .at(-1)
    : "";
  return [...head.slice(0, part.program === "git" ? 2 : 4), place].join(" ").trim();
}

function anchorsOf(failed: Reading, remedy: string): number[] {
  const own = new Set(wordsOf(headOf(failed.culprit).join(" ")));
  const named = wordsOf(remedy).filter((word) => word.length > 2 && !own.has(word) && !isCommonWord(word));
  return [...new Set(named.map(hashOf))].filter((term) => failed.terms.includes(term));
}

/** The part of a later command that does the failed one's job. */
function retryIn({ parts }: Run, failed: Reading, mayDiffer: boolean): Part | undefined {
  const { culprit, sort } = failed;
  const head = headOf(culprit);
  const scoreOf = (part: Part): number => {
    const [other, like] = [headOf(part), likeness(part, culprit)];
    if (part.call === culprit.call) return 2;
    if (/ (?:--help|-h|help|--version)(?: |$)/.test(part.call) || edits(part) !== edits(culprit)) return 0;
    const isSameJob =
      other.join() === head.join() || (head.length > 1 && other.slice(0, head.length).join() === head.join());
    if (isSameJob && (like >= 0.5 || keepsBooks(part))) return 1 + like / 2;
    if (!mayDiffer || (looks(part) && !looks(culprit))) return 0;
    const purposes = [purposeOf(part), purposeOf(culprit)];
    if (sort !== "compile" && !purposes.includes(undefined) && purposes[0] !== purposes[1]) return 0;
    if (sort !== "call") return like >= 0.55 && part.program === culprit.program ? like : 0;
    if (isSameJob) return 0.6 + like / 4;
    if (part.program !== culprit.program && ` ${part.call} `.includes(` ${head.join(" ")} `)) return 0.6;
    // Another subcommand of the same tool is its next job, unless it is given the same things.
    const operands = wordsIn([culprit])
      .slice(head.length)
      .filter((word) => !isFlag(word) && word.length > 2);
    const isGivenSame = operands.some((word) => part.call.includes(word));
    const isRenamed = part.program !== culprit.program || failed.line.includes(head.at(-1)!);
    return like >= 0.5 && (isRenamed || isGivenSame)
      ? like
      : isGivenSame && part.program === culprit.program && !keepsBooks(part)
        ? 0.4
        : 0;
  };
  const scores = parts.map(scoreOf);
  return Math.max(...scores) > 0 ? parts[scores.indexOf(Math.max(...scores))] : undefined;
}

/** The retry with what sets its line up, if that differs from the failed command in a way that could matter. */
function changeIn(run: Run, retry: Part, failed: Reading): Found | undefined {
  const whole = (parts: Part[], part: Part): Part[] => [...parts.slice(0, parts.indexOf(part)).filter(setsUp), part];
  const [was, is] = [whole(failed.parts, failed.culprit), whole(run.parts, retry)];
  // A lone `cd` shows nothing of what it was for.
  const [before, after] = [wordsIn(was), wordsIn(is)];
  const isSaid = (word: string): boolean => word.length > 60 || /^\$\(cat /.test(word);
  const isNamed = (word: string): boolean =>
    word.length > 1 && failed.error.includes(word.replace(/\/[^/]*\.\w+$/, ""));
  const quotedCounts = failed.sort === "call" && !keepsBooks(retry);
  const [dropped, added] = [without(before, after), without(after, before)].map((words) =>
    words.filter((word) => quotedCounts || !isSaid(word)),
  ) as [string[], string[]];
  if (dropped.length + added.length === 0) return undefined;
  const bypass = added.filter((word) => isBypass(retry, word));
  if (failed.sort !== "call" && bypass.length === 0) {
    // Running fewer tests, or others, gets past nothing. Only another way to run the same ones does.
    const isOwn = (word: string): boolean =>
      isFlag(word) || word === "/dev/null" || /^(?:cd|export|source)$/.test(word);
    const setUp = wordsIn(is.slice(0, -1));
    const head = headOf(retry);
    const isOtherWay =
      added.some((word) => /^\w+=/.test(word) || head.includes(word)) ||
      added.some(
        (word) =>
          isFlag(word) && !/^-+(?:v+|q|verbose|quiet|count|run|t|k|g|grep|filter|timeout|race|short|x|s)$/.test(word),
      );
    const isOtherJob = purposeOf(retry) !== purposeOf(failed.culprit) && failed.sort !== "compile";
    if (
      !isOtherWay ||
      isOtherJob ||
      without(added, [...setUp, ...head]).some((word) => !isOwn(word)) ||
      dropped.some((word) => /[/.]/.test(word) && isNamed(word))
    )
      return undefined;
  }
  const telling = (words: string[]): string[] => words.filter((word) => isFlag(word) || /^[a-z][a-z\d:]*$/.test(word));
  const blamed = dropped.filter(isNamed);
  const kept = bypass.length > 0 ? [] : blamed.length > 0 ? blamed : telling(dropped);
  const command = shown(setsUp(retry) ? run.parts.slice(0, run.parts.indexOf(retry) + 2) : is, true);
  return {
    kind: "changed",
    key: bypass.length > 0 ? bypass.join(" ") : `${telling(kept).join(" ")} → ${telling(added).slice(0, 1).join(" ")}`,
    command,
    dropped: kept.filter((word) => !isSaid(word)).slice(0, 3),
    added: (bypass.length > 0 ? bypass : telling(added)).slice(0, 3),
    ...(bypass.length > 0 && { bypass: true }),
    anchors: anchorsOf(failed, [...kept.filter((word) => !isFlag(word) && /[/.]/.test(word))].join(" ")),
    sources: [run.id],
  };
}

/** Whether a program could have cleared the way, as against looking, checking or saving work. */
function prepares(part: Part, failed: Reading): boolean {
  if (looks(part) || edits(part) || part.isPiped || part.program === "" || part.program === "cd") return false;
  if (
    failed.parts.some(({ call }) => call === part.call) &&
    failed.parts.findIndex(({ call }) => call === part.call) < failed.parts.indexOf(failed.culprit)
  )
    return false;
  if (keepsBooks(part))
    return failed.sort === "call" && failed.line.includes(headOf(part).at(-1)!) && !keepsBooks(failed.culprit);
  const purpose = purposeOf(part);
  if (fixes(part)) return failed.sort === "call" || failed.sort === "lint";
  return purpose === undefined || (purpose === "build" && failed.sort !== "compile" && failed.sort !== "lint");
}

function needed(steps: { part: Part; run: Run }[], failed: Reading): Found | undefined {
  const distinct = [...new Map(steps.map((step) => [keyOf(step.part), step])).values()];
  const named = distinct.filter(({ part }) => fixes(part) || anchorsOf(failed, part.call).length > 0);
  // With much in between and nothing that the error names, any of it may have helped.
  if (distinct.length === 0 || (distinct.length > MOST_BETWEEN && named.length === 0)) return undefined;
  const chosen = (named.length > 0 ? named : distinct).slice(-MOST_NEEDED);
  const command = shown(chosen.map(({ part }) => part));
  return {
    kind: "first",
    key: keyOf(chosen.at(-1)!.part),
    command,
    ...(chosen.some(({ part }) => part.words.some((word) => isBypass(part, word))) && { bypass: true }),
    anchors: chosen.some(({ part }) => fixes(part)) ? [] : anchorsOf(failed, command),
    sources: chosen.map(({ run }) => run.id),
  };
}

/** Follows one failure through the commands after it. */
class Episode {
  readonly remedies: Remedy[] = [];
  readonly tried: string[] = [];
  readonly #events: Event[];
  readonly #start: Run;
  readonly #failed: Reading;
  readonly #prepared: { part: Part; run: Run }[] = [];
  readonly #openRules: Set<string>;
  #isEdited = false;

  constructor(events: Event[], start: Run) {
    this.#events = events;
    this.#start = start;
    this.#failed = start.reading!;
    this.#openRules = new Set(this.#failed.sort === "lint" ? this.#failed.rules : []);
  }

  follow(later: Run[]): void {
    let isBlind = false;
    for (const [distance, run] of later.entries()) {
      this.#isEdited ||= run.step.edited.length > 0;
      const mayDiffer: boolean =
        distance < (this.#failed.sort === "call" ? CHANGE_REACH : 1) && !this.#isEdited && !isBlind;
      const retry: Part | undefined = retryIn(run, this.#failed, mayDiffer) ?? this.#sameCheckIn(run);
      const isFixer = retry !== undefined && fixes(retry) && !fixes(this.#failed.culprit);
      const before = run.parts.slice(0, retry && run.parts.indexOf(retry) + Number(isFixer));
      this.#isEdited ||= before.some(edits);
      if (run.step.outcome === "worked" || retry)
        for (const part of before) if (prepares(part, this.#failed)) this.#prepared.push({ part, run });
      isBlind ||= !retry && run.parts.some((part) => keepsBooks(part) && !keepsBooks(this.#failed.culprit));
      if (retry && /worked|failed/.test(run.step.outcome) && this.#settles(run, retry, isFixer)) return;
    }
  }

  /** After an edit, a linter is often run by another of its names. */
  #sameCheckIn({ parts }: Run): Part | undefined {
    const isLinted = this.#failed.sort === "lint" || purposeOf(this.#failed.culprit) === "lint";
    return isLinted ? parts.findLast((part) => purposeOf(part) === "lint") : undefined;
  }

  #settles(run: Run, retry: Part, isFixer: boolean): boolean {
    const [failed, again] = [this.#failed, run.reading];
    const hasFailed = run.step.outcome === "failed";
    if (failed.sort === "lint" && this.#isEdited) return this.#settlesRules(run);
    const change = isFixer ? undefined : changeIn(run, retry, failed);
    const first = needed(this.#prepared, failed);
    if (hasFailed) {
      const isSame = !again || again.lines.includes(failed.cause);
      const isLater = again && run.parts.indexOf(again.culprit) > run.parts.indexOf(retry);
      // A call that was refused, and now reports on the code, did get through.
      const gotThrough =
        !isSame &&
        (isLater ||
          (failed.sort === "call" &&
            (again.sort !== "call" ||
              (change !== undefined &&
                purposeOf(retry) !== undefined &&
                again.error.length > 3 * failed.error.length))));
      if (!gotThrough) {
        if (isSame || change)
          this.tried.push(
            ...[change?.key, first?.key, this.#isEdited && "edit"].filter((key) => typeof key === "string"),
          );
        return isSame || !change;
      }
    }
    const isByCommand = !this.#isEdited || (failed.sort === "call" && (first?.anchors.length ?? 0) > 0);
    const isChangeBlamed =
      change && (change.bypass || !first || change.dropped!.some((word) => failed.line.includes(word)));
    const remedy = change?.bypass ? change : isByCommand ? (isChangeBlamed ? change : (first ?? change)) : undefined;
    if (remedy) this.#add(remedy, run, { about: `${failed.line} ${remedy.command} ${remedy.dropped}`, shares: 1 });
    else if (this.#isEdited && failed.sort === "call" && !looks(failed.culprit) && !setsUp(failed.culprit))
      this.#add({ kind: "edit", key: "edit", anchors: [], sources: [] }, run, {
        about: failed.error,
        acts: true,
        shares: 1,
      });
    return true;
  }

  #settlesRules(run: Run): boolean {
    const again = run.reading;
    // Code that does not compile is not linted, so its findings only seem gone.
    if (run.step.outcome === "failed" && again?.sort !== "lint" && again?.sort !== "test") return false;
    for (const rule of this.#openRules) {
      this.#openRules.delete(rule);
      if (again?.rules.includes(rule)) continue;
      const line = this.#failed.findings.get(rule)!;
      const others = [...this.#failed.findings.keys()].filter((other) => other !== rule);
      const about = others.length > 0 ? line.replace(/^\S+/, "") : this.#failed.error;
      this.#add({ kind: "edit", key: "edit", rule, line, anchors: [], sources: [] }, run, {
        about,
        rule,
        others,
        acts: true,
        shares: others.length > 0 ? 2 : 0,
      });
    }
    return true;
  }

  #add(remedy: Found, proof: Run, wanted: Parameters<typeof bestSaid>[1]): void {
    const messages = this.#events.slice(this.#start.at, proof.at).filter(({ text }) => text !== undefined);
    // The message after the proof may sum up an edit, but is as often about the next job.
    const summary = remedy.kind === "edit" ? this.#events.slice(proof.at + 1, proof.at + 2) : [];
    const said = bestSaid(messages, wanted) ?? bestSaid(summary, { ...wanted, shares: wanted.shares + 2 });
    if (said || remedy.kind !== "edit")
      this.remedies.push({
        ...remedy,
        ...(said && { said }),
        sources: [...new Set([...remedy.sources, proof.id])],
        time: proof.time,
      });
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
    episode.follow(runs.slice(at + 1, at + 1 + REACH));
    const { parts, culprit, error, findings, ...symptom } = run.reading;
    const { remedies, tried } = episode;
    return { ...symptom, id: run.id, time: run.time, command: shown([culprit]), remedies, tried };
  });
}
