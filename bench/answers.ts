// A model that answers from files, so that any model, or a person, can be put in sleep's place.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { derivedId } from "../src/base/ids.ts";
import { countTokens } from "../src/base/text/tokens.ts";
import type { Llm } from "../src/outside/providers/types.ts";
import { DISTIL } from "../src/workflows/sleep/contract.ts";

const NOTHING = '{"entries":[]}';

/**
 * Writes each request to `NAME.prompt.txt`, and replies with `NAME.answer.json` once that is there. All of a store's
 * requests are written in one run, so none shows the entries of an earlier answer, and no principle is asked for.
 */
export function answersIn(folder: string, counts: { calls: number; unanswered: number; tokens: number }): Llm {
  mkdirSync(folder, { recursive: true });
  return {
    model: "files",
    async complete({ system, prompt }) {
      let text = NOTHING;
      if (system === DISTIL) {
        const { messages } = JSON.parse(prompt) as { messages: { text: string }[] };
        const name = `${String(++counts.calls).padStart(2, "0")}-${derivedId("", ...messages.map((one) => one.text))}`;
        const answer = join(folder, `${name}.answer.json`);
        if (existsSync(answer)) text = readFileSync(answer, "utf8");
        else {
          counts.unanswered += 1;
          writeFileSync(
            join(folder, `${name}.prompt.txt`),
            `${system}\n\n${prompt.replaceAll(',{"n":', ',\n{"n":')}\n`,
          );
        }
        counts.tokens += countTokens(system + prompt + text);
      }
      return { text, usage: { input: 0, output: 0 }, incomplete: false };
    },
  };
}
