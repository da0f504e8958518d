import { arrayOf } from "../../sources/json.ts";
import { type Change, editFile } from "./change.ts";
import type { Target } from "./entries.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";

const ALLOWED = ["permissions", "allow"];

function listAt(text: string | undefined, at: string[]): unknown[] {
  return text?.trim() ? arrayOf(valueAt(text, at)) : [];
}

/** Of these rules in the list, those that setup put there and the user did not. */
function oursIn(list: unknown[], rules: string[], { granted }: Target): string[] {
  if (granted) return rules.filter((rule) => granted.includes(rule) && list.includes(rule));
  // Older releases kept no record. They added what was missing in one run and in order, after all that the user had.
  let run: string[] = [];
  for (const item of list.slice(0, list.findLastIndex((one) => rules.includes(one as string)) + 1) as string[])
    run = !rules.includes(item) ? [] : rules.indexOf(item) > rules.indexOf(run.at(-1)!) ? [...run, item] : [item];
  return run;
}

/** Adds the rules that a list lacks or, on removal, takes out those that setup added. */
export function withRules(text: string, at: string[], rules: string[], target: Target): string {
  const changed = target.remove ? oursIn(listAt(text, at), rules, target) : rules;
  return changed.reduce((edited, rule) => {
    const list = listAt(edited, at);
    if (target.remove) return withoutValue(edited, [...at, list.indexOf(rule)]);
    return list.includes(rule) ? edited : withValue(edited, [...at, list.length], rule);
  }, text);
}

/** Notes on a change which of the rules will be setup's own once it is made. */
export function granting(change: Change, at: string[], rules: string[], target: Target): Change {
  const [before, after] = [listAt(change.before, at), listAt(change.after, at)];
  const added = rules.filter((rule) => after.includes(rule) && !before.includes(rule));
  return { ...change, granted: [...oursIn(before, rules, target), ...added] };
}

/** Claude Code and Qwen Code ask before any tool that is not listed, whatever its annotations say. Writing still asks. */
export function settingsFile(path: string, target: Target, edit: (text: string) => string): Change {
  const rules = target.readingTools.map((name) => `mcp__haima__${name}`);
  const change = editFile(path, "{}\n", (text) => withRules(edit(text), ALLOWED, rules, target));
  return rules.length > 0 ? granting(change, ALLOWED, rules, target) : change;
}
