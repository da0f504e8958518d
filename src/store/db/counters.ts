import { type Db, scalar } from "./database.ts";
import { sql } from "./sql.ts";

/** Reserves `count` consecutive numbers inside a transaction and returns the first. None is ever handed out twice. */
export async function allocate(tx: Db, name: string, count: number): Promise<number> {
  const advancing = sql`insert into counters (name, value) values (${name}, ${count})
    on conflict (name) do update set value = counters.value + excluded.value returning value`;
  return (await scalar<number>(tx, advancing))! - count + 1;
}
