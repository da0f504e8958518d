import { createContext, runInContext } from "node:vm";
import { type JsonObject, objectOf, objectsOf, stringOf, tryJson } from "../json.ts";

const PATTERN_MS = 250;
let sandbox: object | undefined;

/** A model wrote the pattern, in Python's dialect, so it runs against a clock. Undefined when it cannot be applied. */
function replaced(text: string, { pattern, multiple, replacement }: JsonObject): string | undefined {
  const given = stringOf(replacement) ?? "";
  if (pattern === ".*") return given;
  const source = (stringOf(pattern) ?? "")
    .replace(/^\(\?[a-z]+\)/, "")
    .replaceAll("(?P<", "(?<")
    .replace(/\\A/g, "^")
    .replace(/\\Z/g, "$");
  const flags = `s${[..."im"].filter((flag) => new RegExp(`^\\(\\?[a-z]*${flag}[a-z]*\\)`).test(String(pattern))).join("")}`;
  try {
    sandbox ??= createContext({});
    Object.assign(sandbox, { text, pattern: new RegExp(source, `${flags}g`), most: multiple ? 10_000 : 1 });
    const program =
      "{ const all = []; for (const one of text.matchAll(pattern)) if (all.push(one) === most) break; all }";
    const matches: RegExpExecArray[] = runInContext(program, sandbox, { timeout: PATTERN_MS });
    if (!source || matches.length === 0) return undefined;
    let [result, copied] = ["", 0];
    for (const match of matches) {
      const expand = (whole: string, group: string): string =>
        Number(group) < match.length ? (match[Number(group)] ?? "") : whole;
      result += text.slice(copied, match.index) + given.replace(/\\([1-9])/g, expand).replace(/\\g<(\d)>/g, expand);
      copied = match.index + match[0].length;
    }
    return result + text.slice(copied);
  } catch {
    return undefined;
  }
}

/** The text of one field of JSON that a model left broken. */
function salvaged(json: string, field: string): string {
  const start = new RegExp(`"${field}"\\s*:\\s*"`).exec(json);
  const rest = start ? json.slice(start.index + start[0].length).replace(/"?[\s}\]]{0,20}$/, "") : "";
  return rest.replace(/\\(?:u[\da-f]{4}|.)/gi, (escaped) => stringOf(tryJson(`"${escaped}"`)) ?? escaped);
}

/** What a call to the canvas makes of a document's text. An edit that cannot be placed is added at the end. */
export function afterCanvasCall(text: string | undefined, json: string): { text: string; isExact: boolean } {
  const call = tryJson(json);
  if (text === undefined)
    return { text: stringOf(objectOf(call).content) ?? salvaged(json, "content"), isExact: call !== undefined };
  const updates = call
    ? objectsOf(objectOf(call).updates)
    : [{ pattern: stringOf(/"pattern"\s*:\s*"(\.\*)"/.exec(json)?.[1]), replacement: salvaged(json, "replacement") }];
  const result = { text, isExact: call !== undefined };
  for (const update of updates) {
    const edited = replaced(result.text, update);
    result.isExact &&= edited !== undefined;
    result.text = edited ?? `${result.text}\n\n${stringOf(update.replacement) ?? ""}`.trim();
  }
  return result;
}
