import { gatheringOne } from "../../base/gather.ts";
import type { Database, Db } from "./database.ts";

/** Work outside a request does not ask for the generation, and so reads for itself once this has passed. */
const TRUSTED_MS = 100;

type Load<Value> = (db: Db) => Promise<Value>;

interface Kept {
  generation?: unknown;
  commits: number;
  checkedAt: number;
  values: Map<Load<unknown>, Promise<unknown>>;
  check(item: undefined): Promise<unknown>;
}

const keptBy = new WeakMap<Db, Kept>();

/** Each request begins with this one query, in place of the several that `cachedRead` then spares it. */
export function checkGeneration(db: Database): Promise<unknown> {
  const kept: Kept = keptBy.get(db) ?? {
    commits: 0,
    checkedAt: 0,
    values: new Map(),
    check: gatheringOne(async () => {
      const generation = await db.generation();
      if (generation !== kept.generation) kept.values.clear();
      Object.assign(kept, { generation, checkedAt: performance.now() });
      return generation;
    }),
  };
  keptBy.set(db, kept);
  return kept.check(undefined);
}

/**
 * What `load` reads, kept until the store changes. It holds every write made before this request began, and every
 * write of this process. The value is shared, so it must not be changed. In a transaction nothing is kept.
 */
export function cachedRead<Value>(db: Db, load: Load<Value>): Promise<Value> {
  const kept = keptBy.get(db);
  if (!kept || performance.now() - kept.checkedAt > TRUSTED_MS) return load(db);
  const { commits } = db as Database;
  if (commits !== kept.commits) kept.values.clear();
  kept.commits = commits;
  if (!kept.values.has(load)) {
    const value = load(db);
    value.catch(() => kept.values.delete(load));
    kept.values.set(load, value);
  }
  return kept.values.get(load) as Promise<Value>;
}
