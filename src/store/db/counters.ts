import { type Db, scalar } from "./database.ts";
import { raw, type Sql, sql } from "./sql.ts";

/** A number or, in a transaction that is sent at once, the expression by which the server will know it. */
export type Numbered = number | Sql;

export function plus(number: Numbered, more: number): Numbered {
  return typeof number === "number" ? number + more : sql`(${number} + ${more})`;
}

/** For a transaction that is sent at once: the server keeps each `name` and `value` that the query returns. */
export function keep(tx: Db, query: Sql): void {
  tx.defer!(sql`with kept as (${query}) select set_config('haima.' || name, value::text, true) from kept`);
}

/** The text that was last kept under this name. */
export function kept(name: string): Sql {
  return raw(`current_setting('haima.${name}')`);
}

function advancing(name: string, count: number): Sql {
  return sql`insert into counters (name, value) values (${name}, ${count})
    on conflict (name) do update set value = counters.value + excluded.value returning value, name`;
}

/** Reserves `count` consecutive numbers inside a transaction and returns the first. None is ever handed out twice. */
export async function allocate(tx: Db, name: string, count: number): Promise<number> {
  return (await scalar<number>(tx, advancing(name, count)))! - count + 1;
}

/** The same in a transaction that may be sent at once. Use the result before reserving under that name again. */
export async function reserve(tx: Db, name: string, count: number): Promise<Numbered> {
  if (!tx.defer) return allocate(tx, name, count);
  keep(tx, advancing(name, count));
  return plus(sql`${kept(name)}::int8`, 1 - count);
}
