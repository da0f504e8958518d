import type { Memory } from "../../memory/memories/memory.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import { blankChanges } from "../../store/records/log.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { saveTombstones } from "../../store/records/tombstones.ts";
import type { Context } from "../../store/runtime/context.ts";
import { editPage } from "./edit.ts";
import { birthOf } from "./export-merge.ts";
import { followVaults } from "./follow.ts";
import { OCEAN, pathBeforeConflict, pathDigest } from "./page.ts";
import { clearPageEntries, deleteCitations, deletePages, pageRows, pagesCiting } from "./page-sql.ts";
import { upkeepContext } from "./vaults.ts";

/**
 * Deletes purged pages from haima's own vault, and strikes there the lines that cite a purged memory. Files in an
 * attached vault are the user's, and stay. Returns the earlier versions of the struck pages and the conflict
 * copies of the deleted ones, to be purged too.
 */
export async function purgePages(
  context: Context,
  memories: (Pick<Memory, "id"> & Partial<Memory>)[],
): Promise<string[]> {
  const { db } = context;
  await followVaults(context);
  const ids = memories.map(({ id }) => id);
  const purged = [...new Set(memories.flatMap(({ kind, origin }) => (kind === "page" && origin) || []))];
  const citing = (await pagesCiting(db, ids)).filter((page) => !purged.includes(page));
  const pages = [...purged, ...citing];
  if (pages.length === 0) return [];
  const own = await pageRows(db, { vault: OCEAN, pages });
  const tombstones: Tombstone[] = [];
  for (const row of own.filter(({ id }) => purged.includes(id))) {
    // The clock of the machine that made the page may have been ahead of this one's.
    const time = Math.max(context.batch.isRelayed ? 0 : context.batch.time, await birthOf(context, row));
    tombstones.push({ digest: pathDigest(row.path), time, of: memories.find(({ origin }) => origin === row.id) });
  }
  // A page that cites the memory may lie outside the projects of the token that purges it.
  const upkeep = upkeepContext(context);
  for (const { id, vault, path } of own.filter(({ stamp }) => stamp !== null)) {
    const rewrite = purged.includes(id) ? ({ how: "delete" } as const) : ({ how: "strike", ids } as const);
    await editPage(upkeep, { vault, path, rewrite, erases: true });
  }
  await db.write(async (tx) => {
    // Each place that a page was moved from has a row of its own, which holds its name there.
    const rows = [
      ...(await pageRows(tx, { vault: OCEAN, pages })),
      ...(await pageRows(tx, { vault: OCEAN, memories: ids })),
    ];
    const gone = rows.filter(({ stamp }) => stamp === null);
    await deletePages(
      tx,
      gone.map(({ id }) => id),
    );
    await saveTombstones(tx, tombstones);
    await clearPageEntries(tx, pages);
    await deleteCitations(tx, pages);
    await blankChanges(tx, pages);
  });
  const versions = await versionsOf(db, pages);
  const paths = own.flatMap(({ id, path }) => (purged.includes(id) ? path : []));
  const rivals = paths.length > 0 ? await pageRows(db, { vault: OCEAN }) : [];
  return [
    ...versions.filter(({ origin }) => citing.includes(origin!)).map(({ id }) => id),
    ...rivals.flatMap(({ path, memory }) => (paths.includes(pathBeforeConflict(path)) ? memory : [])),
  ];
}
