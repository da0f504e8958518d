// The scorer of what is worth keeping, as `fit-library` fits it and `library` tests it.
import { readFileSync } from "node:fs";
import { stemsOf } from "../src/knowledge/library/words.ts";
import { asTyped } from "../src/outside/sources/typed.ts";
import { chanceOf, FEATURES, type Features } from "../src/workflows/sleep/features.ts";
import { type Candidate, candidatesIn } from "../src/workflows/sleep/statements.ts";
import { descend } from "./descent.ts";
import { type Haystack, readSuite, suitePaths } from "./suites.ts";

/** A typed message. `worth` is 1 if it is labelled as worth keeping, and a half if as doubtful. */
export interface Typed {
  id: string;
  worth: number;
  candidates: Candidate[];
  /** The sentence that its label speaks of, where the label says. */
  meant?: Candidate;
}

export interface Developer {
  suite: string;
  haystack: Haystack;
  messages: Typed[];
}

const WORTHS: Record<string, number> = { K: 1, M: 0.5, N: 0 };
const PULL = 0.5;
/** Whatever a small sample says, these never speak for a sentence, and the others never against one. */
const AGAINST = new Set(
  "passing hedge errand story screen long document pasted asks requests particular dangles slight rambles qualified tentative thin".split(
    " ",
  ),
);
const EITHER_WAY = new Set(["base", "opens", "always", "every", "wants", "condition", "adopts"]);

function typedIn({ conversations = [], keep = [], maybe = [] }: Haystack): Typed[] {
  // A prompt that is pasted again and again is one example.
  const seen = new Set<string>();
  return conversations.flatMap(({ messages: all }) => {
    const messages = all.filter(({ speaker }) => speaker !== "tool");
    let opens = true;
    return messages.flatMap(({ id, speaker, text: whole }, at) => {
      const text = speaker === "user" && asTyped(whole).findLast((part) => part.speaker === "user")?.text;
      const gist = keep.find(({ message }) => message === id)?.gist;
      if (!text && !gist) return [];
      const reply = messages[at + 1]?.speaker === "assistant" ? messages[at + 1]!.text : undefined;
      const before = messages[at - 1]?.speaker === "assistant" ? messages[at - 1]!.text : undefined;
      const found = text ? candidatesIn({ text, before, reply, opens }) : [];
      const candidates = found.filter((one) => gist || (!seen.has(one.text) && seen.add(one.text)));
      opens = false;
      const said = stemsOf(gist ?? "");
      const shared = (one: Candidate): number => [...stemsOf(one.text)].filter((stem) => said.has(stem)).length;
      const meant = gist ? candidates.toSorted((a, b) => shared(b) - shared(a))[0] : undefined;
      return { id, worth: gist ? 1 : maybe.includes(id) ? 0.5 : 0, candidates, meant };
    });
  });
}

export function developersIn(paths: string[]): Developer[] {
  return suitePaths(paths)
    .map(readSuite)
    .flatMap(({ name, haystacks }) =>
      haystacks.filter(({ keep }) => keep).map((haystack) => ({ suite: name, haystack, messages: typedIn(haystack) })),
    );
}

export const EXAMPLES: Typed[] = readFileSync(new URL("library-examples.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /^[KMN] /.test(line))
  .flatMap((line) =>
    [true, false].map((opens) => ({
      id: line,
      worth: WORTHS[line[0]!]!,
      candidates: candidatesIn({ text: line.slice(2), opens }),
    })),
  );

/** Logistic regression on sentences. Of a message that may be worth keeping, only its likeliest sentence says so. */
function fitOnce(messages: Typed[], start: Features): Features {
  const rows = messages.flatMap(({ worth, candidates, meant }) => {
    const best = meant ?? candidates.toSorted((a, b) => chanceOf(b.features, start) - chanceOf(a.features, start))[0];
    return (worth > 0 && best ? [best] : candidates).map(({ features }) => {
      const present = FEATURES.flatMap((name, at) => (features[name] === 0 ? [] : at));
      return { worth, present, values: present.map((at) => features[FEATURES[at]!]) };
    });
  });
  const addSlope = (weights: Features, slope: Record<string, number>): void => {
    const [at, sums] = [FEATURES.map((name) => weights[name]), FEATURES.map(() => 0)];
    for (const { worth, present, values } of rows) {
      let odds = 0;
      for (let i = 0; i < present.length; i++) odds += at[present[i]!]! * values[i]!;
      const error = 1 / (1 + Math.exp(-odds)) - worth;
      for (let i = 0; i < present.length; i++) sums[present[i]!]! += error * values[i]!;
    }
    for (const [i, name] of FEATURES.entries()) slope[name] = sums[i]!;
  };
  const zero = Object.fromEntries(FEATURES.map((name) => [name, 0])) as Features;
  const bound = (name: string, value: number): number =>
    EITHER_WAY.has(name) ? value : AGAINST.has(name) ? Math.min(0, value) : Math.max(0, value);
  return descend({ ...zero, base: -3 }, PULL, 200, addSlope, bound);
}

export function fitWeights(developers: Developer[]): Features {
  const prior = fitOnce(EXAMPLES, Object.fromEntries(FEATURES.map((name) => [name, 0])) as Features);
  return fitOnce([...EXAMPLES, ...developers.flatMap(({ messages }) => messages)], prior);
}
