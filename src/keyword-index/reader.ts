import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { HaimaError } from "../base/errors.ts";
import type { Db } from "../db/database.ts";
import { steady } from "../db/steady.ts";
import { defineService } from "../runtime/context.ts";
import { ByteReader } from "./bytes.ts";
import { dictionarySlot, Entries, readPostings, traitsOf } from "./segment.ts";
import { blockKey, fetchBlocks, listSegments, type StoredSegment } from "./sql.ts";
import { PassageTable } from "./table.ts";

const CACHE_BYTES = 16 * 2 ** 20;
const MOST_ATTEMPTS = 8;

/** One segment's share of a term's postings. */
interface Piece {
  base: number;
  frequency: number;
  key: number;
  data: Uint8Array | undefined;
  at: number;
}

export class PostingList {
  /** How many passages hold the term. */
  frequency = 0;
  readonly pieces: Piece[] = [];

  /** Each passage's number, then how often it holds the term. Only after `Snapshot.load`. */
  decode(): Int32Array {
    const postings = new Int32Array(this.frequency * 2);
    let filled = 0;
    for (const { data, at, frequency, base } of this.pieces)
      filled = readPostings(new ByteReader(data!, at), frequency, base, postings, filled);
    return postings;
  }
}

/** A merge deleted a block after its segment was listed. */
class Moved extends Error {}

type Blocks = LRUCache<number, Uint8Array>;

async function getBlocks(db: Db, cache: Blocks | undefined, keys: number[]): Promise<Map<number, Uint8Array>> {
  const found = new Map<number, Uint8Array>();
  const missing = new Set<number>();
  for (const key of keys) {
    const data = cache?.get(key);
    if (data) found.set(key, data);
    else missing.add(key);
  }
  const rows = missing.size > 0 ? await fetchBlocks(db, [...missing]) : [];
  if (rows.length < missing.size) throw new Moved();
  for (const { key, data } of rows) {
    found.set(key, data);
    cache?.set(key, data);
  }
  return found;
}

/** The index as one search sees it. */
export class Snapshot {
  readonly table: PassageTable;
  readonly #db: Db;
  readonly #segments: StoredSegment[];
  readonly #cache: Blocks;

  constructor(db: Db, segments: StoredSegment[], table: PassageTable, cache: Blocks) {
    this.#db = db;
    this.#segments = segments;
    this.table = table;
    this.#cache = cache;
  }

  /** Frequencies only, so that the caller can choose which lists are worth loading. */
  async lookUp(terms: number[]): Promise<PostingList[]> {
    const keyOf = (term: number, { id, bits }: StoredSegment): number => blockKey(id, dictionarySlot(term, bits));
    const keys = terms.flatMap((term) => this.#segments.map((segment) => keyOf(term, segment)));
    const blocks = await getBlocks(this.#db, this.#cache, keys);
    return terms.map((term) => {
      const list = new PostingList();
      for (const segment of this.#segments) {
        const entries = new Entries(blocks.get(keyOf(term, segment))!);
        while (entries.next() && entries.term < term);
        if (entries.term !== term || entries.frequency === 0) continue;
        const { frequency, slot, inline, data } = entries;
        list.frequency += frequency;
        list.pieces.push({
          base: segment.base,
          frequency,
          key: blockKey(segment.id, slot),
          data: slot ? undefined : data,
          at: slot ? 0 : inline,
        });
      }
      return list;
    });
  }

  async load(lists: PostingList[]): Promise<void> {
    const pieces = lists.flatMap((list) => list.pieces).filter((piece) => !piece.data);
    const blocks = await getBlocks(
      this.#db,
      this.#cache,
      pieces.map((piece) => piece.key),
    );
    for (const piece of pieces) piece.data = blocks.get(piece.key);
  }
}

function emptyCache(): Blocks {
  return new LRUCache({ maxSize: CACHE_BYTES, sizeCalculation: (block) => block.length + 256 });
}

class IndexReader {
  readonly #db: Db;
  #table = new PassageTable();
  #cache = emptyCache();
  #segments: StoredSegment[] = [];
  #hasMoved = false;
  #next: Promise<Snapshot> | undefined;
  readonly #queue = pLimit(1);

  constructor(db: Db) {
    this.#db = db;
  }

  async #extendTable(segments: StoredSegment[]): Promise<boolean> {
    const fresh = segments.filter(({ base, span }) => base + span > this.#table.end);
    const blocks = await getBlocks(
      this.#db,
      undefined,
      fresh.map(({ id }) => blockKey(id, 0)),
    );
    for (const { id, base } of fresh) this.#table.append(base, traitsOf(blocks.get(blockKey(id, 0))!));
    return this.#table.passages === segments.reduce((sum, segment) => sum + segment.passages, 0);
  }

  async #refresh(): Promise<Snapshot> {
    const segments = await (this.#hasMoved ? listSegments(this.#db) : steady(this.#db, listSegments));
    this.#hasMoved = false;
    const isRestored = segments[0]?.restores !== this.#segments[0]?.restores;
    // Writes only append. After a purge or a restore the counts disagree, and all is read again.
    if (isRestored || !(await this.#extendTable(segments))) {
      this.#table = new PassageTable();
      this.#cache = emptyCache();
      await this.#extendTable(segments);
    }
    this.#segments = segments;
    return new Snapshot(this.#db, segments, this.#table, this.#cache);
  }

  /** Runs `work` on the current index, and again if a merge moves the index from under it. */
  async read<Result>(work: (snapshot: Snapshot) => Promise<Result>): Promise<Result> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      // Searches that wait together share one refresh. It starts after they came, so they miss no write.
      this.#next ??= this.#queue(() => {
        this.#next = undefined;
        return this.#refresh();
      });
      try {
        return await work(await this.#next);
      } catch (error) {
        if (!(error instanceof Moved)) throw error;
        this.#hasMoved = true;
      }
    }
    throw new HaimaError(
      "STORE_UNAVAILABLE",
      "Search failed: part of the keyword index is missing.",
      "Run `haima reindex`.",
    );
  }
}

export const indexReaderOf = defineService(({ db }) => new IndexReader(db));
