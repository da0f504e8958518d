import { blankChanges, logChanges } from "../records/log.ts";
import { insertTombstones } from "../records/tombstones.ts";
import type { Context } from "../runtime/context.ts";
import { nameKey } from "../text/names.ts";
import type { Fact } from "./fact.ts";
import { deleteFacts, deleteMerges, keysInUse, listMerges } from "./sql.ts";
import { remainsOf } from "./write.ts";

/** Also removes the merges that hold a name which only these facts used. */
export async function purgeFacts({ db, batch }: Context, facts: Fact[]): Promise<void> {
  if (facts.length === 0) return;
  const ids = facts.map(({ id }) => id);
  const orphans = new Set(facts.flatMap(({ subject, object }) => [nameKey(subject), nameKey(object)]));
  await db.write(async (tx) => {
    await deleteFacts(tx, ids);
    await insertTombstones(tx, ids.map(remainsOf), batch.time);
    await blankChanges(tx, ids);
    await logChanges(
      tx,
      batch,
      ids.map((id) => ({ kind: "fact", target: id, action: "purge" })),
    );
    for (const key of await keysInUse(tx, [...orphans])) orphans.delete(key);
    const merges = (await listMerges(tx)).filter(({ name, into }) =>
      [name, into].some((one) => orphans.has(nameKey(one))),
    );
    await deleteMerges(
      tx,
      merges.map(({ id }) => id),
    );
  });
}
