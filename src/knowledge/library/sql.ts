import type { MemoryHead } from "../../memory/memories/memory.ts";
import { type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { type Citation, datingOf, type Entry, type EntryState } from "./entry.ts";

export interface EntryFilter {
  ids?: string[];
  /** Null among them stands for the global library. */
  projects?: (string | null)[];
  states?: EntryState[];
  digest?: string;
  /** Those that cite one of these memories. */
  citing?: string[];
  /** Also those whose basis was forgotten, replaced, moved or isolated, which no reader may see. */
  unfounded?: boolean;
}

export type EntryPatch = Partial<
  Pick<Entry, "state" | "supersededBy" | "disputedBy" | "doubt" | "strength" | "project" | "time" | "touched">
>;

// Checked at each read, so that forgetting a source or isolating its project takes effect before the next sleep.
const SOUND = sql`m.state = 'active' and m.private = 0 and (coalesce(m.project, '') = coalesce(e.project, '')
  or e.project is null and e.shared = 1 and m.project not in (select name from projects where isolated = 1))`;

/** On `memories m`: it is not the wording of an entry, which is told as that entry or not at all. */
export const NO_ENTRYS_WORDING: Sql = sql`not exists (select 1 from citations c cross join library_entries e
  where c.memory = m.id and c.basis = 1 and e.id = c.derived)`;

function inProjects(projects: (string | null)[]): Sql {
  const named = sql`e.project ${oneOf(projects.filter((project) => project !== null))}`;
  return projects.includes(null) ? sql`e.project is null or ${named}` : named;
}

type EntryRow = Omit<Entry, "sources" | "isUndated"> &
  Pick<Citation, "memory" | "occasion"> &
  Record<"basis" | "said" | "storedAt" | "sound", number> & { saidIn: string | null };

/** Who said it, and when last. A person who chooses it in a conflict says it again, which no source shows. */
export function saidOf(sources: Citation[], known?: Entry): Pick<Entry, "saidBy" | "time" | "isUndated"> {
  const dated = sources.filter(({ isUndated }) => !isUndated);
  const last = Math.max(...(dated.length > 0 ? dated : sources).map(({ time }) => time));
  const isLater = known !== undefined && known.time > last && known.time <= known.touched;
  const saidBy = (sources.find(({ basis }) => basis) ?? sources[0]!).agent;
  return { saidBy, time: isLater ? known.time : last, isUndated: dated.length === 0 && !isLater };
}

/** Oldest first, each with its sources in the order in which they were said. */
export async function listEntries(db: Db, viewer: Viewer, filter: EntryFilter): Promise<Entry[]> {
  const { ids, projects, states, digest, citing, unfounded } = filter;
  const condition = allOf(
    ids && sql`e.id ${oneOf(ids)}`,
    projects && inProjects(projects),
    states && sql`e.state ${oneOf(states)}`,
    digest !== undefined && sql`e.digest = ${digest}`,
    citing && sql`e.id in (select derived from citations where memory ${oneOf(citing)})`,
    visibleTo(viewer, "e", Boolean(ids ?? projects)),
  );
  const rows = await db.all<EntryRow>(
    sql`select e.id, e.project, e.state, e.tier, e.tag, e.origin, e.time, e.touched, e.topic, e.gist, e.text,
      e.superseded_by as "supersededBy", e.doubt, e.strength, e.disputed_by as "disputedBy",
      c.memory, c.basis, coalesce(m.conversation, m.id) as occasion, m.time as said, m.project as "saidIn",
      m.stored_at as "storedAt", m.agent as "saidBy",
      case when ${SOUND} then 1 else 0 end as sound
      from library_entries e cross join citations c cross join memories m
      where c.derived = e.id and m.id = c.memory and ${condition} order by e.time, e.id, m.time, m.num`,
  );
  const broken = new Set(rows.filter(({ basis, sound }) => basis && !sound && !unfounded).map(({ id }) => id));
  const entries = new Map<string, Entry>();
  for (const { memory, basis, occasion, said, storedAt, saidIn, sound, ...entry } of rows) {
    if (broken.has(entry.id) || !(sound || basis)) continue;
    if (!entries.has(entry.id)) entries.set(entry.id, { ...entry, isUndated: false, sources: [] });
    const source = { memory, basis: basis === 1, occasion, project: saidIn, agent: entry.saidBy };
    entries.get(entry.id)!.sources.push({ ...source, ...datingOf({ time: said, storedAt }) });
  }
  return [...entries.values()].map((entry) => ({ ...entry, ...saidOf(entry.sources, entry) }));
}

/** The text of the message that this one answers, if another speaker said it. */
export async function turnBefore(db: Db, viewer: Viewer, message: MemoryHead): Promise<string | undefined> {
  const { conversation, position, speaker } = message;
  if (conversation === null || position === null) return undefined;
  const text = await scalar<string | null>(
    db,
    sql`select case when m.speaker <> ${speaker} then m.text end from memories m
      where m.conversation = ${conversation} and m.position < ${position} and m.state = 'active' and m.private = 0
        and ${visibleTo(viewer, "m", true)} order by m.position desc limit 1`,
  );
  return text ?? undefined;
}

export function insertCitations(tx: Db, derived: string, sources: Pick<Citation, "memory" | "basis">[]): Promise<void> {
  const rows = sources.map(({ memory, basis }) => ({ derived, memory, basis: Number(basis) }));
  return tx.insert("citations", rows, sql`on conflict (derived, memory) do nothing`);
}

export function deleteCitations(tx: Db, derived: string, memories: string[]): Promise<number> {
  return tx.run(sql`delete from citations where derived = ${derived} and basis = 0 and memory ${oneOf(memories)}`);
}

/** Global entries that an earlier release drew from what a limited token wrote, with the project that they belong to. */
export function escapedEntries(db: Db): Promise<{ id: string; project: string }[]> {
  return db.all(sql`select e.id, max(m.project) as project
    from library_entries e cross join citations c cross join memories m cross join changes l cross join batches b
    where e.project is null and c.derived = e.id and c.basis = 1 and m.id = c.memory and m.project is not null
      and l.target = m.id and l.action = 'add' and b.id = l.batch and b.scope is not null group by e.id`);
}

/** Entries whose whole basis has moved to one other project, with where it went. */
export function strayEntries(db: Db): Promise<{ id: string; project: string | null }[]> {
  return db.all(sql`select e.id, max(m.project) as project
    from library_entries e cross join citations c cross join memories m
    where c.derived = e.id and c.basis = 1 and m.id = c.memory and m.state = 'active'
      and e.state in ('indexed', 'demoted', 'held')
    group by e.id having count(distinct coalesce(m.project, '')) = 1 and min(case when ${SOUND} then 1 else 0 end) = 0`);
}

/** Sleep then judges them afresh against their rivals. */
export async function unfileEntries(tx: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await tx.run(sql`delete from entry_keys where entry ${oneOf(ids)}`);
}

export async function forgetPurged(tx: Db, ids: string[]): Promise<void> {
  await unfileEntries(tx, ids);
  await tx.run(sql`delete from chores where memory ${oneOf(ids)}`);
  await tx.run(
    sql`delete from overruled_notes where note ${oneOf(ids)} or by_memory ${oneOf(ids)} or by_entry ${oneOf(ids)}`,
  );
}
