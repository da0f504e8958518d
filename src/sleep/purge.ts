import { ANY_STATE, type Memory, type MemoryHead } from "../model/memory.ts";
import type { Context } from "../runtime/context.ts";
import { copiesOf, keepersOf } from "../store/duplicates.ts";
import { derivedFrom, eraseDerived } from "../store/library.ts";
import { listHeads } from "../store/memories.ts";

/** Erases the entries and reflections that rest on these memories, and the identical notes that were merged with them. */
export async function purgeDerived(
  context: Context,
  memories: Memory[],
  purgeToo: (derived: MemoryHead[]) => Promise<unknown>,
): Promise<void> {
  const { db } = context;
  const own = memories.map(({ id }) => id);
  const keepers = await keepersOf(db, own);
  const copies = [...keepers, ...(await copiesOf(db, [...own, ...keepers]))].filter((id) => !own.includes(id));
  const ids = [...own, ...copies];
  const derived = await derivedFrom(db, ids);
  const heads = await listHeads(db, null, { ids: [...copies, ...derived], states: ANY_STATE });
  if (heads.length > 0) await purgeToo(heads);
  await db.write((tx) => eraseDerived(tx, derived, ids));
  const { publishLibrary } = await import("./library/publish.ts");
  await publishLibrary(context, ids);
}
