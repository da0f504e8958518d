import { derivedId } from "../../base/ids.ts";
import type { Row } from "../db/database.ts";
import { type Db, scalar } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import type { Batch } from "../runtime/context.ts";
import type { Clocks } from "./clock.ts";
import { ADDED, CHANGED, clockAt, tick } from "./clock.ts";

export interface Change {
  /** What changed: `memory`, `fact`, `page` and so on. */
  kind: string;
  /** Its public id. */
  target: string;
  action: string;
  /** The values that were replaced, and those that replaced them. */
  before?: Record<string, unknown>;
  after?: Record<string, unknown>;
  /** For a change that came from another store: the clocks that its fields had here, and those that they have now. */
  merged?: [before: Clocks, after: Clocks];
  /** Where several requests are stored together: the one that made this change. */
  madeBy?: Batch;
}

export interface LoggedChange extends Change {
  seq: number;
  clock: string;
  batch: string;
  agent: string;
  time: number;
}

/** Call it in the transaction that makes the changes. Of the values of `textFields`, the log gets only digests. */
export async function logChanges(tx: Db, batch: Batch, changes: Change[], textFields: string[] = []): Promise<void> {
  if (changes.length === 0) return;
  const { seq, clockOf } = await tick(
    tx,
    changes.length,
    batch.time,
    changes.flatMap(({ merged }) => Object.values(merged?.[1] ?? {})),
  );
  const texts: Row[] = [];
  const encode = (target: string, values: Change["before"]): string | null => {
    const references = textFields
      .filter((name) => values?.[name])
      .map((name) => {
        const value = JSON.stringify(values![name]);
        texts.push({ target, digest: derivedId("", value), value });
        return [name, { $text: texts.at(-1)!.digest }];
      });
    return values ? JSON.stringify({ ...values, ...Object.fromEntries(references) }) : null;
  };
  const batches = new Map<string, Row>();
  for (const [index, { madeBy = batch }] of changes.entries())
    if (!batches.has(madeBy.id))
      batches.set(madeBy.id, {
        id: madeBy.id,
        seq: seq + index,
        agent: madeBy.agent,
        operation: madeBy.operation,
        time: madeBy.time,
        scope: madeBy.scope ?? null,
      });
  await tx.insert("batches", [...batches.values()], sql`on conflict (id) do nothing`);
  await tx.insert(
    "changes",
    changes.map(({ kind, target, action, before, after, merged, madeBy = batch }, index) => ({
      seq: seq + index,
      clock: clockOf(index),
      batch: madeBy.id,
      kind,
      target,
      action,
      old_values: encode(target, before),
      new_values: encode(target, after),
      merged_clocks: merged ? JSON.stringify(merged) : null,
    })),
  );
  await tx.insert("logged_texts", texts, sql`on conflict (target, digest) do nothing`);
}

/** Puts back the texts that these changes refer to. */
export async function fetchTexts(db: Db, changes: Change[]): Promise<void> {
  const references = changes.flatMap(({ target, before, after }) =>
    [before ?? {}, after ?? {}].flatMap((values) =>
      Object.entries(values).flatMap(([name, value]) => {
        const digest = (value as { $text?: string } | null)?.$text;
        return digest ? { values, name, target, digest } : [];
      }),
    ),
  );
  if (references.length === 0) return;
  const rows = await db.all<{ digest: string; value: string }>(sql`select digest, value from logged_texts
    where target ${oneOf(references.map(({ target }) => target))} and digest ${oneOf(references.map(({ digest }) => digest))}`);
  const texts = new Map(rows.map(({ digest, value }) => [digest, value]));
  for (const { values, name, digest } of references) values[name] = JSON.parse(texts.get(digest)!);
}

/** When each field of these records was last set, by their ids. */
export async function loggedClocks(db: Db, kind: string, targets: string[]): Promise<Map<string, Clocks>> {
  const all = new Map<string, Clocks>();
  for (const { target, action, clock, after = {}, merged } of await listChanges(
    db,
    { kind, targets },
    "oldest",
    2 ** 31 - 1,
  )) {
    const own =
      action === "add"
        ? { "*": ADDED + clock }
        : Object.fromEntries(Object.keys(after).map((name) => [name, CHANGED + clock]));
    all.set(target, { ...all.get(target), ...(merged?.[1] ?? own) });
  }
  return all;
}

