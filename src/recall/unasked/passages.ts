import { hashOf } from "../../base/text/analyser.ts";
import { conversationHash } from "../../memory/keyword-index/build.ts";
import type { Searcher } from "../../memory/keyword-index/reader.ts";
import { STEP } from "../../memory/keyword-index/segment.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryFilter, MemoryHead } from "../../memory/memories/memory.ts";
import { fetchPassages, type StoredPassage } from "../../memory/memories/passages.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { OTHER_AGENT, SYSTEM } from "../../outside/sources/records.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Candidates } from "../search/candidates.ts";
import { exchangesOf, genreOf, USER } from "../search/sessions.ts";
import { PASSAGE_WEIGHTS, type PassageFeatures, REACH, weigh } from "./weights.ts";

/** Where recall may look. */
export interface Scope {
  /** With the global memories. Without one, only those. */
  project: string | undefined;
  /** The ids of the conversation that is told, which has all that it said from `compactedAt` on. */
  own: string[];
  compactedAt: number;
}

export type Admits = (num: number) => boolean;

export interface Found {
  passage: StoredPassage;
  features: PassageFeatures;
  /** What its sentences are expected to score, before they are read. */
  promise: number;
}

const KINDS: MemoryFilter["kinds"] = ["message", "step", "note", "diary", "document", "page"];
/** Words that nobody in the conversation chose. */
const NOT_SPOKEN = new Set([SYSTEM, OTHER_AGENT, "tool"]);
const CONVERSATIONS_COUNTED = 100;
const BRIEF_CHARACTERS = 300;

export function filterOf({ project }: Scope): MemoryFilter {
  return { project, global: true, kinds: KINDS };
}

export function isTellable(memory: MemoryHead, { own, compactedAt }: Scope): boolean {
  if (memory.private || NOT_SPOKEN.has(memory.speaker ?? "")) return false;
  return memory.time < compactedAt || !own.includes(memory.conversation ?? "");
}

/** The same from the index alone, which knows a passage by the project that it was stored under. */
export async function admitter({ db }: Context, { table }: Searcher, scope: Scope): Promise<Admits> {
  const merged = (await cachedRead(db, listProjects)).flatMap(({ name, mergedInto }) => (mergedInto ? name : []));
  const projects = ["", scope.project ?? "", ...merged].map(hashOf);
  const own = scope.own.map(conversationHash);
  const compacted = scope.compactedAt / 60_000;
  const { project, conversation, minute } = table;
  return (num) => projects.includes(project[num]!) && (minute[num]! < compacted || !own.includes(conversation[num]!));
}

/** The last passage of each of the latest conversations, latest first. */
function latestEndings({ groupEnd, minute }: PassageTable, admits: Admits): number[] {
  const endings = groupEnd.filter((num) => num > 0 && admits(num));
  return endings.sort((a, b) => minute[b]! - minute[a]! || b - a).slice(0, CONVERSATIONS_COUNTED);
}

/** By key, the highest value, as a share of the highest of all. */
class Peaks extends Map<number, number> {
  #most = 1e-9;

  add(key: number, value: number): void {
    if (key !== 0 && value > (this.get(key) ?? 0)) this.set(key, value);
    this.#most = Math.max(this.#most, value);
  }

  share(key: number): number {
    return (this.get(key) ?? 0) / this.#most;
  }

  leading(count: number): number[] {
    return [...this.keys()].sort((a, b) => this.get(b)! - this.get(a)!).slice(0, count);
  }
}

/**
 * What the index alone says of the passages that share words with the prompt, and of those that share none but stand
 * where an answer tends to: at the end of a like exchange, in the user's reply to it, or where work last stopped.
 */
