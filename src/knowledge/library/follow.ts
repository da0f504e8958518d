import { column } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { type Context, createContext } from "../../store/runtime/context.ts";
import { followWords } from "./drawn-facts.ts";
import { SLEEPER } from "./entry.ts";
import { publishLibrary } from "./publish.ts";
import { followTides } from "./tides.ts";

/**
 * Brings the library's files, the facts that sleep drew and their lines in tides in line with these entries, facts and
 * memories. It writes a batch of sleep's, since undoing the request brings it back here.
 */
export async function followChanged(request: Context, ids: string[]): Promise<void> {
  const context = createContext(request, SLEEPER, "sleep");
  const cited = sql`select derived from citations where memory ${oneOf(ids)}`;
  const memories = await column<string>(
    context.db,
    sql`select c.memory from library_entries e cross join citations c where c.derived = e.id
        and (e.id ${oneOf(ids)} or e.id in (${cited}) or e.superseded_by ${oneOf(ids)} or e.superseded_by in (${cited}))
      union select memory from facts where memory is not null and (id ${oneOf(ids)} or memory ${oneOf(ids)})
      union select note from overruled_notes where by_memory ${oneOf(ids)} or by_entry ${oneOf(ids)}`,
  );
  if (memories.length === 0) return;
  await publishLibrary(context);
  await followTides(context, [...memories, ...(await followWords(context, memories)).memories]);
}
