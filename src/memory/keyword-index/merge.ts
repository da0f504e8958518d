import { ByteReader } from "./bytes.ts";
import { Entries, readPostings, type Segment, SegmentWriter, TRAIT_COUNT, TRAITS, traitsOf } from "./segment.ts";

export interface PlacedSegment extends Segment {
  base: number;
  /** The numbers of the passages to keep, where some were purged. */
  kept?: Set<number>;
}

const LAST_TERM = 2 ** 31 - 1;

/** Steps through a segment's terms in order. */
class Cursor {
  readonly part: PlacedSegment;
  entries = new Entries(new Uint8Array());
  isOver = false;
  #slot = 0;

  constructor(part: PlacedSegment) {
    this.part = part;
  }

  /** The next term. */
  advance(): number {
    while (!this.entries.next()) {
      this.isOver = ++this.#slot > 2 ** this.part.bits;
      if (this.isOver) return LAST_TERM;
      this.entries = new Entries(this.part.blocks[this.#slot]!);
    }
    return this.entries.term;
  }

  copyTo(writer: SegmentWriter, base: number): void {
    const { slot, data, inline, frequency } = this.entries;
    const { blocks, kept } = this.part;
    const reader = slot ? new ByteReader(blocks[slot]!) : new ByteReader(data, inline);
    if (kept) {
      const postings = new Int32Array(frequency * 2);
      readPostings(reader, frequency, this.part.base, postings, 0);
      for (let at = 0; at < postings.length; at += 2)
        if (kept.has(postings[at]!)) writer.posting(postings[at]! - base, postings[at + 1]!);
    } else writer.postings(reader, frequency, this.part.base - base);
  }
}

function joinTraits(parts: PlacedSegment[]): { traits: Int32Array; passages: number } {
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

/** Takes segments in order of `base`. The result starts at the first one's. */
export function mergeSegments(parts: PlacedSegment[]): Segment {
  if (parts.length === 1 && !parts[0]!.kept) return parts[0]!;
  const sizes = parts.map((part) => part.terms);
  // Parts share most of their terms, so the union lies between the largest and the sum.
  const writer = new SegmentWriter(Math.sqrt(Math.max(...sizes) * sizes.reduce((sum, size) => sum + size)));
  const cursors = parts.map((part) => new Cursor(part));
  const terms = Int32Array.from(cursors, (cursor) => cursor.advance());
  for (;;) {
    let term = LAST_TERM;
    for (let at = 0; at < terms.length; at++) if (terms[at]! < term) term = terms[at]!;
    if (term === LAST_TERM && cursors.every((cursor) => cursor.isOver)) break;
    for (let at = 0; at < terms.length; at++) {
      if (terms[at] !== term || cursors[at]!.isOver) continue;
      cursors[at]!.copyTo(writer, parts[0]!.base);
      terms[at] = cursors[at]!.advance();
    }
    writer.endTerm(term);
  }
  const { traits, passages } = joinTraits(parts);
  return { ...writer.finish(traits, passages), analyser: Math.min(...parts.map((part) => part.analyser)) };
}
