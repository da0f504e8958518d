// Scores sleep's pre-filter and rule path on the model-labelled messages. `--errors` lists the working half's errors.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { hasSignal, statementsIn } from "../src/library/statements.ts";
import { report } from "./measure.ts";

const SEED = "sleep-1";

const messages = readFileSync(new URL("data/sleep-messages.tsv", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => {
    const [label, text] = line.split("\t") as [string, string];
    const half = createHash("sha256").update(`${SEED}\0${text}`).digest()[0]! & 1 ? "kept aside" : "working";
    return { text, half, worth: label === "keep", passed: hasSignal(text), stored: statementsIn(text).length > 0 };
  });

type Message = (typeof messages)[number];

function share(among: Message[], test: (message: Message) => boolean): string {
  const hits = among.filter(test).length;
  return `${((100 * hits) / among.length).toFixed(1)}% (${hits}/${among.length})`;
}

for (const half of ["working", "kept aside"]) {
  const all = messages.filter((message) => message.half === half);
  const worth = all.filter((message) => message.worth);
  report({
    half,
    prefilter_keeps_of_worth: share(worth, ({ passed }) => passed),
    prefilter_keeps_of_rest: share(
      all.filter((message) => !message.worth),
      ({ passed }) => passed,
    ),
    rule_precision: share(
      all.filter(({ stored }) => stored),
      (message) => message.worth,
    ),
    rule_recall: share(worth, ({ stored }) => stored),
  });
}

if (process.argv.includes("--errors")) {
  for (const message of messages) if (message.half === "working" && message.worth !== message.stored) report(message);
}
