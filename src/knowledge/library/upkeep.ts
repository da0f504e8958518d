import { DAY } from "../../base/durations.ts";
import { groupBy } from "../../base/group-by.ts";
import { restoreStranded } from "../../memory/memories/duplicates.ts";
import { timesShown } from "../../memory/memories/times-shown.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Move, reorganise } from "./capacity.ts";
import { changeEntry } from "./entries.ts";
import { type Entry, IN_NOTES } from "./entry.ts";
import { pointerOf } from "./format.ts";
import { withdrawStaleReflections } from "./reflections.ts";
import { escapedEntries, listEntries, strayEntries } from "./sql.ts";

/** Demotes, promotes and archives, so that every page stays inside its cap. */
export async function keepInCaps(context: Context, tx: Db): Promise<Move[]> {
  const entries = await listEntries(tx, EVERYTHING, { states: IN_NOTES });
  const uses = await timesShown(tx, [
    ...new Set(entries.flatMap(({ id, sources }) => [id, ...sources.map(({ memory }) => memory)])),
  ]);
  const latest = (ids: string[]): number => ids.reduce((last, id) => Math.max(last, uses.get(id)?.time ?? 0), 0);
  const sections = new Map(
    [...groupBy(entries, pointerOf)].map(([name, own]) => [name, latest(own.map(({ id }) => id))]),
  );
  const ageing = {
    now: context.now(),
    lifetime: context.config.library.demote_after_days * DAY,
    // An entry is recalled when its section or one of its sources is read.
    recalledAt: (entry: Entry): number =>
      Math.max(sections.get(pointerOf(entry))!, latest(entry.sources.map(({ memory }) => memory))),
  };
  const moves = [...groupBy(entries, ({ project }) => project).values()].flatMap((own) => reorganise(own, ageing));
  for (const { entry, state } of moves)
    await changeEntry(context, tx, entry, state === "indexed" ? "promote" : "demote", { state, touched: ageing.now });
  return moves;
}

/** Brings what sleep made in line with what has since happened to its sources. */
export async function followSources(context: Context, tx: Db): Promise<void> {
  for (const { id, project } of [...(await strayEntries(tx)), ...(await escapedEntries(tx))]) {
    const [entry] = await listEntries(tx, EVERYTHING, { ids: [id], unfounded: true });
    await changeEntry(context, tx, entry!, "move", { project });
  }
  await restoreStranded(context, tx);
  await withdrawStaleReflections(context, tx);
}
