// A fact that sleep drew is the other face of the words that it was read from, and shares their fate.
import { type Sql, sql } from "../../store/db/sql.ts";

/** The author of such facts. */
export const DRAWN_BY = "sleep";

/** On `overruled_notes o`: what reversed the note's sentence has not itself been forgotten or undone. */
export const STILL_OVERRULES: Sql = sql`exists (select 1 from memories later where later.id = o.by_memory and later.state in ('active', 'superseded'))
  and not exists (select 1 from library_entries undone where undone.id = o.by_entry and undone.state = 'withdrawn')`;

function namesItsObject(text: Sql): Sql {
  return sql`replace(lower(${text}), lower(t.object), '') <> lower(${text})`;
}

/** On `facts t`, `citations c` and `library_entries e`: the two were read from the same words. */
export const IS_ITS_ENTRY: Sql = sql`c.memory = t.memory and e.id = c.derived and e.tier <> 'principles' and ${namesItsObject(sql`e.text`)}`;

/** On `facts t`, `overruled_notes o` and `memories n`: it was read from a note's sentence that has been reversed. */
export const IS_ITS_NOTE: Sql = sql`o.note = t.memory and n.id = o.note and ${STILL_OVERRULES}
  and ${namesItsObject(sql`substr(n.text, cast(o.start + 1 as integer), cast(o.length as integer))`)}`;

/**
 * On `facts t`. It is checked at each read, so that it holds at once and on every replica. A fact whose entry was
 * reversed is hidden only until sleep has given it its end, after which it is history.
 */
export const FOLLOWS_ITS_WORDS: Sql = sql`(t.agent <> ${DRAWN_BY} or not exists (select 1 from citations c cross join library_entries e
    where ${IS_ITS_ENTRY} and (e.state in ('removed', 'held') or e.state = 'superseded' and t.valid_to is null))
  and (t.valid_to is not null or not exists (select 1 from overruled_notes o cross join memories n where ${IS_ITS_NOTE})))`;
