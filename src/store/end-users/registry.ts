import { derivedId, randomId } from "../../base/ids.ts";
import { column, type Db, first } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";

/** What the outer store knows of an end user. */
export interface Registered {
  name: string;
  /** Made anew with the row, so that a process can tell that the store it has open was dropped. */
  stamp: string;
  writtenAt: number;
}

const COLUMNS = sql`name, stamp, written_at as "writtenAt"`;

export interface Standing {
  stamp: string | null;
  isErased: number;
}

export async function standingOf(db: Db, name: string): Promise<Standing> {
  return (await first<Standing>(
    db,
    sql`select (select stamp from end_users where name = ${name}) as stamp,
      (select count(*) from tombstones where digest = ${name}) as "isErased"`,
  ))!;
}

/**
 * The name of an end user's store, which is the same on every replica. An erasure leaves that name as a tombstone,
 * and so travels as any purge does. A user who comes back afterwards gets the next name.
 */
export async function storeOf(db: Db, user: string): Promise<{ name: string; stamp: string | null }> {
  for (let erasures = 0; ; erasures++) {
    const name = derivedId("", "end user", erasures, user);
    const { stamp, isErased } = await standingOf(db, name);
    if (!isErased) return { name, stamp };
  }
}

/** Returns its stamp, or null if it was erased. */
export function register(db: Db, name: string): Promise<string | null> {
  return db.write(async (tx) => {
    const known = await standingOf(tx, name);
    if (known.isErased) return null;
    const stamp = known.stamp ?? randomId("");
    if (!known.stamp) await tx.insert("end_users", [{ name, stamp, written_at: 0 }]);
    return stamp;
  });
}

/** With `dueBy`, only those whose upkeep is due by then, the longest waiting first. */
export function listEndUsers(db: Db, dueBy?: number, limit: number = 2 ** 31 - 1): Promise<Registered[]> {
  const order = dueBy === undefined ? sql`name` : sql`due_at`;
  return db.all(sql`select ${COLUMNS} from end_users
    where ${allOf(dueBy !== undefined && sql`due_at <= ${dueBy}`)} order by ${order} limit ${limit}`);
}

export async function noteWrite(db: Db, name: string, time: number, dueAt: number): Promise<void> {
  await db.run(sql`update end_users set written_at = ${time},
    due_at = case when due_at < ${dueAt} then due_at else ${dueAt} end where name = ${name}`);
}

/** It does nothing if the user has written since they were listed. */
export async function postpone(db: Db, { name, writtenAt }: Registered, dueAt: number | null): Promise<void> {
  await db.run(sql`update end_users set due_at = ${dueAt} where name = ${name} and written_at = ${writtenAt}`);
}

/** Those that have a tombstone and are still listed. */
export function erasedUsers(db: Db): Promise<string[]> {
  return column(db, sql`select name from end_users where exists (select 1 from tombstones where digest = name)`);
}

export function registeredAmong(db: Db, names: string[]): Promise<string[]> {
  return column(db, sql`select name from end_users where name ${oneOf(names)}`);
}

export async function unregister(db: Db, name: string): Promise<void> {
  await db.run(sql`delete from end_users where name = ${name}`);
}

/** Folders and backups may hold other things, and a name becomes part of a path. */
export function isStoreName(name: string): boolean {
  return /^[0-9a-z]{15}$/.test(name);
}
