import { oneLine, quote } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { dayOf } from "../../base/text/time.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { View } from "../../store/runtime/operation.ts";
import type { RecapOutput } from "./output.ts";

/** Between quotations from different moments. */
export const THEN = " → ";

/** Each quotation keeps its share, so that the latest is not the one to be cut. */
export function abridged(text: string, tokens: number): string {
  const quotations = text.split(THEN);
  const kept = quotations.length > 2 ? [quotations[0]!, quotations.at(-1)!] : quotations;
  return countTokens(text) <= tokens ? text : kept.map((one) => shorten(one, tokens / kept.length - 2)).join(THEN);
}

function some(items: string[], most: number, separator: string): string {
  return items.slice(0, most).join(separator) + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** A model pays for each token, and gets less of each field than a person does. */
export function renderRecap(recap: RecapOutput, { timeZone, isShell }: View): string {
  const { id, agent, project, branch, unfinished, next, files, commits, parts } = recap;
  const days = ({ started, ended }: Pick<RecapOutput, "started" | "ended">): string =>
    [...new Set([started, ended].map((time) => dayOf(Date.parse(time), timeZone)))].join(" to ");
  const most = isShell ? 12 : 4;
  const field = (name: string, text: string): string[] =>
    text ? [quote(`${name}: ${isShell ? oneLine(text) : abridged(text, 90)}`)] : [];
  const where = isShell ? project : project?.split(/[/\\]/).slice(-2).join("/");
  const about = [days(recap), agent, where, branch, unfinished && "unfinished", recap.reworded && "reworded"];
  return [
    oneLine(`[${id}] ${about.filter(Boolean).join(" · ")}`),
    ...field("Asked", recap.asked),
    ...field("Outcome", recap.outcome),
    ...field("Open", some(next, most, "; ")),
    ...field("Files", some(files, most, ", ")),
    ...field("Commits", some(commits, most, "; ")),
    ...parts
      .slice(-most)
      .flatMap((part) => field(`Part of ${days(part)}`, `${abridged(part.asked, 35)} ⇒ ${abridged(part.outcome, 45)}`)),
  ].join("\n");
}
