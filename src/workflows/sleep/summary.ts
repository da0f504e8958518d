import { isoTime } from "../../store/runtime/when.ts";
import { Counts, type RunRecord } from "./state.ts";

function nonZero(counts: Counts): [keyof Counts, number][] {
  return (Object.entries(counts) as [keyof Counts, number][]).filter(([, count]) => count > 0);
}

export function summaryOf(counts: Counts): string {
  const parts = nonZero(counts).map(([name, count]) => `${name.replace("_", " ")} ${count}`);
  return `${parts.join(", ") || "nothing new"}.`;
}

/** It holds counts and ids, and no stored text: one report covers every project. */
export function reportOf({ id, trigger, state, startedAt, counts, skipped }: RunRecord): string {
  return [
    `## ${isoTime(startedAt)} (${trigger}, ${state.replace("_", " ")})\n`,
    ...nonZero(counts).map(([name, count]) => `- ${Counts.shape[name].description}: ${count}`),
    ...skipped.map((reason) => `- Skipped: ${reason}`),
    `\nIts changes: \`haima sleep show ${id}\`. To reverse them: \`haima undo ${id}\`.\n`,
  ].join("\n");
}
