import pLimit from "p-limit";
import { inChunks } from "../../base/group-by.ts";
import { type Context, defineService, type Runtime } from "../../store/runtime/context.ts";
import type { MemoryFilter } from "../memories/memory.ts";
import { filterPassages, passagesMatching } from "../memories/passages.ts";
import { Graph, newestGraphFile } from "./graph.ts";
import { hasPgvectorTable, nearestAmongInPgvector, nearestInPgvector } from "./pgvector.ts";
import { dot, Nearest, type Neighbour } from "./similarity.ts";
import { embeddedAfter, type Space, type StoredVector, vectorsOf } from "./sql.ts";
import { Subsets } from "./subsets.ts";

/** An index ranks on rounded numbers, so a few more are taken from it and scored exactly. */
const SPARE = 10;
/** An index is asked for at most this many times what is wanted, and by this much more than is likely to pass. */
const WIDENING = 8;
const MARGIN = 1.25;
const PAGE = 2_000;
const SAMPLE = 128;

/** One state of the store's vectors: an index, if there is one, and in memory the vectors that it lacks. */
export class VectorIndex {
  readonly #runtime: Runtime;
  readonly stamp: string;
  readonly #graph: Graph | undefined;
  readonly #inPgvector: boolean;
  readonly #recent = new Map<number, Float32Array>();
  readonly #subsets = new Subsets();
  #last: number;
  #state = "";
  /** Spread over the store, to learn how similar to a query an unrelated passage is. */
  sample: StoredVector[] = [];

  constructor(runtime: Runtime, stamp: string, graph: Graph | undefined, inPgvector: boolean) {
    this.#runtime = runtime;
    this.stamp = stamp;
    this.#graph = graph;
    this.#inPgvector = inPgvector;
    this.#last = graph?.last ?? 0;
  }

  get kind(): "pgvector" | "hnsw" | "exact" {
    return this.#inPgvector ? "pgvector" : this.#graph ? "hnsw" : "exact";
  }

