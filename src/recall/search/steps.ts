import type { Query } from "../../base/text/query.ts";
import { STEP } from "../../memory/keyword-index/segment.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import { stepOf } from "../../memory/memories/steps.ts";
import type { Test } from "./conditions.ts";
import { byScore, type Hit } from "./hit.ts";
import { inOrder } from "./recency.ts";
import { TUNING } from "./weights.ts";

/**
 * The parts of the index from which candidates are drawn, each for itself. One command may have been run hundreds of
 * times, and would otherwise take every place before a sentence was read.
 */
export function strataOf({ steps, speaker }: PassageTable, { kinds }: MemoryFilter): (Test | undefined)[] {
  if (steps === 0) return [undefined];
  const strata: Test[] = [];
  if (kinds?.some((kind) => kind !== "step") ?? true) strata.push((num) => speaker[num] !== STEP);
  if (kinds?.includes("step") ?? true) strata.push((num) => speaker[num] === STEP);
  return strata;
}

/** The same for each run of a command that ended alike, whatever it was said to be for and however long it took. */
export function runOf({ text, start, memory }: StoredPassage): string | undefined {
  const step = start === 0 ? stepOf({ ...memory, text }) : undefined;
  return (
    step &&
    [memory.project, memory.state, step.command.replace(/\s+/g, " "), step.error?.replace(/[\d.]+/g, "0")].join("\n")
  );
}

const ERROR =
  /\b(?:errors?|fail\w*|crash\w*|complain\w*|warning|refus\w+|reject\w*|blocked|exception|broke)\b|[錯错]|失[敗败]|警告|[擋挡攔拦]|崩[潰溃]|エラー|落ち|오류|에러|실패/i;
const COMMAND =
  /\b(?:commands?|flags?|run|ran|how (?:did|do|to|can))\b|指令|命令|怎[麼么]|如何|コマンド|どうやって|実行|명령|어떻게|실행/i;

export function asksForError({ text }: Query): boolean {
  return ERROR.test(text);
}

/** Sets steps among the prose: each further one counts for less, and only a few stand in a row. Copies are folded by now. */
export function spreadSteps(hits: Hit[], query: Query): Hit[] {
  const steps = hits.filter(({ passage }) => passage.memory.kind === "step");
  const prose = hits.filter(({ passage }) => passage.memory.kind !== "step");
  if (steps.length === 0 || prose.length === 0) return hits;
  const asked = asksForError(query) || COMMAND.test(query.text) ? TUNING.askedStep : 1;
  // The first place is won on the words alone.
  const spread = prose.splice(0, prose[0]!.score > steps[0]!.score ? 1 : 0);
  for (const [rank, step] of steps.entries()) {
    step.parts.step_boost = asked * TUNING.furtherStep ** rank;
    step.score *= step.parts.step_boost;
    const row = spread.length - 1 - spread.findLastIndex(({ passage }) => passage.memory.kind !== "step");
    if (row >= TUNING.stepsInARow) spread.push(...prose.splice(0, 1));
    while (prose[0] && prose[0].score > step.score) spread.push(prose.shift()!);
    spread.push(step);
  }
  spread.push(...prose);
  return inOrder(spread.toSorted(byScore), spread, "place_boost");
}
