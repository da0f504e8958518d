import { groupBy } from "../../base/group-by.ts";
import { fold } from "../../base/text/fold.ts";
import { dayOf } from "../../base/text/time.ts";
import type { Readable } from "../../store/records/kind.ts";
import type { Context } from "../../store/runtime/context.ts";
import { ENTRY_ID } from "./entry.ts";
import { notesPageOf, pagesOf } from "./format.ts";
import { listEntries } from "./sql.ts";
import { entriesInView } from "./told.ts";

const POINTER = /^(?:library\/)?(principles|memory|user|agent|notes\/[a-z]+)(?:\.md)?(?:\s*[#§]\s*(.+))?$/i;

/**
 * A library page, a section as an index line points to it, or one entry. Inside a project it is that project's and
 * the global one; outside, all that the caller may see.
 */
export async function readLibrary(context: Context, id: string): Promise<Readable | undefined> {
  const { db, caller, config } = context;
  if (ENTRY_ID.test(id)) {
    const [entry] = await listEntries(db, caller, { ids: [id] });
    const sources = entry?.sources.map(({ memory, time }) => `${memory} ${dayOf(time, config.time_zone)}`);
    return (
      entry && { id, kind: "library", text: `${entry.text}\n\nState: ${entry.state}. Sources: ${sources!.join(", ")}` }
    );
  }
  const [, name, section] = POINTER.exec(id) ?? [];
  if (!name) return undefined;
  const { project } = caller.place;
  const entries = await entriesInView(context, project ? [project, null] : undefined);
  const wanted = entries.filter(({ topic }) => section === undefined || fold(topic) === fold(section));
  const scopes = groupBy(wanted, (entry) => entry.project);
  if (!scopes.has(null)) scopes.set(null, []);
  const parts = [...scopes].flatMap(([scope, own]) =>
    pagesOf(own, config.time_zone)
      .filter(({ path, lines }) => path.toLowerCase() === `${name.toLowerCase()}.md` && (!scope || lines.size > 0))
      .map(({ text }) => (scope ? `Project ${scope}:\n${text}` : text)),
  );
  // A section answers under the id of one of its entries, which is how reading it counts as recalling them.
  const inSection =
    section === undefined ? undefined : wanted.findLast((entry) => notesPageOf(entry) === `${name.toLowerCase()}.md`);
  return parts.length > 0 ? { id: inSection?.id ?? id, kind: "library", text: parts.join("\n") } : undefined;
}
