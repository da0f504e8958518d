import { derivedId } from "../base/ids.ts";
import { column, type Db, scalar } from "../db/database.ts";
import { oneOf, sql } from "../db/sql.ts";
import type { Memory } from "../memories/memory.ts";

export type Remains = Pick<Memory, "id" | "kind" | "text" | "speaker" | "time">;

/** One digest for the id, and for mined text another for the content, which a copy of the file under a new name has too. */
function digestsOf({ id, kind, text, speaker, time }: Remains): string[] {
  const digests = [derivedId("", id)];
  if (kind === "document") digests.push(derivedId("", text));
  if (kind === "message") digests.push(derivedId("", speaker, time, text));
  return digests;
}

export async function insertTombstones(tx: Db, memories: Remains[], time: number): Promise<void> {
  const rows = [...new Set(memories.flatMap(digestsOf))].map((digest) => ({ digest, time }));
  await tx.insert("tombstones", rows, sql`on conflict (digest) do nothing`);
}

/** The ids of those that were purged. */
export async function purgedAmong(db: Db, memories: Remains[]): Promise<Set<string>> {
  if ((await scalar(db, sql`select 1 from tombstones limit 1`)) === undefined) return new Set();
  const digests = memories.map(digestsOf);
  const found = new Set(await column(db, sql`select digest from tombstones where digest ${oneOf(digests.flat())}`));
  return new Set(memories.filter((_, index) => digests[index]!.some((one) => found.has(one))).map(({ id }) => id));
}