export interface ChangeFilter {
  batch?: string;
  targets?: string[];
  kind?: string;
  /** Bounds on `seq`, both exclusive. */
  after?: number;
  before?: number;
}

type ChangeRow = Omit<LoggedChange, "before" | "after" | "merged"> &
  Record<"before" | "after" | "merged", string | null>;

export async function listChanges(
  db: Db,
  filter: ChangeFilter,
  order: "oldest" | "newest",
  limit: number,
): Promise<LoggedChange[]> {
  const { batch, targets, kind, after, before } = filter;
  const condition = allOf(
    batch !== undefined && sql`c.batch = ${batch}`,
    targets && sql`c.target ${oneOf(targets)}`,
    kind !== undefined && sql`c.kind = ${kind}`,
    after !== undefined && sql`c.seq > ${after}`,
    before !== undefined && sql`c.seq < ${before}`,
  );
  const rows = await db.all<ChangeRow>(
    sql`select c.seq, c.batch, c.kind, c.target, c.action, c.old_values as "before", c.new_values as "after",
      c.merged_clocks as merged, c.clock,
      b.agent, b.time from changes c cross join batches b where b.id = c.batch and ${condition}
      order by c.seq ${order === "newest" ? sql`desc` : sql`asc`} limit ${limit}`,
  );
  return rows.map(({ before, after, merged, ...change }) => ({
    ...change,
    clock: change.clock ?? clockAt(change.time),
    before: before ? JSON.parse(before) : undefined,
    after: after ? JSON.parse(after) : undefined,
    merged: merged ? JSON.parse(merged) : undefined,
  }));
}

/**
 * Those of these records that sync says another store made, which then does the work that follows from them.
 * Of two stores that made the same record, it is the later.
 */
export async function madeElsewhere(db: Db, ids: string[]): Promise<Set<string>> {
  const rows = await db.all<{ target: string }>(sql`select c.target from changes c cross join batches b
    where c.target ${oneOf(ids)} and c.merged_clocks like '%"*"%' and b.id = c.batch and b.operation = 'sync'`);
  return new Set(rows.map(({ target }) => target));
}

/** Those of these records that a token limited to some projects stored. */
export async function writtenUnderLimit(db: Db, ids: string[]): Promise<Set<string>> {
  const rows = await db.all<{ target: string }>(sql`select c.target from changes c cross join batches b
    where c.target ${oneOf(ids)} and c.action = 'add' and b.id = c.batch and b.scope is not null`);
  return new Set(rows.map(({ target }) => target));
}

/** Numbers rise in commit order, so this serves as a watermark. */
export async function lastChange(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(seq) from changes`)) ?? 0;
}

/** For a purge: the log keeps that something happened to these, and nothing of what. */
export async function blankChanges(tx: Db, targets: string[]): Promise<void> {
  await tx.run(sql`update changes set old_values = null, new_values = null where target ${oneOf(targets)}`);
  await tx.run(sql`delete from logged_texts where target ${oneOf(targets)}`);
}

/** Alters the earlier texts that the log keeps of these records. `rewrite` returns the same value to leave one. */
export async function rewriteLogged(tx: Db, targets: string[], rewrite: (value: unknown) => unknown): Promise<void> {
  const rows = await tx.all<Record<"target" | "digest" | "value", string>>(
    sql`select target, digest, value from logged_texts where target ${oneOf(targets)}`,
  );
  for (const { target, digest, value } of rows) {
    const rewritten = JSON.stringify(rewrite(JSON.parse(value)));
    if (rewritten !== value)
      await tx.run(sql`update logged_texts set value = ${rewritten} where target = ${target} and digest = ${digest}`);
  }
}

/** When the first of these records came into the store. */
export async function firstArrival(db: Db, targets: string[]): Promise<number> {
  const query = sql`select min(b.time) from changes c cross join batches b where c.target ${oneOf(targets)} and b.id = c.batch`;
  return (await scalar<number | null>(db, query)) ?? 0;
}
