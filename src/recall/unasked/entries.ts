import { termsOf } from "../../base/text/analyser.ts";
import { entriesToTell } from "../../knowledge/library/told.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Situation } from "./evidence.ts";
import type { Handover, Offer } from "./handover.ts";
import { isTellable } from "./passages.ts";

const MOST_ENTRIES = 2;

/** The library's entries that wake-up had no room for, and that name the prompt's subject. */
export async function entriesLeftOver(context: Context, situation: Situation, handover: Handover): Promise<Offer[]> {
  const { subject } = situation.prompt;
  const bearing = (await entriesToTell(context, situation.project))
    .map(({ source, text, time }) => {
      const shared = [...new Set(termsOf(text))].flatMap((term) => subject.get(term) ?? []);
      const why = `a standing entry that shares words with the prompt: ${shared.join(", ")}`;
      return { shared, offer: { id: source, kind: "entry", text, time, why, start: 0, end: 0 } };
    })
    .filter(({ shared, offer }) => shared.length > 0 && handover.isNew(offer))
    .sort((a, b) => b.shared.length - a.shared.length || b.offer.time - a.offer.time)
    .map(({ offer }) => offer);
  if (bearing.length === 0) return [];
  const sources = await listHeads(context.db, context.caller, { ids: bearing.map(({ id }) => id) });
  const barred = new Set(sources.filter((source) => !isTellable(source, situation)).map(({ id }) => id));
  return bearing.filter(({ id }) => !barred.has(id)).slice(0, MOST_ENTRIES);
}
