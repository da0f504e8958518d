import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { changeEntry } from "./entries.ts";
import { type Entry, IN_NOTES } from "./entry.ts";
import { announcesChange, type Relation, relationOf } from "./reversals.ts";
import { listEntries } from "./sql.ts";

/** All that was said where this entry holds or was said, reversed or not: order of reading must not matter. */
export async function rivalsOf(tx: Db, { project, sources }: Entry): Promise<Entry[]> {
  const saidIn = sources[0]!.project;
  const states = [...IN_NOTES, "archived" as const, "superseded" as const];
  return (await listEntries(tx, EVERYTHING, { projects: [null, project, saidIn], states })).filter(
    (other) => other.project === project || other.sources.some((source) => source.project === saidIn),
  );
}

/** With the principles that rest on them. */
export async function supersede(context: Context, tx: Db, replaced: Entry[], supersededBy: string): Promise<Entry[]> {
  if (replaced.length === 0) return [];
  const projects = replaced.map(({ project }) => project);
  const bases = new Set(replaced.flatMap(({ sources }) => sources.map(({ memory }) => memory)));
  const fallen = (await listEntries(tx, EVERYTHING, { projects, states: [...IN_NOTES, "archived"] })).filter(
    ({ id, tier, sources }) =>
      replaced.some((entry) => entry.id === id) ||
      (tier === "principles" && id !== supersededBy && sources.some(({ memory }) => bases.has(memory))),
  );
  for (const entry of fallen) await changeEntry(context, tx, entry, "supersede", { state: "superseded", supersededBy });
  return fallen;
}

function isOwn({ state, doubt }: Entry): boolean {
  return doubt ? doubt === "unsure" : state !== "held";
}

/** What `later` does to `earlier`. An unsure word only casts doubt on a sure one, and words of others do nothing. */
function effectOf(later: Entry, earlier: Entry, isNamed: boolean): Relation {
  if (!isOwn(later) || later.tier === "principles") return undefined;
  const [now, then] = [later.sources.at(-1)!, earlier.sources.at(-1)!];
  if (now.memory === then.memory && !announcesChange(later.text)) return undefined;
  const relation = isNamed ? "reverses" : relationOf(later.text, earlier.text);
  // A conversation is read in order, so only between two of them does the same time leave the order unknown.
  const isTie = later.time === earlier.time && now.occasion !== then.occasion;
  const isWeaker = later.doubt && !earlier.doubt;
  return relation && (isTie || isWeaker) ? "doubts" : relation;
}

/** A later entry that has reversed this one already. `named` are those that a model says it is at odds with. */
export function overtakerOf(entry: Entry, rivals: Entry[], named: string[]): Entry | undefined {
  if (entry.tier === "principles") return undefined;
  return rivals.find(
    (rival) => rival.time > entry.time && effectOf(rival, entry, named.includes(rival.id)) === "reverses",
  );
}

/** Retires the earlier entries that this one reverses, and marks the conflicts that order cannot settle. */
export async function settle(
  context: Context,
  tx: Db,
  entry: Entry,
  rivals: Entry[],
  named: string[],
): Promise<Entry[]> {
  const replaced: Entry[] = [];
  for (const rival of rivals.filter(({ state }) => state !== "superseded")) {
    const [later, earlier] = rival.time > entry.time ? [rival, entry] : [entry, rival];
    const effect = effectOf(later, earlier, named.includes(rival.id));
    if (effect === "reverses" && earlier === rival) replaced.push(rival);
    else if (effect === "doubts" && !earlier.doubt && entry.state !== "superseded")
      await changeEntry(context, tx, earlier, "dispute", { disputedBy: later.id });
  }
  return supersede(context, tx, replaced, entry.id);
}
