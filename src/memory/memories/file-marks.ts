import { derivedId } from "../../base/ids.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";

/** How far a file has been mined. The fingerprint is set once all of it is in. */
export interface FileMark {
  path: string;
  fingerprint: string | null;
  cursor: string | null;
}

/** `owner` tells miners apart: by their machine, their projects, and whose private file it is. */
export function fileMarks(db: Db, owner: string, paths: string[]): Promise<(FileMark & { memories: number })[]> {
  return db.all(sql`select path, fingerprint, cursor, (select count(*) from memories where source = files.path and kind <> 'step') as memories
    from files where owner = ${owner} and path ${oneOf(paths)}`);
}

export function saveFileMarks(tx: Db, owner: string, marks: FileMark[]): Promise<void> {
  return tx.insert(
    "files",
    marks.map(({ path, fingerprint, cursor }) => ({ path, owner, fingerprint, cursor })),
    sql`on conflict (path, owner) do update set fingerprint = excluded.fingerprint, cursor = excluded.cursor`,
  );
}

/** The next `mine` reads these again from the start. */
export async function clearFileMarks(tx: Db, paths: string[]): Promise<void> {
  await tx.run(sql`delete from files where path ${oneOf(paths)}`);
}

/** What the purge of a file's text leaves, so that an edit of the file does not bring the text back. */
export function fileDigest(path: string): string {
  return derivedId("", "file", path);
}
