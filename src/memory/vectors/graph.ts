import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Index, IndexConfig } from "usearch";
import { randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import type { StoredVector } from "./sql.ts";

/** A careful build pays: questions lie apart from passages, and a quick one needs a search twice as wide. */
const SETTINGS = { metric: "cos", quantization: "i8", connectivity: 20, expansion_add: 320, expansion_search: 84 };
const FILE_NAME = /^(.+)\.(\d+)\.(\d+)\.hnsw$/;
const DRAFT_LIFE_MS = 600_000;

let library: Promise<typeof import("usearch") | undefined> | undefined;

/** The library is optional, as it must be compiled on Windows. Without it every search is exact. */
export async function canBuildGraphs(): Promise<boolean> {
  library ??= import("usearch").catch(() => undefined);
  return (await library) !== undefined;
}

/** Cosine ignores length, so each vector may use the whole range of a byte. */
export function toBytes(vector: Float32Array): Int8Array {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const bytes = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) bytes[i] = Math.round((vector[i]! * 127) / largest);
  return bytes;
}

/** The places of the nearest among 8-bit vectors that lie end to end. All are compared, and their order is rough. */
export async function scanBytes(vectors: Int8Array, query: Float32Array, count: number): Promise<number[]> {
  const { exactSearch, MetricKind } = (await library)!;
  const most = Math.min(count, vectors.length / query.length);
  return most > 0
    ? Array.from(exactSearch(vectors, toBytes(query), query.length, most, MetricKind.Cos, 1).keys, Number)
    : [];
}

export interface GraphFile {
  path: string;
  /** It holds the vectors up to this passage. */
  last: number;
  checksum: number;
}

async function checksumOf(path: string): Promise<number> {
  let checksum = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) checksum = crc32(chunk, checksum);
  return checksum;
}

function folderOf(home: string): string {
  return join(home, "vectors");
}

function namesIn(home: string): string[] {
  return existsSync(folderOf(home)) ? readdirSync(folderOf(home)) : [];
}

/** Files are never changed, only replaced under a new name, so any number of processes can map one. */
export function newestGraphFile(home: string, stamp: string): GraphFile | undefined {
  const files = namesIn(home).flatMap((name) => {
    const [, owner, last, checksum] = FILE_NAME.exec(name) ?? [];
    return owner === stamp ? { path: join(folderOf(home), name), last: Number(last), checksum: Number(checksum) } : [];
  });
  return files.sort((a, b) => b.last - a.last)[0];
}

export function removeGraphFiles(home: string, kept?: string): void {
  for (const path of namesIn(home).map((name) => join(folderOf(home), name))) {
    try {
      // Beside a new file, another process's draft is left to be finished.
      const isDraft = kept && path.endsWith(".tmp") && statSync(path).mtimeMs > statSync(kept).mtimeMs - DRAFT_LIFE_MS;
      if (path !== kept && !isDraft) rmSync(path, { force: true });
    } catch {
      // Windows keeps a file that another process has mapped. The next build removes it.
    }
  }
}

/** An HNSW index of 8-bit vectors. Its order is rough, so callers rescore what it finds. */
export class Graph {
  readonly #index: Index;
  last = 0;

  private constructor(index: Index) {
    this.#index = index;
  }

  static async empty(dimensions: number): Promise<Graph | undefined> {
    if (!(await canBuildGraphs())) return undefined;
    const { Index } = (await library)!;
    return new Graph(new Index({ ...SETTINGS, dimensions, multi: false } as IndexConfig));
  }

  /** Undefined for a file that is damaged, which is removed, or was just replaced. */
  static async open(file: GraphFile, dimensions: number, how: "view" | "load"): Promise<Graph | undefined> {
    const graph = await Graph.empty(dimensions);
    if (!graph) return undefined;
    try {
      // The library trusts its files, and a damaged one would crash the process.
      if ((await checksumOf(file.path)) !== file.checksum) throw new Error(say("The index is damaged."));
      graph.#index[how](file.path);
      graph.last = file.last;
      return graph;
    } catch {
      rmSync(file.path, { force: true });
      return undefined;
    }
  }

  add(vectors: StoredVector[]): void {
    const keys = BigUint64Array.from(vectors, ({ passage }) => BigInt(passage));
    this.#index.add(
      keys,
      vectors.map(({ vector }) => toBytes(vector)),
      1,
    );
    this.last = vectors.at(-1)!.passage;
  }

  nearest(query: Float32Array, count: number): number[] {
    return Array.from(this.#index.search(toBytes(query), count, 1).keys, Number);
  }

  async save(home: string, stamp: string): Promise<void> {
    mkdirSync(folderOf(home), { recursive: true, mode: 0o700 });
    const draft = join(folderOf(home), `${randomId("d")}.tmp`);
    this.#index.save(draft);
    const path = join(folderOf(home), `${stamp}.${this.last}.${await checksumOf(draft)}.hnsw`);
    renameSync(draft, path);
    removeGraphFiles(home, path);
  }
}
