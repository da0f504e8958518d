import { hash } from "node:crypto";
import { column, type Db } from "../../store/db/database.ts";
import { joinSql, oneOf, raw, sql } from "../../store/db/sql.ts";
import { writtenUnderLimit } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { digestOf } from "./entries.ts";
import { type Entry, STANDING } from "./entry.ts";
import { sourceOf } from "./format.ts";
import { isPersona, peopleOf } from "./people.ts";
import { mattersOf } from "./reversals.ts";
import { listEntries, unfileEntries } from "./sql.ts";

// These bound the cost of a new entry, however many there are. A word that many share says little, and a rare one finds all.
const NEWEST_FOR_A_KEY = 16;
const MOST_RIVALS = 24;
const MOST_SWEPT = 500;

/** What is true of a person is the same in every project. */
export function isAboutThePerson({ tier, tag }: Pick<Entry, "tier" | "tag">): boolean {
  return tier === "user" && tag !== "preference" && tag !== "habit";
}

function keysIn(scopes: (string | null)[], matters: string[]): number[] {
  return [...new Set(scopes)].flatMap((scope) =>
    matters.map((matter) => hash("sha1", `${scope ?? ""}\0${matter}`, "buffer").readUIntBE(0, 6)),
  );
}

/** Files an entry under what it speaks of, so that later ones find it. */
export async function fileEntry(tx: Db, entry: Entry): Promise<void> {
  const { id, project, text, time } = entry;
  const scopes = [project, ...(isAboutThePerson(entry) ? [null] : [])];
  const rows = keysIn(scopes, [digestOf(text), ...mattersOf(text).own]).map((key) => ({ key, time, entry: id }));
  await unfileEntries(tx, [id]);
  await tx.insert("entry_keys", rows, sql`on conflict (key, time, entry) do nothing`);
}

/** Those that came from another store or an earlier release, or were changed there, oldest first. */
export function unfiledEntries(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select e.id from library_entries e where not exists (select 1 from entry_keys k where k.entry = e.id)
      order by e.time, e.id`,
  );
}

async function likeliest(tx: Db, scopes: (string | null)[], text: string): Promise<string[]> {
  const { sought, swept } = mattersOf(text);
  const newest = keysIn(scopes, [digestOf(text), ...sought]).map(
    (key, at) => sql`select ${raw(String(at))} as list, entry from (select entry from entry_keys where key = ${key}
      order by time desc limit ${NEWEST_FOR_A_KEY}) as newest`,
  );
  const rows = await tx.all<{ list: number; entry: string }>(joinSql(newest, " union all "));
  const [lengths, scores] = [new Map<number, number>(), new Map<string, number>()];
  for (const { list } of rows) lengths.set(list, (lengths.get(list) ?? 0) + 1);
  for (const { list, entry } of rows) scores.set(entry, (scores.get(entry) ?? 0) + 1 / lengths.get(list)!);
  const best = [...scores.keys()].sort((a, b) => scores.get(b)! - scores.get(a)!).slice(0, MOST_RIVALS);
  if (swept.length === 0) return best;
  const all = sql`select k.entry from entry_keys k cross join library_entries e
    where k.key ${oneOf(keysIn(scopes, swept))} and e.id = k.entry and e.state ${oneOf(STANDING)}
    order by k.time desc limit ${MOST_SWEPT}`;
  return [...best, ...(await column<string>(tx, all))];
}

/** What may say the same as this entry or its opposite, reversed or not: the order of reading must not matter. */
export async function rivalsOf({ config }: Context, tx: Db, entry: Entry, named: string[] = []): Promise<Entry[]> {
  const saidIn = entry.sources[0]!.project;
  const ids = [...named, ...(await likeliest(tx, [null, entry.project, saidIn], entry.text))];
  if (ids.length === 0) return [];
  const personOf = await peopleOf(tx, config);
  const found = (await listEntries(tx, EVERYTHING, { ids, states: [...STANDING, "superseded"] })).filter(
    (other) =>
      other.id !== entry.id &&
      (!(isPersona(entry) || isPersona(other)) || personOf(other.saidBy) === personOf(entry.saidBy)),
  );
  const isHere = (other: Entry): boolean => other.project === entry.project;
  const reaching = found.filter(
    (other) =>
      !isHere(other) &&
      ((isAboutThePerson(entry) && isAboutThePerson(other)) ||
        (entry.project === null && other.project === saidIn) ||
        (other.project === null && (isPersona(other) || other.sources.some(({ project }) => project === saidIn)))),
  );
  if (reaching.length === 0) return found.filter(isHere);
  const limited = await writtenUnderLimit(tx, [entry, ...reaching].map(sourceOf));
  const isolated = await column<string>(tx, sql`select name from projects where isolated = 1`);
  const isConfined = (one: Entry): boolean => limited.has(sourceOf(one)) || isolated.includes(one.project ?? "");
  return found.filter(
    (other) => isHere(other) || (reaching.includes(other) && !isConfined(entry) && !isConfined(other)),
  );
}
