import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { openSqliteFile, type SqliteHandle, sqliteFailure } from "../../store/db/sqlite/driver.ts";
import type { SourceRecord } from "../sources/records.ts";
import type { SourceFile } from "../sources/source.ts";

/** Opens a host's database read-only and in place, since the host may be running. */
export async function* readDatabaseOf(
  host: string,
  file: SourceFile,
  read: (database: SqliteHandle) => AsyncIterable<SourceRecord> | Iterable<SourceRecord>,
): AsyncIterable<SourceRecord> {
  let database: SqliteHandle | undefined;
  try {
    database = openSqliteFile(file.path, { readOnly: true });
    yield* read(database);
  } catch (error) {
    if (error instanceof HaimaError) throw error;
    throw new HaimaError(
      sqliteFailure(error) === "busy" || sqliteFailure(error) === "unusable" ? "FILE_UNREADABLE" : "FILE_CORRUPT",
      say`Could not read ${host}'s database: ${messageOf(error)}.`,
      say`Check that ${host} opens it, then try again.`,
    );
  } finally {
    database?.close();
  }
}
