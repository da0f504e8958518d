import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { parseInput } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import { column } from "../db/database.ts";
import { allOf, joinSql, oneOf, raw, sql } from "../db/sql.ts";
import type { Context } from "../runtime/context.ts";
import { isoTime } from "../runtime/when.ts";
import { ADDED, CLOCK } from "./clock.ts";
import type { Fields, Incoming, RecordKind, Scope } from "./kind.ts";
import { assumedClocks, clocksOf } from "./merge.ts";
import { columnOf, selectRecords } from "./rows.ts";
import { inScope } from "./scope.ts";

export const RECORDS_A_PAGE = 1_000;
export const BYTES_A_PAGE = 1_000_000;

const schemas = new WeakMap<RecordKind, z.ZodObject>();

/** How many of the first sizes fit in `room`. */
export function countWithin(sizes: number[], room: number): number {
  let left = room;
  return sizes.filter((size) => {
    left -= size;
    return left >= 0;
  }).length;
}

async function listRows(
  { db }: Context,
  kind: RecordKind,
  scope: Scope,
  cursor: string,
): Promise<{ records: Incoming[]; last?: string }> {
  const order = "num" in kind.fields ? ["num"] : kind.key;
  const place = cursor ? cursor.split(" ").map((part) => Buffer.from(part, "base64url").toString()) : [];
  if (cursor && place.length !== order.length)
    throw new HaimaError("INVALID_INPUT", "cursor: not one that an export gave.", "Start again without it.");
  const tuple = joinSql(
    order.map((name) => sql`t.${columnOf(kind, name)}`),
    ", ",
  );
  const after = joinSql(
    place.map((part) => sql`${order[0] === "num" ? Number(part) || 0 : part}`),
    ", ",
  );
  const chosen = scope.targets && sql`t.${columnOf(kind, kind.key[0]!)} ${oneOf(scope.targets)}`;
  const rest = sql`${allOf(chosen, inScope(kind, scope, "t"), kind.exported?.(scope), place.length > 0 && sql`(${tuple}) > (${after})`)} order by ${tuple}`;
  const text = kind.columns.find(({ isVerbatim }) => isVerbatim);
  const sizes =
    text &&
    (await column<number>(
      db,
      sql`select octet_length(t.${raw(text.column)}) from ${raw(kind.table)} t where ${rest} limit ${RECORDS_A_PAGE}`,
    ));
  const limit = sizes ? Math.max(1, countWithin(sizes, BYTES_A_PAGE)) : RECORDS_A_PAGE;
  const found = await selectRecords<Fields>(db, kind, sql`${rest} limit ${limit}`, "exported");
  const clocks = await clocksOf(db, kind, found);
  const last =
    found.length === limit
      ? order.map((name) => Buffer.from(String(found.at(-1)![name])).toString("base64url"))
      : undefined;
  return { records: found.map((record, at) => ({ record, clocks: clocks[at]! })), last: last?.join(" ") };
}

/** The next records of a kind as an export spells them. `after` is empty at first, then the `last` of the page before. */
export async function exportedPage(
  context: Context,
  kind: RecordKind,
  scope: Scope,
  after: string,
): Promise<{ records: Fields[]; last?: string }> {
  const { records, last } = await (kind.list
    ? kind.list(context, scope, after)
    : listRows(context, kind, scope, after));
  const columns = kind.columns.filter(({ isLocal }) => !isLocal);
  const spelt = records.map(({ record, clocks }) => {
    const present = columns.filter(({ name }) => (record[name] ?? null) !== null);
    const fields = present.map(({ name, column, stored }) => [
      column,
      stored === "time" ? isoTime(record[name] as number) : record[name],
    ]);
    const own = [["*"], ...columns.map(({ name, column }) => [name, column])].flatMap(([name, column = name]) =>
      name! in clocks ? [[column, clocks[name!]]] : [],
    );
    return { ...Object.fromEntries(fields), ...(kind.isLogged && { clocks: Object.fromEntries(own) }) };
  });
  return { records: spelt, last };
}

/** Reads what `exportedPage` wrote, or names the field at fault. */
export function parseExported(kind: RecordKind, given: Fields): Incoming {
  const columns = kind.columns.filter(({ isLocal }) => !isLocal);
  const schema =
    schemas.get(kind) ??
    z.object({
      ...Object.fromEntries(columns.map(({ column, schema }) => [column, schema()])),
      clocks: z.record(z.string(), z.string().regex(CLOCK, "not a clock")).optional(),
    });
  schemas.set(kind, schema);
  const parsed =
    schema.safeParse(given).data ?? parseInput(schema, given, "INVALID_INPUT", say("Correct or remove the record."));
  const record = Object.fromEntries(columns.map(({ name, column }) => [name, (parsed as Fields)[column]]));
  const clocks = Object.entries(parsed.clocks ?? assumedClocks(kind, record)).flatMap(([key, clock]) => {
    const name = key === "*" ? key : columns.find(({ column }) => column === key)?.name;
    return name ? [[name, clock]] : [];
  });
  return { record, clocks: { "*": ADDED, ...Object.fromEntries(clocks) } };
}