export function poolOf(
  table: PassageTable,
  candidates: Candidates,
  admits: Admits,
  inMeaning: Map<number, number>,
): Map<number, PassageFeatures> {
  const { nums, scores, around } = candidates;
  const { conversation, speaker, previous, next, length, group, groupEnd } = table;
  const exchanges = exchangesOf(table);
  const [own, conversations, inExchange, requests] = [new Peaks(), new Peaks(), new Peaks(), new Peaks()];
  const isBrief = (num: number): boolean => speaker[num] === USER && length[num]! < BRIEF_CHARACTERS;
  const groups = new Map<number, number>();
  for (const index of candidates.best(REACH.pool)) {
    const num = nums[index]!;
    own.add(num, scores[index]!);
    if (!around || group[num] === 0) continue;
    groups.set(conversation[num]!, group[num]!);
    conversations.add(conversation[num]!, around.conversation[index]!);
    inExchange.add(exchanges.of[num]!, around.exchange[index]!);
    requests.add(exchanges.of[num]!, around.request[index]!);
  }
  // A remark is short and holds few of the words, so a long reply would always come before it.
  const remarks = [...nums.keys()].filter((index) => isBrief(nums[index]!)).sort((a, b) => scores[b]! - scores[a]!);
  for (const index of remarks.slice(0, REACH.remarks)) own.add(nums[index]!, scores[index]!);
  const endings = latestEndings(table, admits);
  const ages = new Map(endings.map((num, age) => [conversation[num]!, age]));
  const pool = new Set([...own.keys(), ...inMeaning.keys()]);
  const addEnding = (last: number): void => {
    for (let num = last, left = REACH.ending; num !== 0 && left > 0; num = previous[num]!, left--) pool.add(num);
  };
  for (const exchange of [...inExchange.leading(REACH.exchanges), ...requests.leading(REACH.exchanges)]) {
    addEnding(exchanges.all[exchange]!.last);
    pool.add(next[exchanges.all[exchange]!.last]!);
  }
  const near = conversations.leading(REACH.conversations).map((hash) => groupEnd[groups.get(hash)!]!);
  for (const last of [...near, ...endings.slice(0, 2)]) {
    addEnding(last);
    for (let num = last; num !== 0; num = previous[num]!) if (isBrief(num)) pool.add(num);
  }
  const featuresOf = (num: number): PassageFeatures => {
    const [isSession, isUser] = [genreOf(table, num) === "session", speaker[num] === USER];
    const exchange = exchanges.of[num]!;
    const closing = isSession && !isUser ? exchanges.closing(num) : 0;
    const turn = isSession ? exchanges.turnLength(num, isUser) : 1;
    const age = ages.get(conversation[num]!) ?? CONVERSATIONS_COUNTED;
    const isLast = isSession && exchange === exchanges.of[groupEnd[group[num]!]!];
    const remark = Number(isUser && turn === 1 && previous[num] !== 0);
    return {
      rank: own.share(num),
      conversation: conversations.share(conversation[num]!),
      exchange: inExchange.share(exchange),
      request: isUser ? 0 : requests.share(exchange),
      conclusion: requests.share(exchange) * closing,
      ending: inExchange.share(exchange) * closing,
      reply: isUser && previous[num] !== 0 ? inExchange.share(exchanges.of[previous[num]!]!) : 0,
      closing,
      lastExchange: isLast ? Math.sqrt(closing) : 0,
      turn: Math.log(turn) / 4,
      recent: 1 / Math.sqrt(1 + age),
      age: Math.log1p(age) / 3,
      user: Number(isUser),
      brief: Number(isUser && turn === 1),
      remark,
      remarkNear: remark * conversations.share(conversation[num]!),
      step: Number(speaker[num] === STEP),
      meaning: inMeaning.get(num) ?? 0,
    };
  };
  return new Map(
    [...pool].flatMap((num) => (num !== 0 && num < table.end && admits(num) ? [[num, featuresOf(num)] as const] : [])),
  );
}

/** Reads the pool in parts, the most promising first. The first part also has the best by words outside conversations. */
export function bestFirst(
  { db, caller }: Context,
  table: PassageTable,
  scope: Scope,
  pool: Map<number, PassageFeatures>,
): (count: number) => Promise<Found[]> {
  const promise = new Map(
    [...pool].map(([num, features]) => [num, weigh(features, PASSAGE_WEIGHTS) + REACH.wordsAhead * features.rank]),
  );
  const isSaid = (num: number): boolean => table.conversation[num] !== 0;
  const inOrder = [...pool.keys()].sort((a, b) => promise.get(b)! - promise.get(a)! || b - a);
  const said = inOrder.filter(isSaid);
  const written = inOrder.filter((num) => !isSaid(num)).slice(0, REACH.written);
  return async (count) => {
    const found: Found[] = [];
    // Some may have been forgotten, or be private.
    while (said.length + written.length > 0 && found.length < count / 2) {
      const nums = [...written.splice(0), ...said.splice(0, count)];
      for (const passage of await fetchPassages(db, caller, filterOf(scope), nums))
        if (isTellable(passage.memory, scope))
          found.push({ passage, features: pool.get(passage.num)!, promise: promise.get(passage.num)! });
    }
    return found;
  };
}
