import { allocate } from "../../store/db/counters.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Batch } from "../../store/runtime/context.ts";

/** A digest of the settings that the vault was last indexed under. */
export function vaultRules(db: Db, name: string): Promise<string | null | undefined> {
  return scalar(db, sql`select rules from vaults where name = ${name}`);
}

export function indexedVaults(db: Db): Promise<string[]> {
  return column(db, sql`select distinct vault from pages where stamp is not null order by vault`);
}

export function saveVaultRules(db: Db, name: string, rules: string): Promise<void> {
  return db.insert("vaults", [{ name, rules }], sql`on conflict (name) do update set rules = excluded.rules`);
}

export interface Queued<Edit> {
  num: number;
  error: string | null;
  batch: Batch;
  edit: Edit;
}

export function enqueue(db: Db, vault: string, batch: Batch, edit: object): Promise<void> {
  return db.write(async (tx) => {
    const num = await allocate(tx, "page_queue", 1);
    await tx.insert("page_queue", [{ num, vault, batch: JSON.stringify(batch), edit: JSON.stringify(edit) }]);
  });
}

export async function listQueue<Edit>(db: Db, vault: string): Promise<Queued<Edit>[]> {
  const rows = await db.all<{ num: number; error: string | null; batch: string; edit: string }>(
    sql`select num, error, batch, edit from page_queue where vault = ${vault} order by num`,
  );
  return rows.map((row) => ({ ...row, batch: JSON.parse(row.batch), edit: JSON.parse(row.edit) }));
}

/** False when another process has taken it. */
export async function dequeue(tx: Db, num: number): Promise<boolean> {
  return (await tx.run(sql`delete from page_queue where num = ${num}`)) > 0;
}

export async function failQueued(db: Db, num: number, error: string): Promise<void> {
  await db.run(sql`update page_queue set error = ${error} where num = ${num}`);
}
