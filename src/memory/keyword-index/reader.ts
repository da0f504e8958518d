import { LRUCache } from "lru-cache";
import { HaimaError } from "../../base/errors.ts";
import { gatheringOne } from "../../base/gather.ts";
import { hashOf } from "../../base/text/analyser.ts";
import type { Db } from "../../store/db/database.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import { defineService } from "../../store/runtime/context.ts";
import { ByteReader } from "./bytes.ts";
import { dictionarySlot, Entries, readPostings, traitsOf } from "./segment.ts";
import { blockKey, fetchBlocks, listSegments, movedAfter, type StoredSegment } from "./sql.ts";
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

let decoded = new Int32Array();

export class PostingList {
  /** How many passages hold the term. */
  frequency = 0;
  readonly pieces: Piece[] = [];

  add({ id, base }: StoredSegment, { frequency, slot, inline, data }: Entries): void {
    this.frequency += frequency;
    this.pieces.push({
      base,
      frequency,
      key: blockKey(id, slot),
      data: slot ? undefined : data,
      at: slot ? 0 : inline,
    });
  }

  get isLoaded(): boolean {
    return this.pieces.every(({ data }) => data);
  }

  /** Each passage's number, then how often it holds the term. Only after `Searcher.load`, and good until the next call. */
  decode(): Int32Array {
    if (decoded.length < this.frequency * 2) decoded = new Int32Array(this.frequency * 3);
    const postings = decoded.subarray(0, this.frequency * 2);
    let filled = 0;
    for (const { data, at, frequency, base } of this.pieces)
      filled = readPostings(new ByteReader(data!, at), frequency, base, postings, filled);
    return postings;
  }
}

/** A merge deleted a block after its segment was listed. */
class Moved extends Error {}

type Found = Map<number, Uint8Array>;

function requireAll(found: Found, keys: number[]): Found {
  if (keys.some((key) => !found.has(key))) throw new Moved();
  return found;
}

async function readBlocks(db: Db, keys: number[]): Promise<Found> {
  return new Map((keys.length > 0 ? await fetchBlocks(db, keys) : []).map(({ key, data }) => [key, data]));
}

/** The blocks that were read lately. Searches that lack some at the same time share one query for them. */
class Blocks {
  readonly #cache = new LRUCache<number, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (block) => block.length + 256,
  });
  readonly #read: (keys: number[]) => Promise<Found>;

  constructor(db: Db) {
    this.#read = gatheringOne(async (wishes: number[][]) => {
      const found = await readBlocks(db, [...new Set(wishes.flat())]);
      for (const [key, data] of found) this.#cache.set(key, data);
      return found;
    });
  }

  /** In the order of `keys`. */
  async get(keys: number[]): Promise<Uint8Array[]> {
    const cached = keys.map((key) => this.#cache.get(key));
    const missing = keys.filter((_, at) => !cached[at]);
    const found = missing.length > 0 ? requireAll(await this.#read(missing), missing) : undefined;
    return cached.map((data, at) => data ?? found!.get(keys[at]!)!);
  }
}

/** One generation of the index. Every search shares it until the store changes. */
export class Searcher {
  readonly table: PassageTable;
  readonly #segments: StoredSegment[];
  readonly #blocks: Blocks;

  constructor(segments: StoredSegment[], table: PassageTable, blocks: Blocks) {
    this.#segments = segments;
    this.table = table;
    this.#blocks = blocks;
  }

  /** Frequencies only, so that the caller can choose which lists are worth loading. */
  async lookUp(terms: number[]): Promise<PostingList[]> {
    const segments = this.#segments;
    const keys: number[] = [];
    for (const { id, bits } of segments) for (const term of terms) keys.push(blockKey(id, dictionarySlot(term, bits)));
    const blocks = await this.#blocks.get(keys);
    const lists = terms.map(() => new PostingList());
    for (let at = 0; at < keys.length; at++) {
      const place = at % terms.length;
      const entry = new Entries(blocks[at]!);
      if (entry.seek(terms[place]!)) lists[place]!.add(segments[(at - place) / terms.length]!, entry);
    }
    return lists;
  }

  async load(lists: PostingList[]): Promise<void> {
    const pieces: Piece[] = [];
    for (const list of lists) for (const piece of list.pieces) if (!piece.data) pieces.push(piece);
    const blocks = await this.#blocks.get(pieces.map((piece) => piece.key));
    for (const [at, piece] of pieces.entries()) piece.data = blocks[at];
  }
}

class IndexReader {
  readonly #db: Db;
  #table = new PassageTable();
  #blocks: Blocks;
  #segments: StoredSegment[] = [];
  /** Searches that wait together share one refresh. It starts after they came, so they miss no write. */
  readonly #refreshed = gatheringOne<unknown, Searcher>(() => this.#refresh());

  constructor(db: Db) {
    this.#db = db;
    this.#blocks = new Blocks(db);
  }

  async #extendTable(segments: StoredSegment[]): Promise<boolean> {
    const fresh = segments.filter(({ base, span }) => base + span > this.#table.end);
    const keys = fresh.map(({ id }) => blockKey(id, 0));
    const blocks = requireAll(await readBlocks(this.#db, keys), keys);
    for (const { id, base } of fresh) this.#table.append(base, traitsOf(blocks.get(blockKey(id, 0))!));
    return this.#table.passages === segments.reduce((sum, segment) => sum + segment.passages, 0);
  }

  /** A passage that came after the segments were listed is not held yet, so its move is read again next time. */
  async #followMoves(): Promise<void> {
    const table = this.#table;
    const moved = await movedAfter(this.#db, table.lastMove);
    const held = moved.filter(({ passage }) => passage < table.end);
    for (const { passage, project } of held) table.project[passage] = hashOf(project ?? "");
    if (held.length === moved.length) for (const { move } of held) table.lastMove = Math.max(table.lastMove, move);
  }

  async #refresh(): Promise<Searcher> {
    const segments = await listSegments(this.#db);
    const isRestored = segments[0]?.restores !== this.#segments[0]?.restores;
    // Writes only append. After a purge or a restore the counts disagree, and all is read again.
    if (isRestored || !(await this.#extendTable(segments))) {
      this.#table = new PassageTable();
      this.#blocks = new Blocks(this.#db);
      await this.#extendTable(segments);
    }
    await this.#followMoves();
    this.#segments = segments;
    return new Searcher(segments, this.#table, this.#blocks);
  }

  /** Runs `work` on the current index, and again if a merge moves the index from under it. */
  async read<Result>(work: (searcher: Searcher) => Promise<Result>): Promise<Result> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      try {
        return await work(await (attempt === 0 ? cachedRead(this.#db, this.#refreshed) : this.#refreshed(this.#db)));
      } catch (error) {
        if (!(error instanceof Moved)) throw error;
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