  async catchUp({ last, beyond }: Space): Promise<void> {
    if (this.#state === `${last} ${beyond}`) return;
    const { db } = this.#runtime;
    const added = this.#inPgvector ? [] : (await embeddedAfter(db, this.#last)).filter((num) => !this.#recent.has(num));
    for (let from = 0; from < added.length; from += PAGE) {
      for (const { passage, vector } of await vectorsOf(db, added.slice(from, from + PAGE)))
        this.#recent.set(passage, vector);
    }
    this.#last = Math.max(this.#last, last);
    const held = this.kind === "exact" ? [...this.#recent.keys()].sort((a, b) => a - b) : undefined;
    const places = Array.from({ length: SAMPLE }, (_, i) => Math.ceil(((i + 1) * (held?.length ?? last)) / SAMPLE));
    const spread = held ? places.flatMap((place) => held[place - 1] ?? []) : places;
    this.sample = await this.vectorsOf([...new Set(spread)]);
    this.#state = `${last} ${beyond}`;
  }

  async vectorsOf(passages: number[]): Promise<StoredVector[]> {
    const held = passages.filter((passage) => this.#recent.has(passage));
    const absent = passages.filter((passage) => !this.#recent.has(passage));
    const read = absent.length > 0 && this.kind !== "exact" ? await vectorsOf(this.#runtime.db, absent) : [];
    return [...held.map((passage) => ({ passage, vector: this.#recent.get(passage)! })), ...read];
  }

  #nearestRecent(query: Float32Array, count: number): number[] {
    const nearest = new Nearest(count);
    for (const [passage, vector] of this.#recent) nearest.offer(passage, dot(query, vector));
    return nearest.best().map(({ passage }) => passage);
  }

  /** In a rough order, and without those that are newer than a graph. */
  async #nearestIndexed(query: Float32Array, count: number): Promise<number[]> {
    if (this.#inPgvector) return nearestInPgvector(this.#runtime.db, query, count);
    return this.#graph?.nearest(query, count) ?? this.#nearestRecent(query, count);
  }

  async #rescored(query: Float32Array, passages: number[], count: number): Promise<Neighbour[]> {
    const nearest = new Nearest(count);
    for (const some of inChunks(passages, PAGE)) nearest.offerAll(query, await this.vectorsOf(some));
    return nearest.best();
  }

  /** Of all vectors, whoever may see them. */
  async nearest(query: Float32Array, count: number): Promise<Neighbour[]> {
    const newer = this.#graph ? this.#nearestRecent(query, count) : [];
    return this.#rescored(query, newer.concat(await this.#nearestIndexed(query, count + SPARE)), count);
  }

  /** Exact. */
  async nearestAmong(query: Float32Array, passages: number[], count: number): Promise<Neighbour[]> {
    const { db } = this.#runtime;
    const wanted = this.#inPgvector ? await nearestAmongInPgvector(db, query, passages, count + SPARE) : passages;
    return this.#rescored(query, wanted, count);
  }

  /** The filter acts before the cut: when few of the nearest pass, all that pass are scanned. */
  async nearestPassing(
    context: Context,
    filter: MemoryFilter,
    query: Float32Array,
    count: number,
  ): Promise<Neighbour[]> {
    const { db, caller } = context;
    const passing = async (found: number[]): Promise<number[]> => {
      const passes = new Set(found.length > 0 ? await filterPassages(db, caller, filter, found) : []);
      return found.filter((passage) => passes.has(passage));
    };
    const isAtHand = this.#graph && (await this.#subsets.isAtHand(context, filter, this.#last / WIDENING));
    for (let reach = Math.ceil(count * MARGIN) + SPARE; !isAtHand && reach <= (count + SPARE) * WIDENING; ) {
      const found = await this.#nearestIndexed(query, reach);
      const kept = await passing(found);
      if (kept.length >= count) {
        let newer = this.#graph ? await passing(this.#nearestRecent(query, reach)) : [];
        if (this.#graph && newer.length < count && this.#recent.size > reach)
          newer = await passing([...this.#recent.keys()]);
        return this.#rescored(query, newer.concat(kept.slice(0, count + SPARE)), count);
      }
      reach = found.length < reach ? Infinity : Math.ceil((reach * count * MARGIN) / kept.length);
    }
    return this.#graph
      ? this.#rescored(query, await this.#subsets.nearest(context, filter, query, count + SPARE), count)
      : this.nearestAmong(query, await passagesMatching(db, caller, filter), count);
  }
}

class VectorReader {
  readonly #runtime: Runtime;
  #index: VectorIndex | undefined;
  #path: string | undefined;
  readonly #queue = pLimit(1);
  #idle: NodeJS.Timeout | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async #refresh(space: Space): Promise<VectorIndex> {
    const { stamp, dimensions, last } = space;
    const { config, db } = this.#runtime;
    const inPgvector = await hasPgvectorTable(db);
    const newest = inPgvector || last < config.embeddings.index_from ? undefined : newestGraphFile(config.home, stamp);
    // A file from beyond `last` belongs to a later state of the store.
    const file = newest && newest.last <= last ? newest : undefined;
    let index = this.#index;
    if (index?.stamp !== stamp || (file && file.path !== this.#path) || inPgvector !== (index.kind === "pgvector")) {
      index = new VectorIndex(this.#runtime, stamp, file && (await Graph.open(file, dimensions, "view")), inPgvector);
      this.#path = file?.path;
    }
    await index.catchUp(space);
    this.#index = index;
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.release(), config.models.idle_seconds * 1000).unref();
    return index;
  }

  current(space: Space): Promise<VectorIndex> {
    return this.#queue(() => this.#refresh(space));
  }

  release(): void {
    clearTimeout(this.#idle);
    this.#index = undefined;
  }
}

export const vectorReaderOf = defineService(
  (runtime) => new VectorReader(runtime),
  (reader) => reader.release(),
);
