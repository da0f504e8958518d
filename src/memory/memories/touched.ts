import { existsSync } from "node:fs";
import { isAbsolute, posix, resolve } from "node:path";
import { arrayOf, objectOf } from "../../outside/sources/json.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";
import type { Amendment } from "../../store/records/write.ts";
import type { Place } from "../../store/runtime/caller.ts";
import { inRepository, isRooted } from "../../store/runtime/repository-paths.ts";
import type { MemoryHead } from "./memory.ts";

function comparable(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).normalize("NFC").toLowerCase().replace(/\/$/, "");
}

/** Indexes the files that a message's work changed, or that a note's context names. */
export function indexTouched(tx: Db, memories: Pick<MemoryHead, "id" | "context">[]): Promise<void> {
  const rows = memories.flatMap(({ id, context }) =>
    arrayOf(objectOf(context?.work).files ?? context?.files)
      .map((file) => comparable(String(file).slice(0, 500)))
      .map((path) => ({ path, name: posix.basename(path), memory: id })),
  );
  return tx.insert("touched", rows, sql`on conflict (path, memory) do nothing`);
}

export async function dropTouched(tx: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await tx.run(sql`delete from touched where memory ${oneOf(ids)}`);
}

export async function followContexts(tx: Db, amendments: Amendment[]): Promise<void> {
  const changed = amendments.flatMap(({ record, patch }) =>
    "context" in patch ? { id: record.id as string, context: patch.context as MemoryHead["context"] } : [],
  );
  await dropTouched(
    tx,
    changed.map(({ id }) => id),
  );
  await indexTouched(tx, changed);
}

/** A path that is absolute or starts with a dot is taken from where the caller is. Any other stays as it was typed. */
export function fileToFind({ directory }: Place, file: string): string {
  if (!directory || !(isAbsolute(file) || /^\.\.?(?:[\\/]|$)/.test(file)) || !existsSync(directory)) return file;
  // A name is added, since the repository's own root is no path within it.
  const inside = inRepository(directory)(`${file}/_`);
  return inside ? posix.dirname(inside) : resolve(directory, file);
}

function endsWith(column: Sql, path: string): Sql {
  return sql`${column} like ${`%/${path.replace(/[!%_]/g, "!$&")}`} escape '!'`;
}

/** On `memories m`: its conversation changed the file, it names the file, or it was read from it. A folder counts too. */
export function concernsFile(file: string): Sql {
  const path = comparable(file);
  // Where another machine's repository begins is not known, so any end of its path may be the file.
  const paths = isRooted(path) ? path.split("/").map((_, at, parts) => parts.slice(at).join("/")) : [path];
  const touching =
    path === "."
      ? sql`select memory from touched`
      : sql`select memory from touched where path ${oneOf(paths)}
    union select memory from touched where path > ${`${path}/`} and path < ${`${path}0`}
    union select memory from touched where name = ${posix.basename(path)} and ${endsWith(sql`path`, path)}`;
  return sql`m.conversation in (select own.conversation from memories own where own.id in (${touching}) and own.state = 'active')
    or m.kind <> 'message' and (m.id in (${touching})
      or ${endsWith(sql`'/' || lower(replace(m.source, '\\', '/'))`, path)})`;
}

/** On `memories m`. Both engines hold a context as JSON text, and this is the test of a part of it that they share. */
export function isOnBranch(branch: string): Sql {
  return sql`replace(m.context, ${`"branch":${JSON.stringify(branch)}`}, '') <> m.context`;
}
