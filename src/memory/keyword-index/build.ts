import { hashOf, normalise, scanTerms, termsOf } from "../../base/text/analyser.ts";
import {
  bitsFor,
  LENGTH_BITS,
  type Segment,
  SegmentWriter,
  STEP,
  TRAIT_COUNT,
  wholeRange,
  wholeSegment,
} from "./segment.ts";
import { packStyle, styleOfStep } from "./style.ts";

/** What the index keeps of a passage's memory. */
export interface Indexed {
  kind: string;
  title: string | null;
  tags: string[];
  speaker: string | null;
  conversation: string | null;
  project: string | null;
  time: number;
  /** Of a step. */
  hasFailed?: boolean;
}

export interface IndexedPassage {
  text: string;
  heading: string | null;
  memory: Indexed;
}

/** Speakers that are nobody's name. */
export const ROLES: ReadonlySet<string> = new Set(["user", "assistant", "system", "tool"]);

/** What finds a passage besides its own text. */
export function labelsOf({ heading, text, memory: { title, tags, speaker } }: IndexedPassage): string {
  const labels = [title, heading, ...tags].filter((label) => label && !text.includes(label));
  if (speaker && !ROLES.has(speaker)) labels.push(speaker);
  return labels.join("\n");
}

/** A speaker is known by the first word of the name, or its first two characters. 0 for none. */
export function speakerTerm(speaker: string | null): number {
  const terms = speaker ? termsOf(speaker) : [];
  return (/^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]{2}/u.test(speaker ?? "") ? terms[1] : terms[0]) ?? 0;
}

export const USER = speakerTerm("user");
export const ASSISTANT = speakerTerm("assistant");

export function conversationHash(id: string): number {
  return hashOf(id) || 1;
}

function styleOf({ text, heading, memory }: IndexedPassage, speaker: number): number {
  if (speaker === STEP) return styleOfStep(text, memory.hasFailed ?? false);
  const isSession = memory.conversation && (speaker === USER || speaker === ASSISTANT);
  return isSession ? packStyle(text, heading, speaker === ASSISTANT) : 0;
}

/** Sorting takes 16 bytes for each term that occurs, so more passages than this are built in parts and merged. */
export const PASSAGES_A_BUILD = 6_000;
const RADIX = 2048;

/** Kept between builds, as the collector would let a dozen of this size pile up during an import. */
let pairs = new Int32Array(1024);
let spare = new Int32Array(1024);

/** A stable radix sort of (term, passage) pairs by term: several times faster here than a Map of lists. */
function sortByTerm(used: number): Int32Array {
  if (spare.length < used) spare = new Int32Array(pairs.length);
  let from = pairs.subarray(0, used);
  let to = spare.subarray(0, used);
  for (let shift = 0; shift < 31; shift += 11) {
    const starts = new Int32Array(RADIX + 1);
    for (let at = 0; at < from.length; at += 2) starts[((from[at]! >>> shift) & (RADIX - 1)) + 1]! += 2;
    for (let digit = 1; digit < RADIX; digit++) starts[digit]! += starts[digit - 1]!;
    for (let at = 0; at < from.length; at += 2) {
      const digit = (from[at]! >>> shift) & (RADIX - 1);
      const place = starts[digit]!;
      starts[digit] = place + 2;
      to[place] = from[at]!;
      to[place + 1] = from[at + 1]!;
    }
    [from, to] = [to, from];
  }
  return from;
}

function write(sorted: Int32Array): SegmentWriter {
  const last = sorted.length - 2;
  let terms = 1;
  for (let at = 0; at < last; at += 2) if (sorted[at] !== sorted[at + 2]) terms += 1;
  const writer = new SegmentWriter(wholeRange(bitsFor(terms)));
  let count = 0;
  for (let at = 0; at <= last; at += 2) {
    count += 1;
    const endsTerm = at === last || sorted[at] !== sorted[at + 2];
    if (endsTerm || sorted[at + 1] !== sorted[at + 3]) {
      writer.posting(sorted[at + 1]!, count);
      count = 0;
    }
    if (endsTerm) writer.endTerm(sorted[at]!);
  }
  return writer;
}

/** One entry for each passage number in a row; a gap is a purged passage. */
export function buildSegment(passages: (IndexedPassage | undefined)[]): Segment {
  const traits = new Int32Array(passages.length * TRAIT_COUNT);
  let used = 0;
  let current = 0;
  const add = (term: number): void => {
    if (used === pairs.length) {
      const larger = new Int32Array(used * 2);
      larger.set(pairs);
      pairs = larger;
    }
    pairs[used++] = term;
    pairs[used++] = current;
  };
  for (const passage of passages) {
    if (passage) {
      const { kind, conversation, speaker, time, project } = passage.memory;
      scanTerms(normalise(`${passage.text}\n${labelsOf(passage)}`), add);
      const said = kind === "step" ? STEP : speakerTerm(speaker);
      const row = [
        passage.text.length | (styleOf(passage, said) << LENGTH_BITS),
        conversation ? conversationHash(conversation) : 0,
        said,
        time / 60_000,
        hashOf(project ?? ""),
      ];
      traits.set(row, current * TRAIT_COUNT);
    }
    current += 1;
  }
  return wholeSegment(write(sortByTerm(used)).finish(), traits, passages.filter(Boolean).length);
}
