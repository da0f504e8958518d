// Wake-up gives notes beside entries, so either may reverse the other.
import { sentencesOf } from "../../base/text/sentences.ts";
import type { Db } from "../../store/db/database.ts";
import { joinSql, raw, sql } from "../../store/db/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { datingOf, type Entry } from "./entry.ts";
import { sourceOf } from "./format.ts";
import { isPersona } from "./people.ts";
import { mattersOf, relationOf } from "./reversals.ts";
import { listEntries, NO_ENTRYS_WORDING } from "./sql.ts";
import { placeOf, supersede } from "./succession.ts";

/** Of each kind that wake-up gives, with room for those that move up when others are forgotten. */
const NOTES_OF_A_KIND = 40;
const COMPARED_LENGTH = 1_000;

interface Note {
  id: string;
  text: string;
  agent: string;
  private: number;
  time: number;
  storedAt: number;
}

interface Statement {
  text: string;
  place: number;
  note?: Note;
  entry?: Entry;
}

function tellableNotes(db: Db, project: string | null): Promise<Note[]> {
  const kinds = [
    "m.pinned = 1",
    "m.importance >= 0.8",
    "m.category = 'decision'",
    "m.category = 'preference'",
    "1 = 1",
  ];
  const latest = kinds.map(
    (kind) => sql`select num from (select m.num from memories m where m.kind = 'note' and ${raw(kind)}
      and m.state = 'active' and ${project === null ? sql`m.project is null` : sql`m.project = ${project}`}
      order by m.time desc limit ${NOTES_OF_A_KIND}) as latest`,
  );
  return db.all(sql`select m.id, substr(m.text, 1, ${raw(String(COMPARED_LENGTH))}) as text, m.agent, m.private, m.time,
    m.stored_at as "storedAt" from memories m where m.num in (${joinSql(latest, " union ")}) and ${NO_ENTRYS_WORDING}`);
}

/** What only its author sees changes nothing for the others, and an agent's note does not speak for a person. */
function mayReverse({ note }: Statement, earlier: Statement): boolean {
  if (!note) return true;
  if (earlier.entry) return !note.private && !isPersona(earlier.entry);
  return !note.private || (Boolean(earlier.note!.private) && earlier.note!.agent === note.agent);
}

function* reversalsAmong(statements: Statement[]): Generator<[later: Statement, earlier: Statement]> {
  const earlier = new Map<string, Statement[]>();
  for (const later of statements.toSorted((a, b) => (a.place < b.place ? -1 : Number(a.place > b.place)))) {
    const { own, sought } = mattersOf(later.text);
    for (const other of new Set(sought.flatMap((matter) => earlier.get(matter) ?? [])))
      if (
        (later.note ?? other.note) &&
        later.place > other.place &&
        mayReverse(later, other) &&
        relationOf(later.text, other.text) === "reverses"
      )
        yield [later, other];
    for (const matter of own) earlier.set(matter, [...(earlier.get(matter) ?? []), later]);
  }
}

/** Compares a project's latest notes with each other and with its entries. Returns the work of recording what fell. */
export async function weighNotes(context: Context, project: string | null): Promise<(tx: Db) => Promise<Entry[]>> {
  const notes = await tellableNotes(context.db, project);
  const states = notes.length > 0 ? (["indexed", "demoted"] as const) : [];
  const entries = await listEntries(context.db, EVERYTHING, { projects: [project], states: [...states] });
  const found = [
    ...reversalsAmong([
      ...entries.map((entry) => ({ text: entry.text, place: placeOf(entry), entry })),
      ...notes.flatMap((note) =>
        sentencesOf(note.text).map((text) => ({ text, place: placeOf(datingOf(note)), note })),
      ),
    ]),
  ];
  return async (tx) => {
    const fallen: Entry[] = [];
    for (const [later, { text, note, entry }] of found) {
      if (entry) fallen.push(...(await supersede(context, tx, [entry], later.note!.id)));
      if (!note) continue;
      const start = note.text.indexOf(text);
      const span = start < 0 ? { start: 0, length: note.text.length } : { start, length: text.length };
      const by = { by_memory: later.note?.id ?? sourceOf(later.entry!), by_entry: later.entry?.id ?? null };
      const keep = sql`on conflict (note, start, by_memory) do nothing`;
      await tx.insert("overruled_notes", [{ note: note.id, ...span, ...by }], keep);
    }
    return fallen;
  };
}
