import { memoriesMatching } from "../../memory/memories/filter.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { HEAD_COLUMNS, type HeadRow, toHead } from "../../memory/memories/sql.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import type { Page, PagePlace, PageType } from "./page.ts";
import { OCEAN } from "./page.ts";

/** What is known of one file. */
export interface PageRow extends PagePlace {
  id: string;
  /** The file's size and times when it was read. Null once it is gone. */
  stamp: string | null;
  /** Of its text, by which a moved file is recognised. */
  digest: string;
  type: PageType;
  /** The copy of its last version. */
  memory: string;
}

export interface PageEntry {
  row: PageRow;
  /** Folded: what it answers to, and what it links to. */
  names: string[];
  links: string[];
  /** The ids of memories that it cites. */
  citations: string[];
}

export interface PageFilter {
  vault?: string;
  paths?: string[];
  /** A path, and all below it. */
  under?: string;
  pages?: string[];
  memories?: string[];
  types?: PageType[];
  named?: string[];
  linkingTo?: string[];
}

function pagesMatching({ vault, paths, under, pages, memories, types, named, linkingTo }: PageFilter): Sql {
  return allOf(
    vault !== undefined && sql`p.vault = ${vault}`,
    paths && sql`p.path ${oneOf(paths)}`,
    // "0" is the character after "/".
    !!under && sql`p.path >= ${under} and p.path < ${`${under}0`} and (p.path = ${under} or p.path >= ${`${under}/`})`,
    pages && sql`p.id ${oneOf(pages)}`,
    memories && sql`p.memory ${oneOf(memories)}`,
    types && sql`p.type ${oneOf(types)}`,
    named && sql`p.id in (select page from page_names where name ${oneOf(named)})`,
    linkingTo && sql`p.id in (select page from page_links where name ${oneOf(linkingTo)})`,
  );
}

/** For the vault's own upkeep: these are not filtered for any caller. */
export function pageRows(db: Db, filter: PageFilter): Promise<PageRow[]> {
  return db.all(sql`select id, vault, path, stamp, digest, type, memory from pages p where ${pagesMatching(filter)}`);
}

/** The pages of haima's own vault after a path, deleted ones too, whose copy `m` meets a condition. */
export function ownPagesAfter(db: Db, path: string, condition: Sql, limit: number): Promise<PageRow[]> {
  return db.all(sql`select p.id, p.vault, p.path, p.stamp, p.digest, p.type, p.memory from pages p cross join memories m
    where m.id = p.memory and p.vault = ${OCEAN} and p.path > ${path} and ${condition} order by p.path limit ${limit}`);
}

export function pageStamps(db: Db, filter: PageFilter): Promise<{ path: string; stamp: string }[]> {
  return db.all(sql`select path, stamp from pages p where stamp is not null and ${pagesMatching(filter)}`);
}

export async function countPageRows(db: Db, filter: PageFilter): Promise<number> {
  return (await scalar<number>(
    db,
    sql`select count(*) from pages p where stamp is not null and ${pagesMatching(filter)}`,
  ))!;
}

export interface PageQuery extends PageFilter {
  copy?: MemoryFilter;
  isNewestFirst?: boolean;
  limit?: number;
  offset?: number;
}

/** The pages that the viewer may see, by name unless the newest are wanted. */
export async function listPages(db: Db, viewer: Viewer, query: PageQuery): Promise<Page[]> {
  const { copy = {}, limit, offset = 0 } = query;
  const rows = await db.all<HeadRow<PagePlace & { type: PageType; text: string }>>(
    sql`select p.vault, p.path, p.type, ${HEAD_COLUMNS}, m.text from pages p cross join memories m
      where m.id = p.memory and p.stamp is not null and ${pagesMatching(query)} and ${memoriesMatching(viewer, copy)}
      order by ${query.isNewestFirst ? sql`m.time desc, m.num desc` : sql`p.vault, p.path`}
      ${limit === undefined ? sql`` : sql`limit ${limit} offset ${offset}`}`,
  );
  return rows.map(toHead);
}

export function pageTitles(
  db: Db,
  viewer: Viewer,
  copy: MemoryFilter,
): Promise<(PagePlace & { id: string; title: string | null })[]> {
  return db.all(sql`select p.vault, p.path, m.id, m.title from pages p cross join memories m
    where m.id = p.memory and p.stamp is not null and ${memoriesMatching(viewer, copy)} order by p.vault, p.path`);
}

export function namesOfPage(db: Db, page: string): Promise<string[]> {
  return column(db, sql`select name from page_names where page = ${page}`);
}

export async function clearPageEntries(tx: Db, pages: string[]): Promise<void> {
  await tx.run(sql`delete from page_names where page ${oneOf(pages)}`);
  await tx.run(sql`delete from page_links where page ${oneOf(pages)}`);
}

export async function deletePages(tx: Db, pages: string[]): Promise<void> {
  await clearPageEntries(tx, pages);
  await tx.run(sql`delete from pages where id ${oneOf(pages)}`);
}

export async function savePages(tx: Db, entries: PageEntry[]): Promise<void> {
  await deletePages(
    tx,
    entries.map(({ row }) => row.id),
  );
  await tx.insert(
    "pages",
    entries.map(({ row }) => ({ ...row })),
  );
  await indexPages(tx, entries);
}

/** Adds to what these pages answer to, link to and cite. */
export async function indexPages(tx: Db, entries: PageEntry[]): Promise<void> {
  const named = (key: "names" | "links"): { page: string; name: string }[] =>
    entries.flatMap((entry) => [...new Set(entry[key])].map((name) => ({ page: entry.row.id, name })));
  await tx.insert("page_names", named("names"), sql`on conflict (page, name) do nothing`);
  await tx.insert("page_links", named("links"), sql`on conflict (page, name) do nothing`);
  await tx.insert(
    "page_citations",
    entries.flatMap(({ row, citations }) => citations.map((memory) => ({ memory, page: row.id }))),
    sql`on conflict (memory, page) do nothing`,
  );
}

export async function stampPage(tx: Db, { id, digest }: PageRow, stamp: string): Promise<void> {
  await tx.run(sql`update pages set stamp = ${stamp}, digest = ${digest} where id = ${id}`);
}

/** Pages of which any version cites one of these memories. */
export function pagesCiting(db: Db, memories: string[]): Promise<string[]> {
  return column(db, sql`select distinct page from page_citations where memory ${oneOf(memories)}`);
}

/** The ids that pages cite, though no such memory is stored. */
export function strangersCited(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select distinct memory from page_citations c where not exists (select 1 from memories m where m.id = c.memory)`,
  );
}

export async function deleteCitations(tx: Db, pages: string[]): Promise<void> {
  await tx.run(sql`delete from page_citations where page ${oneOf(pages)}`);
}

/** The paths of the edits that were kept beside a rival. */
export function conflictCopies(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select path from pages where vault = ${OCEAN} and stamp is not null and path like '% (conflict ______).md'`,
  );
}
