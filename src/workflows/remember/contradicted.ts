import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { type Entry, IN_NOTES } from "../../knowledge/library/entry.ts";
import { listEntries } from "../../knowledge/library/sql.ts";
import type { Draft } from "../../memory/memories/memory.ts";
import type { Db } from "../../store/db/database.ts";
import { notFound } from "../../store/records/read.ts";
import type { Context } from "../../store/runtime/context.ts";

const COMPARED_LENGTH = 1_000;
const MOST = 3;

/** The library's lines that a new note may contradict. It only suggests: nothing is changed. */
export async function contradictedEntries({ db, caller }: Context, added: Draft): Promise<Entry[]> {
  if (added.kind !== "note" || added.private) return [];
  const entries = await listEntries(db, caller, {
    projects: [added.project ?? null, null],
    states: ["indexed", "demoted"],
  });
  if (entries.length === 0) return [];
  const { relationOf } = await import("../../knowledge/library/reversals.ts");
  const sentences = sentencesOf(added.text.slice(0, COMPARED_LENGTH).toWellFormed());
  return entries.filter((entry) => sentences.some((sentence) => relationOf(sentence, entry.text))).slice(-MOST);
}

/** The note takes the place of these entries for as long as it stands. What the user said stays searchable. */
export async function retireEntries(context: Context, tx: Db, ids: string[], note: Draft): Promise<void> {
  const entries = await listEntries(tx, context.caller, { ids });
  const missing = ids.find((id) => !entries.some((entry) => entry.id === id));
  if (missing) throw notFound(missing);
  const wider = entries.find(({ project }) => note.private || (note.project && project !== note.project));
  if (wider) {
    throw new HaimaError(
      "INVALID_INPUT",
      say`${wider.id} holds for more readers than this memory would have.`,
      say`Leave out \`private\`, and set ${wider.project ? `\`project\` to ${wider.project}` : "`global`"}.`,
    );
  }
  const { supersede } = await import("../../knowledge/library/succession.ts");
  await supersede(
    context,
    tx,
    entries.filter(({ state }) => IN_NOTES.includes(state)),
    note.id!,
  );
}
