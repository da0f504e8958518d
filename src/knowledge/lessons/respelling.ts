import { commitSubjectOf } from "../../outside/sources/work.ts";
import { type Part, shown } from "./command.ts";
import type { Reading } from "./error.ts";
import type { Attempt, Run } from "./remedy.ts";

const bare = (word: string): string => word.replace(/["'\\]/g, "");

function respelt(start: Run, run: Run, retry: Part, failed: Reading): Pick<Attempt, "key" | "command"> | undefined {
  const { culprit, line, error } = failed;
  const isQuoted = (word: string): boolean =>
    !culprit.words.includes(word) && culprit.words.includes(bare(word)) && line.includes(bare(word));
  if (retry.words.some(isQuoted)) return { key: "quotes", command: shown([retry], culprit) };
  if (/['"`]&&['"`]/.test(line) && run.parts.length > 1 && !run.step.command.includes("&&"))
    return { key: "joint", command: run.parts.map((part) => shown([part])).join("; ") };
  const [was, is] = [commitSubjectOf(start.step.command), commitSubjectOf(run.step.command)];
  // A hook that checks messages repeats the one that it refuses.
  const isRefused = was && failed.program === "git commit" && error.split("\n").some((one) => one.endsWith(` ${was}`));
  return isRefused && is && is !== was ? { key: "message", command: `git commit -m "${is}"` } : undefined;
}

/** The same programs with the same words, but for a quotation, a joint or a message that the error points to. */
export function respellingIn(start: Run, run: Run, retry: Part): (Attempt & { isBlamed: boolean }) | undefined {
  const found = respelt(start, run, retry, start.reading!);
  return found && { ...found, kind: "changed", sources: [run.id], isBlamed: true };
}
