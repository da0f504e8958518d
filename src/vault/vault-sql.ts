import { allocate } from "../db/counters.ts";
import { column, type Db, first } from "../db/database.ts";
import { sql } from "../db/sql.ts";
import type { Batch } from "../runtime/context.ts";

export interface VaultRow {
  /** The machine and folder that hold its lease. */
  keeper: string | null;
  keptUntil: number;
  /** A digest of the settings that it was last indexed under. */
  rules: string | null;
}

export function findVault(db: Db, name: string): Promise<VaultRow | undefined> {
  return first(db, sql`select keeper, kept_until as "keptUntil", rules from vaults where name = ${name}`);
}

export function indexedVaults(db: Db): Promise<string[]> {
  return column(db, sql`select distinct vault from pages where stamp is not null order by vault`);
}

/** False when another keeper's lease still runs. */
export async function leaseVault(db: Db, name: string, keeper: string, now: number, until: number): Promise<boolean> {
  const changed = await db.run(sql`insert into vaults (name, keeper, kept_until) values (${name}, ${keeper}, ${until})
    on conflict (name) do update set keeper = excluded.keeper, kept_until = excluded.kept_until
    where vaults.keeper = excluded.keeper or vaults.kept_until <= ${now}`);
  return changed > 0;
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
