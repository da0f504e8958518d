// A segment's blocks, by slot:
//   0             the traits of its passages, five 32-bit integers each
//   1 to 2^bits   the dictionary, split by the top bits of the term. An entry is four varints, (gap from the last term,
//                 passages holding it, bytes of postings, and for a long list its slot), or three and a short list
//   the rest      one long list each
// A posting is a varint of twice the gap from the last passage, odd when a count above 1 follows.

import { ANALYSER_VERSION } from "../../base/text/analyser-version.ts";
import { ByteReader, ByteWriter } from "./bytes.ts";
import type { SegmentShape } from "./sql.ts";

const LONGEST_INLINE_LIST = 160;
const TERMS_A_BLOCK = 40;

/** What the first stage knows of a passage. `length` holds its style too, and is 0 once it is purged. */
export const TRAITS = { length: 0, conversation: 1, speaker: 2, minute: 3, project: 4 } as const;
export const TRAIT_COUNT = 5;
/** The style stands above these. A passage is far shorter than they allow. */
export const LENGTH_BITS = 12;
/** In place of a speaker, for a step. */
export const STEP = -1;

export interface Segment extends SegmentShape {
  blocks: Uint8Array[];
}

export function traitsOf(block: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(block).buffer);
}

export function dictionarySlot(term: number, bits: number): number {
  return 1 + (term >>> (31 - bits));
}

/** Steps through the entries of one dictionary block. */
export class Entries extends ByteReader {
  term = 0;
  frequency = 0;
  /** The block that holds the postings, or 0 when they start at `inline` in this one. */
  slot = 0;
  inline = 0;

  next(): boolean {
    if (this.at >= this.data.length) return false;
    this.term += this.varint();
    this.frequency = this.varint();
    const size = this.varint();
    this.slot = size > LONGEST_INLINE_LIST ? this.varint() : 0;
    this.inline = this.at;
    if (this.slot === 0) this.at += size;
    return true;
  }

  /** Steps to this term's entry. False when the block has none. */
  seek(term: number): boolean {
    while (this.next()) if (this.term >= term) return this.term === term;
    return false;
  }
}

/** Writes (passage, count) pairs into `into` from `at`, and returns where they end. */
export function readPostings(
  reader: ByteReader,
  frequency: number,
  base: number,
  into: Int32Array,
  at: number,
): number {
  const end = at + frequency * 2;
  let passage = base;
  for (let next = at; next < end; next += 2) {
    const code = reader.varint();
    passage += code >>> 1;
    into[next] = passage;
    into[next + 1] = code & 1 ? reader.varint() : 1;
  }
  return end;
}

export function bitsFor(expectedTerms: number): number {
  return Math.max(0, Math.round(Math.log2(expectedTerms / TERMS_A_BLOCK)));
}

/** Part of a dictionary of 2^bits blocks: the slots from `from` up to `to`, and the slot of their first long list. */
export interface Range {
  bits: number;
  from: number;
  to: number;
  firstList: number;
}

export function wholeRange(bits: number): Range {
  return { bits, from: 1, to: 2 ** bits + 1, firstList: 2 ** bits + 1 };
}

/** A range's dictionary blocks, then its long lists. */
export interface Slice extends Range {
  blocks: Uint8Array[];
}

export type WrittenSlice = Slice & Pick<Segment, "terms" | "postings">;

export function wholeSegment(slice: WrittenSlice, traits: Int32Array, passages: number): Segment {
  const { bits, terms, postings } = slice;
  const blocks = [new Uint8Array(traits.buffer), ...slice.blocks];
  return { analyser: ANALYSER_VERSION, span: traits.length / TRAIT_COUNT, passages, terms, postings, bits, blocks };
}

/** Takes postings sorted by term, then by passage. */
export class SegmentWriter {
  readonly #range: Range;
  readonly #dictionary: Uint8Array[] = [];
  readonly #lists: Uint8Array[] = [];
  readonly #block = new ByteWriter();
  readonly #list = new ByteWriter();
  #lastTerm = 0;
  #lastPassage = 0;
  #frequency = 0;
  #terms = 0;
  #postings = 0;

  constructor(range: Range) {
    this.#range = range;
  }

  posting(passage: number, count: number): void {
    this.#list.varint((passage - this.#lastPassage) * 2 + (count > 1 ? 1 : 0));
    if (count > 1) this.#list.varint(count);
    this.#lastPassage = passage;
    this.#frequency += 1;
  }

  /** Adds a list of another segment, whose numbers are `offset` lower. Only its first gap differs here. */
  postings(reader: ByteReader, frequency: number, offset: number): void {
    const first = reader.varint();
    this.posting(offset + (first >>> 1), first & 1 ? reader.varint() : 1);
    const rest = reader.at;
    for (let left = frequency - 1; left > 0; left--) {
      const code = reader.varint();
      this.#lastPassage += code >>> 1;
      if (code & 1) reader.varint();
    }
    this.#list.copy(reader.data, rest, reader.at);
    this.#frequency += frequency - 1;
  }

  #closeBlocksBefore(slot: number): void {
    while (this.#range.from + this.#dictionary.length < slot) {
      this.#dictionary.push(this.#block.take());
      this.#lastTerm = 0;
    }
  }

  /** Ends the list of the postings given since the last call. */
  endTerm(term: number): void {
    if (this.#frequency === 0) return;
    this.#closeBlocksBefore(dictionarySlot(term, this.#range.bits));
    this.#block.varint(term - this.#lastTerm);
    this.#block.varint(this.#frequency);
    this.#block.varint(this.#list.length);
    if (this.#list.length > LONGEST_INLINE_LIST)
      this.#block.varint(this.#range.firstList + this.#lists.push(this.#list.take()) - 1);
    else this.#block.append(this.#list);
    this.#terms += 1;
    this.#postings += this.#frequency;
    this.#lastTerm = term;
    this.#list.length = this.#lastPassage = this.#frequency = 0;
  }

  finish(): WrittenSlice {
    this.#closeBlocksBefore(this.#range.to);
    const blocks = this.#dictionary.concat(this.#lists);
    return { ...this.#range, blocks, terms: this.#terms, postings: this.#postings };
  }
}
