import { hashOf, termsOf } from "../../base/text/analyser.ts";
import type { Condition } from "../../base/text/condition.ts";
import type { PostingList, Searcher } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import type { Caller } from "../../store/runtime/caller.ts";

export type Test = (num: number) => boolean;

const MOST_TERMS = 255;

/** Whether a passage is in all of these lists, which must be loaded. */
export function holdersOf(all: PostingList[], { end }: PassageTable): Test {
  const lists = all.slice(0, MOST_TERMS);
  const held = new Uint8Array(end);
  for (const list of lists) {
    const postings = list.decode();
    for (let at = 0; at < postings.length; at += 2) held[postings[at]!]! += 1;
  }
  return (num) => held[num] === lists.length;
}

async function holdsAll(searcher: Searcher, terms: number[]): Promise<Test> {
  const lists = await searcher.lookUp([...new Set(terms)].slice(0, MOST_TERMS));
  await searcher.load(lists);
  return holdersOf(lists, searcher.table);
}

/** From postings alone: false only for passages that cannot meet the condition. Their text settles the rest. */
export async function mayHold(searcher: Searcher, condition: Condition): Promise<Test> {
  if (condition.kind === "phrase") {
    const isOneRun = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]{2}$/u.test(condition.text.replace(/["“”]/g, ""));
    return holdsAll(searcher, isOneRun ? termsOf(condition.text) : condition.sequence.match(/\d+/g)!.map(Number));
  }
  if (condition.kind === "not") {
    const { part } = condition;
    const terms = part.kind === "phrase" ? termsOf(part.text) : [];
    // Holding its terms proves a phrase only when it is one word, or one pair of characters.
    if (terms.length !== 1 && !(part.kind === "phrase" && terms.length === 3 && part.text.length === 2))
      return () => true;
    const holds = await holdsAll(searcher, terms);
    return (num) => !holds(num);
  }
  const tests = await Promise.all(condition.parts.map((part) => mayHold(searcher, part)));
  return condition.kind === "all"
    ? (num) => tests.every((test) => test(num))
    : (num) => tests.some((test) => test(num));
}

/** From the index alone: false only for passages outside the projects that were asked for, or that a token may see. */
export function mayBeInProjects(
  table: PassageTable,
  { project, global }: MemoryFilter,
  { projects }: Caller,
): Test | undefined {
  const asked = [...(project === undefined ? [] : [project]), ...(global ? [""] : [])];
  const hashes = (asked.length > 0 ? asked : projects && [...projects, ""])?.map((name) => hashOf(name));
  return hashes && ((num) => hashes.includes(table.project[num]!));
}
