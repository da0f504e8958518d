import { copiesOf, keepersOf } from "../memories/duplicates.ts";
import { ANY_STATE, type Memory, type MemoryHead } from "../memories/memory.ts";
import { listHeads } from "../memories/sql.ts";
import type { Context } from "../runtime/context.ts";
import { derivedFrom, eraseDerived } from "./sql.ts";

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
  const { publishLibrary } = await import("./publish.ts");
  await publishLibrary(context, ids);
}
