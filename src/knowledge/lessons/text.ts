import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { isFlag } from "./command.ts";
import type { Learnt, Success } from "./lesson.ts";

/** With its frame, id and date, this is what a failed command may be told. */
export const LESSON_TOKENS = 108;
const ERROR_TOKENS = 24;
const FINDING_TOKENS = 17;
const FAILED_TOKENS = 16;
const REMEDY_TOKENS = 40;
const SHORTEST_SAID = 12;

const code = (text: string, tokens: number): string => `\`${shorten(text, tokens).replace(/…[ …]+$/, "…")}\``;

/** The end of a long path says enough of a failure. A remedy keeps it whole, since it is run. */
const brief = (text: string): string =>
  text.replace(/(?<![\w:/])(?:~|\.{0,2}|[\w.-]+)(?:\/[\w.@-]+){2,}(?=\/\.?[\w@-])/g, "…");

/** Of a path into the folder that both the error and the remedy name, only that folder is the same another time. */
const toAnchor = (text: string, anchor: string | undefined, tail: (rest: string) => string): string =>
  text.replace(/(?<![\w:/.…-])\/[\w.@/-]+/g, (path) => {
    const rest = anchor && path.split(`/${anchor}/`)[1];
    return rest ? `…/${anchor}/${tail(rest)}` : path;
  });

/** The error without the place in a file, which is another each time. */
export function errorOf({ failure, remedy }: Success): string {
  const line = (remedy.line ?? failure.line).replace(/^(?:at )?\S+:\d+(?::\d+)?:? |^[✗✘×✕] /, "");
  if (remedy.rule === undefined) return shorten(brief(toAnchor(line, remedy.anchor, () => "…")), ERROR_TOKENS);
  const finding = line.replace(/\s*[([][\w@/-]+[)\]]$| \(line \d+\)/g, "");
  return line.startsWith("* ") || finding.includes(remedy.rule)
    ? remedy.rule
    : `${remedy.rule}: ${shorten(finding, FINDING_TOKENS)}`;
}

function remedyOf({ remedy: { kind, command = "", dropped = [], added = [], bypass, anchor } }: Success): string {
  const run = code(
    toAnchor(command, anchor, (rest) => rest),
    REMEDY_TOKENS,
  );
  if (bypass) return `Not fixed but bypassed, ${kind === "edit" ? "by an edit" : `with ${run}`}`;
  if (kind === "edit") return "An edit got past it";
  if (kind === "first") return `It passed after ${run}`;
  // In a long command, the reader would not see what is gone.
  const namesDropped = dropped.length > 0 && (added.length === 0 || (run.includes("…") && dropped.every(isFlag)));
  return `What worked: ${run}${namesDropped ? `, without ${code(brief(dropped.join(" ")), FAILED_TOKENS)}` : ""}`;
}

export function recordOf({ worked, failedAgain }: Pick<Learnt, "worked" | "failedAgain">): string {
  return failedAgain > 0
    ? `worked ${worked} of ${worked + failedAgain} times`
    : `worked ${worked === 1 ? "once" : `${worked} times`}`;
}

/** States what happened and gives no order, since a host may take an order in a tool's result for an attack. */
export function textOf(learnt: Learnt, tokens: number = LESSON_TOKENS): string {
  const { best } = learnt;
  const facts = `${code(brief(best.failure.command), FAILED_TOKENS)} failed with "${errorOf(best)}". ${remedyOf(best)} (${recordOf(learnt)}).`;
  const room = tokens - countTokens(facts) - 6;
  const { said, kind } = best.remedy;
  const fits = said && room >= (kind === "edit" ? SHORTEST_SAID : 0.7 * countTokens(said.text));
  return fits ? `${facts} The agent said: "${shorten(said.text, room)}"` : shorten(facts, tokens);
}
