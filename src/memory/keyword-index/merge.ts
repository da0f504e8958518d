import { ByteReader } from "./bytes.ts";
import {
  bitsFor,
  Entries,
  type Range,
  readPostings,
  type Segment,
  SegmentWriter,
  type Slice,
  TRAIT_COUNT,
  TRAITS,
  traitsOf,
  type WrittenSlice,
  wholeRange,
  wholeSegment,
} from "./segment.ts";

interface Place {
  base: number;
  /** The numbers of the passages to keep, where some were purged. */
  kept?: Set<number>;
}

export type PlacedSegment = Segment & Place;
export type PlacedSlice = Slice & Place;

const LAST_TERM = 2 ** 31 - 1;

/** Steps through a slice's terms in order. */
class Cursor {
  readonly part: PlacedSlice;
  entries = new Entries(new Uint8Array());
  isOver = false;
  #read = 0;

  constructor(part: PlacedSlice) {
    this.part = part;
  }

  /** The next term. */
  advance(): number {
    while (!this.entries.next()) {
      this.isOver = this.#read === this.part.to - this.part.from;
      if (this.isOver) return LAST_TERM;
      this.entries = new Entries(this.part.blocks[this.#read++]!);
    }
    return this.entries.term;
  }

  copyTo(writer: SegmentWriter, base: number): void {
    const { slot, data, inline, frequency } = this.entries;
    const { blocks, kept, from, to, firstList } = this.part;
    const reader = slot ? new ByteReader(blocks[to - from + slot - firstList]!) : new ByteReader(data, inline);
    if (kept) {
      const postings = new Int32Array(frequency * 2);
      readPostings(reader, frequency, this.part.base, postings, 0);
      for (let at = 0; at < postings.length; at += 2)
        if (kept.has(postings[at]!)) writer.posting(postings[at]! - base, postings[at + 1]!);
    } else writer.postings(reader, frequency, this.part.base - base);
  }
}

/** Of their blocks, it needs only the first. */
export function joinTraits(parts: PlacedSegment[]): { traits: Int32Array; passages: number } {
  const { base } = parts[0]!;
  const traits = new Int32Array((parts.at(-1)!.base + parts.at(-1)!.span - base) * TRAIT_COUNT);
  let passages = 0;
  for (const part of parts) {
    traits.set(traitsOf(part.blocks[0]!), (part.base - base) * TRAIT_COUNT);
    for (let num = part.base; num < part.base + part.span; num++) {
      const at = (num - base) * TRAIT_COUNT;
      if (part.kept?.has(num) === false) traits.fill(0, at, at + TRAIT_COUNT);
      if (traits[at + TRAITS.length] !== 0) passages += 1;
    }
  }
  return { traits, passages };
}

/** Parts share most of their terms, so the union lies between the largest and the sum. */
export function mergedBits(parts: { terms: number }[]): number {
  const sizes = parts.map((part) => part.terms);
  return bitsFor(Math.sqrt(Math.max(...sizes) * sizes.reduce((sum, size) => sum + size)));
}

/** The terms of one range. The parts come in order of `base`, and may hold terms on either side of it too. */
export function mergeSlices({ parts, range }: { parts: PlacedSlice[]; range: Range }): WrittenSlice {
  const writer = new SegmentWriter(range);
  const [first, end] = [range.from, range.to].map((slot) => (slot - 1) * 2 ** (31 - range.bits)) as [number, number];
  const cursors = parts.map((part) => new Cursor(part));
  const terms = Int32Array.from(cursors, (cursor) => cursor.advance());
  for (;;) {
    let term = LAST_TERM;
    for (let at = 0; at < terms.length; at++) if (terms[at]! < term) term = terms[at]!;
    if (term >= end || (term === LAST_TERM && cursors.every((cursor) => cursor.isOver))) return writer.finish();
    for (let at = 0; at < terms.length; at++) {
      if (terms[at] !== term || cursors[at]!.isOver) continue;
      if (term >= first) cursors[at]!.copyTo(writer, parts[0]!.base);
      terms[at] = cursors[at]!.advance();
    }
    writer.endTerm(term);
  }
}

/** Takes segments in order of `base`. The result starts at the first one's. */
export function mergeSegments(parts: PlacedSegment[]): Segment {
  if (parts.length === 1 && !parts[0]!.kept) return parts[0]!;
  const slices = parts.map(({ base, kept, bits, blocks }) => ({
    ...wholeRange(bits),
    base,
    kept,
    blocks: blocks.slice(1),
  }));
  const merged = mergeSlices({ parts: slices, range: wholeRange(mergedBits(parts)) });
  const { traits, passages } = joinTraits(parts);
  return { ...wholeSegment(merged, traits, passages), analyser: Math.min(...parts.map((part) => part.analyser)) };
}
