import type { Query } from "../../base/text/query.ts";
import { STEP } from "../../memory/keyword-index/segment.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import { Candidates, surroundings } from "./candidates.ts";
import type { Preferences } from "./preferences.ts";
import { type Exchanges, exchangesOf, hasSessions, USER } from "./sessions.ts";
import { rarity, type ScoredTerm } from "./vocabulary.ts";
import { documentTuning, TUNING, type Tuning, WEIGHTS } from "./weights.ts";

export function saturation(count: number, relativeLength: number, { k1, b }: { k1: number; b: number }): number {
  return (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
}

/** Documents and messages are each measured against their own kind, or a store of short chats would count against a page. */
export function averageLength(
  { passages, grouped, totalLength, totalGroupLength }: PassageTable,
  isMessage: boolean,
): number {
  return (isMessage ? totalGroupLength / grouped : (totalLength - totalGroupLength) / (passages - grouped)) || 1;
}

/** Passages taken together: by conversation, or by exchange. Group 0 is none. */
interface Grouping {
  of: Int32Array;
  count: number;
  totalLength: number;
  lengths: number[];
  tuning: { k1: number; b: number };
  scores: Float32Array;
}

/** Added to every match, so that a passage once touched never scores 0. */
const PRESENT = 1e-9;

/** Sums by passage and by group. One instance serves every search, which is safe as scoring never awaits. */
class Sums {
  own = new Float32Array();
  touched = new Int32Array();
  size = 0;
  #counts = new Int32Array();
  #groups = new Int32Array();

  reserve(passages: number): void {
    if (this.own.length >= passages) return;
    const room = Math.ceil(passages * 1.25);
    this.own = new Float32Array(room);
    [this.touched, this.#counts, this.#groups] = [new Int32Array(room), new Int32Array(room), new Int32Array(room)];
  }

  /** Whether at least `count` documents have more than `score` already. */
  hasAbove({ group }: PassageTable, count: number, score: number): boolean {
    const { own, touched, size } = this;
    let above = 0;
    for (let at = 0; at < size && above < count; at++)
      if (own[touched[at]!]! > score && group[touched[at]!] === 0) above++;
    return above >= count;
  }

  /** With `isClosed`, a document that has no score yet gets none. */
  addToPassages(table: PassageTable, postings: Int32Array, value: number, document: Tuning, isClosed: boolean): void {
    const { own, touched } = this;
    const { length, group } = table;
    const [perDocument, perMessage] = [1 / averageLength(table, false), 1 / averageLength(table, true)];
    const hasMessages = table.totalGroupLength > 0;
    let { size } = this;
    for (let at = 0; at < postings.length; at += 2) {
      const num = postings[at]!;
      const isMessage = hasMessages && group[num] !== 0;
      if (isClosed && !isMessage && own[num] === 0) continue;
      const relativeLength = length[num]! * (isMessage ? perMessage : perDocument);
      if (own[num] === 0) touched[size++] = num;
      own[num]! +=
        value * saturation(postings[at + 1]!, relativeLength, isMessage ? TUNING.message : document) + PRESENT;
    }
    this.size = size;
  }

  addToGroups(
    { of, count, totalLength, lengths, tuning, scores }: Grouping,
    postings: Int32Array,
    weight: number,
  ): void {
    const counts = this.#counts;
    const groups = this.#groups;
    let holders = 0;
    for (let at = 0; at < postings.length; at += 2) {
      const index = of[postings[at]!]!;
      if (index === 0) continue;
      if (counts[index] === 0) groups[holders++] = index;
      counts[index]! += postings[at + 1]!;
    }
    const value = weight * rarity(holders, count);
    for (let at = 0; at < holders; at++) {
      const index = groups[at]!;
      scores[index]! += value * saturation(counts[index]!, (lengths[index]! * count) / totalLength, tuning);
      counts[index] = 0;
    }
  }

  touch(num: number): void {
    if (num === 0 || this.own[num] !== 0) return;
    this.own[num] = PRESENT;
    this.touched[this.size++] = num;
  }

  clear(): void {
    const { own, touched, size } = this;
    for (let at = 0; at < size; at++) own[touched[at]!] = 0;
    this.size = 0;
  }
}

const sums = new Sums();

/** One short loop for each job, so that a store pays only for what it has, and each is compiled early. */
function takeOwn({ nums, scores }: Candidates): void {
  const { own } = sums;
  for (let index = 0; index < nums.length; index++) scores[index] = own[nums[index]!]!;
}

function conversationsOf({ group, groupLength, totalGroupLength }: PassageTable): Grouping {
  const count = groupLength.length - 1;
  return {
    of: group,
    count,
    totalLength: totalGroupLength,
    lengths: groupLength,
    tuning: TUNING.conversation,
    scores: new Float32Array(count + 1),
  };
}

function groupingOf({ of, all, lengths, totalLength }: Exchanges): Grouping {
  return {
    of,
    count: all.length - 1,
    totalLength,
    lengths,
    tuning: TUNING.exchange,
    scores: new Float32Array(all.length),
  };
}

interface Sessions {
  exchanges: Exchanges;
  grouping: Grouping;
  /** By exchange, the best score in its request. */
  requests: Float32Array;
}

/** A question may be answered by a message that holds none of its terms: beside one that does, or ending the reply to it. */
function follow({ previous, next, speaker }: PassageTable, { isProse }: Query, sessions: Sessions | undefined): void {
  const { touched, size } = sums;
  for (let at = 0; at < size; at++) {
    const num = touched[at]!;
    const exchange = sessions && speaker[num] === USER ? sessions.exchanges.of[num]! : 0;
    if (sessions && exchange !== 0) {
      sessions.requests[exchange] = Math.max(sessions.requests[exchange]!, sums.own[num]!);
      if (isProse) sums.touch(sessions.exchanges.all[exchange]!.last);
    }
    if (!isProse) continue;
    sums.touch(previous[num]!);
    sums.touch(next[num]!);
  }
}

/** Surroundings put messages in order among themselves, but lift none above what the best of them says itself. */
function addSurroundings(
  candidates: Candidates,
  table: PassageTable,
  conversations: Grouping,
  sessions: Sessions | undefined,
): void {
  const { nums, scores } = candidates;
  const { group, previous, next, speaker } = table;
  const { own } = sums;
  candidates.around = surroundings(() => new Float32Array(nums.length));
  const { nearby, conversation, exchange, request, conclusion } = candidates.around;
  const { chat, session } = WEIGHTS;
  let bestOwn = 0;
  let bestInAll = 0;
  for (let index = 0; index < nums.length; index++) {
    const num = nums[index]!;
    if (group[num] === 0) continue;
    const before = previous[num]!;
    const after = next[num]!;
    const second = own[previous[before]!]! + own[next[after]!]!;
    nearby[index] =
      TUNING.previousMessage * own[before]! + TUNING.nextMessage * own[after]! + TUNING.secondMessage * second;
    conversation[index] = conversations.scores[group[num]!]!;
    const within = sessions?.exchanges.of[num] ?? 0;
    const weights = within === 0 ? chat : session;
    if (sessions && within !== 0) {
      exchange[index] = sessions.grouping.scores[within]!;
      request[index] = speaker[num] === USER ? 0 : sessions.requests[within]!;
      if (request[index]! > 0) conclusion[index] = request[index]! * sessions.exchanges.closing(num);
    }
    scores[index]! +=
      weights.nearby * nearby[index]! +
      weights.conversation * conversation[index]! +
      weights.exchange * exchange[index]! +
      weights.request * request[index]! +
      weights.conclusion * conclusion[index]!;
    if (own[num]! > bestOwn) bestOwn = own[num]!;
    if (scores[index]! > bestInAll) bestInAll = scores[index]!;
  }
  for (let index = 0; index < nums.length; index++)
    if (group[nums[index]!] !== 0) scores[index]! *= bestOwn / bestInAll;
}

const STEPS_AROUND = 4;

/** A command seldom says what it was for. What was said and run just before and after it does. */
function addAroundSteps({ nums, scores, around }: Candidates, table: PassageTable, conversations: Grouping): void {
  const { speaker, conversation } = table;
  const { own } = sums;
  for (let index = 0; index < nums.length; index++) {
    const num = nums[index]!;
    if (speaker[num] !== STEP) continue;
    let nearby = 0;
    for (let other = Math.max(1, num - STEPS_AROUND); other <= num + STEPS_AROUND; other++)
      if (other !== num && conversation[other] === conversation[num])
        nearby = Math.max(nearby, own[other]! / Math.sqrt(Math.abs(other - num)));
    around!.nearby[index] = nearby;
    around!.conversation[index] = conversations.scores[table.groupAround(num)]!;
    scores[index]! += WEIGHTS.step.nearby * nearby + WEIGHTS.step.conversation * around!.conversation[index]!;
  }
}

function prefer({ nums, scores }: Candidates, preferences: Preferences): void {
  for (let index = 0; index < nums.length; index++) scores[index]! *= preferences.factor(nums[index]!);
}

export interface FirstStage {
  table: PassageTable;
  terms: ScoredTerm[];
  preferences: Preferences;
  query: Query;
  admits: ((num: number) => boolean) | undefined;
  /** How many of the best are likely to be asked for. Without it, no posting is skipped. */
  depth?: number;
}

/** Sums are kept in single precision. */
const ROUNDING = 1.001;

/**
 * BM25 of each passage and, for a message, of its neighbours, its exchange and its whole conversation. Once the terms
 * that are left cannot lift a document from nothing into the best, its postings are skipped (MaxScore). A message's
 * never are, since they count for those around it.
 */
export function scorePostings(stage: FirstStage): Candidates {
  const { table, terms, preferences, query, admits, depth } = stage;
  const tuning = documentTuning(query);
  const { most } = preferences;
  const mostOf = ({ overall, rarity }: ScoredTerm): number =>
    (overall * rarity * (tuning.k1 + 1) + PRESENT) * most * ROUNDING;
  let left = terms.reduce((sum, term) => sum + mostOf(term), 0);
  let ceiling: number | undefined;
  const conversations = table.totalGroupLength > 0 ? conversationsOf(table) : undefined;
  const exchanges = hasSessions(table) ? exchangesOf(table) : undefined;
  const sessions = exchanges && {
    exchanges,
    grouping: groupingOf(exchanges),
    requests: new Float32Array(exchanges.all.length),
  };
  sums.reserve(table.end);
  for (const term of terms) {
    const { list, overall, rarity } = term;
    // Asking costs a step for each passage so far.
    const mayPay = depth !== undefined && table.grouped < table.passages && list.frequency * 4 > sums.size;
    if (ceiling === undefined && mayPay && sums.hasAbove(table, depth, left)) ceiling = left;
    left -= mostOf(term);
    const postings = list.decode();
    sums.addToPassages(table, postings, overall * rarity, tuning, ceiling !== undefined);
    if (conversations) sums.addToGroups(conversations, postings, overall);
    if (sessions) sums.addToGroups(sessions.grouping, postings, overall);
  }
  if (conversations) follow(table, query, sessions);
  const touched = sums.touched.slice(0, sums.size);
  const candidates = new Candidates(admits ? touched.filter(admits) : touched);
  takeOwn(candidates);
  if (conversations) addSurroundings(candidates, table, conversations, sessions);
  if (conversations && table.steps > 0) addAroundSteps(candidates, table, conversations);
  if (most > 1) prefer(candidates, preferences);
  sums.clear();
  if (ceiling !== undefined) candidates.skipped = { ceiling, all: () => scorePostings({ ...stage, depth: undefined }) };
  return candidates;
}
