import type { Found } from "./labelled-secrets.ts";
import { type Redacted, redactWith } from "./redaction.ts";
import { isStandIn } from "./secret-values.ts";

/** The keys that secretlint knows hold a long unbroken run with a digit, unlike a hash or a UUID; most text holds none and skips it. */
const KEY_LIKE = /(?<![\w-])(?=[\w-]{24})(?![\da-f-]+(?![\w-]))[A-Za-z_-]*\d/;

export async function lintedSecrets(text: string): Promise<Found[]> {
  if (!/[\w-]{24}/.test(text) || !KEY_LIKE.test(text)) return [];
  const suspects: string[] = [];
  const starts: number[] = [];
  let start = 0;
  for (const line of text.split(/[\r\n]/)) {
    if (line.length >= 24 && KEY_LIKE.test(line)) {
      suspects.push(line);
      starts.push(start);
    }
    start += line.length + 1;
  }
  const [{ lintSource }, { creator }, { secretLintProfiler }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
    import("@secretlint/profiler"),
  ]);
  // It keeps every mark for good and searches them all at each new one, so a long run would slow and grow without end.
  secretLintProfiler.mark = () => undefined;
  // Its rules need a boundary that Chinese text does not give, and obey `secretlint-disable` comments in the text.
  const content = suspects.join("\n").replace(/[^\n -~]|secretlint-/g, (found) => " ".repeat(found.length));
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { config: { rules: [{ id: "recommend", rule: creator }] }, noPhysicFilePath: true },
  });
  // Those two rules would blank a whole URL, where only its password needs to go.
  return messages
    .filter(({ ruleId }) => !/basicauth|database-connection/.test(ruleId))
    .map(({ loc, range }): Found => {
      const from = starts[loc.start.line - 1]! + loc.start.column;
      return { start: from, end: from + range[1] - range[0], kind: "key" };
    })
    .filter(({ start, end }) => !isStandIn(text.slice(start, end)));
}

/** Replaces keys, tokens and passwords. */
export function redact(text: string): Promise<Redacted> {
  return redactWith(lintedSecrets, text);
}
