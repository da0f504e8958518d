import { derivedId } from "../../base/ids.ts";
import type { Context } from "../../store/runtime/context.ts";
import { versionsOf } from "./sql.ts";

/** The stored form of a memory's name in another system, which may hold text that is never to be kept in the clear. */
export function foreignOrigin(name: string): string {
  return derivedId("", name);
}

/** The ids of imported memories, by their names in the other system. */
export async function importedIds(
  { db }: Context,
  names: (string | undefined)[],
): Promise<Map<string | undefined, string>> {
  const byOrigin = new Map(names.flatMap((name) => (name ? [[foreignOrigin(name), name] as const] : [])));
  const versions = await versionsOf(db, [...byOrigin.keys()]);
  // Later entries win, so the current version goes last.
  versions.sort((a, b) => Number(a.state === "active") - Number(b.state === "active"));
  return new Map(versions.map(({ origin, id }) => [byOrigin.get(origin!), id]));
}
