import { LRUCache } from "lru-cache";
import { HaimaError } from "../../base/errors.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import type { InputOf, OutputOf } from "./operations.ts";

// An end user who reads the common knowledge is answered from two stores. These are the reads that ask both.

type Read<Name extends "search" | "recall" | "wake_up" | "facts"> = (input: InputOf<Name>) => Promise<OutputOf<Name>>;

const LEAST_TOKENS = 50;
const MOST_CONVERSATIONS = 100;
/** Of a wake-up's budget. The user's own lines come first. */
const COMMON_SHARE = 1 / 3;

/** The common lines that each of a user's conversations was told. The common store keeps no trace of an end user. */
const toldOf = defineService(() => new LRUCache<string, Set<string>>({ max: MOST_CONVERSATIONS }));

const joined = (...texts: string[]): string => texts.filter(Boolean).join("\n");

async function search(
  input: InputOf<"search">,
  own: Read<"search">,
  common: Read<"search">,
): Promise<OutputOf<"search">> {
  const [ours, theirs] = [await own(input), await common(input)];
  // Each store's scores rest on its own statistics, so whether it answers at all counts first, and then the rank.
  const ranked = [ours, theirs]
    .flatMap(({ results, weak }) => results.map((result, rank) => ({ result, rank, weak: Number(weak ?? false) })))
    .sort((a, b) => a.weak - b.weak || a.rank - b.rank || b.result.score - a.result.score)
    .map(({ result }) => result);
  let room = input.budget!;
  const results = ranked.slice(0, input.limit).filter(({ text }, at) => {
    room -= countTokens(text);
    return at === 0 || room >= 0;
  });
  const facts = [...(ours.facts ?? []), ...(theirs.facts ?? [])];
  const { unmatched, cause, empty, ...rest } = ours;
  return {
    ...rest,
    ...(theirs.results.length === 0 && { unmatched, cause, empty: empty && theirs.empty }),
    ...(facts.length > 0 && { facts }),
    results,
    more: ours.more + theirs.more + ranked.length - results.length,
    weak: ours.weak && theirs.weak,
  };
}

async function recall(
  input: InputOf<"recall">,
  own: Read<"recall">,
  common: Read<"recall">,
  store: Runtime,
): Promise<OutputOf<"recall">> {
  const ours = await own(input);
  const budget = (input.budget ?? store.config.recall.budget) - ours.tokens;
  if (input.last || budget < LEAST_TOKENS) return ours;
  const theirs = await common({
    ...input,
    budget,
    conversation: undefined,
    about_user: input.about_user ?? true,
    preview: true,
  });
  const key = input.conversation !== undefined && !input.again && JSON.stringify([input.conversation, input.subagent]);
  const told = (key && !input.compacted && toldOf(store).get(key)) || new Set<string>();
  if (theirs.items.every(({ text }) => told.has(text))) return ours;
  if (key && !input.preview) toldOf(store).set(key, new Set([...told, ...theirs.items.map(({ text }) => text)]));
  const [text, items] = [joined(ours.text, theirs.text), [...ours.items, ...theirs.items]];
  return { ...theirs, ...ours, text, items, tokens: countTokens(text) };
}

async function wakeUp(
  input: InputOf<"wake_up">,
  own: Read<"wake_up">,
  common: Read<"wake_up">,
  { config }: Runtime,
): Promise<OutputOf<"wake_up">> {
  const budget = input.budget ?? config.wake_up.budget;
  if (input.brief || budget * COMMON_SHARE < LEAST_TOKENS) return own(input);
  const theirs = await common({ project: input.project, budget: Math.floor(budget * COMMON_SHARE), preview: true });
  if (theirs.lines.length === 0) return own(input);
  const ours = await own({ ...input, budget: budget - theirs.tokens });
  const text = joined(ours.text, theirs.text);
  return { ...ours, text, tokens: countTokens(text), lines: [...ours.lines, ...theirs.lines] };
}

async function facts(input: InputOf<"facts">, own: Read<"facts">, common: Read<"facts">): Promise<OutputOf<"facts">> {
  const ours = await own(input);
  return input.entity ? { ...ours, facts: [...ours.facts, ...(await common(input)).facts] } : ours;
}

type Input = Record<string, unknown>;
type Ask = (input: Input) => Promise<unknown>;
type Both = (input: Input, own: Ask, common: Ask, store: Runtime) => Promise<unknown>;

const byId: Both = (input, own, common) =>
  own(input).catch((error) =>
    error instanceof HaimaError && error.code === "NOT_FOUND" ? common(input) : Promise.reject(error),
  );

export const WITH_COMMON = { search, recall, wake_up: wakeUp, facts, get: byId, read_page: byId } as Record<
  string,
  unknown
> as Record<string, Both | undefined>;
