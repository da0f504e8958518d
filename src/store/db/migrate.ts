import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { type Database, type Db, scalar } from "./database.ts";
import { endUsers } from "./migrations/end-users.ts";
import { hosts } from "./migrations/hosts.ts";
import { knowledge } from "./migrations/knowledge.ts";
import { lessons } from "./migrations/lessons.ts";
import { memories } from "./migrations/memories.ts";
import { memoryCounts } from "./migrations/memory-counts.ts";
import { messages } from "./migrations/messages.ts";
import { type Migration, TYPES } from "./migrations/migration.ts";
import { minedFiles } from "./migrations/mined-files.ts";
import { movedMemories } from "./migrations/moved-memories.ts";
import { oauth } from "./migrations/oauth.ts";
import { recaps } from "./migrations/recaps.ts";
import { records } from "./migrations/records.ts";
import { review } from "./migrations/review.ts";
import { server } from "./migrations/server.ts";
import { sleep } from "./migrations/sleep.ts";
import { succession } from "./migrations/succession.ts";
import { sync } from "./migrations/sync.ts";
import { tokenSecrets } from "./migrations/token-secrets.ts";
import { told } from "./migrations/told.ts";
import { tombstones } from "./migrations/tombstones.ts";
import { unfinishedRuns } from "./migrations/unfinished-runs.ts";
import { vault } from "./migrations/vault.ts";
import { vectors } from "./migrations/vectors.ts";
import { worth } from "./migrations/worth.ts";
import { raw, sql } from "./sql.ts";

/** A store's version is how many of these it has had. Append only. */
export const MIGRATIONS: Migration[] = [
  memories,
  server,
  vectors,
  knowledge,
  vault,
  hosts,
  sleep,
  records,
  recaps,
  review,
  sync,
  oauth,
  messages,
  told,
  minedFiles,
  succession,
  tombstones,
  unfinishedRuns,
  tokenSecrets,
  lessons,
  endUsers,
  worth,
  memoryCounts,
  movedMemories,
];

export async function versionOf(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(version) from migrations`)) ?? 0;
}

/** `backUp` runs before an existing store is changed. */
export async function migrate(
  database: Database,
  backUp: (version: number) => Promise<unknown>,
  migrations: Migration[] = MIGRATIONS,
): Promise<void> {
  const version = (await database.hasTable("migrations")) ? await versionOf(database) : 0;
  if (version > migrations.length) {
    throw new HaimaError(
      "STORE_TOO_NEW",
      say`The store has format ${version}, and this haima knows formats up to ${migrations.length}.`,
      "Upgrade haima. The store was not touched.",
    );
  }
  if (version === migrations.length) return;
  const types = TYPES[database.engine];
  await database.write(async (tx) => {
    if (version === 0) await tx.run(raw(`create table if not exists migrations (version ${types.int} primary key)`));
    // Read again under the lock: of several processes that open the store together, one does the work.
    const current = await versionOf(tx);
    if (current > 0 && current < migrations.length) {
      if (tx.engine === "postgres") await tx.run(sql`set local idle_in_transaction_session_timeout = 0`);
      await backUp(current);
    }
    for (let next = current; next < migrations.length; next++) {
      for (const statement of migrations[next]!(types)) await tx.run(raw(statement));
      await tx.insert("migrations", [{ version: next + 1 }]);
    }
  });
}
