import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { changeEntry, digestOf } from "./entries.ts";
import { type Entry, STANDING } from "./entry.ts";
import { announcesChange, type Relation, relationOf } from "./reversals.ts";
import { fileEntry, isAboutThePerson, rivalsOf } from "./rivals.ts";
import { listEntries } from "./sql.ts";

/** With the principles that rest on them. */
export async function supersede(context: Context, tx: Db, replaced: Entry[], supersededBy: string): Promise<Entry[]> {
  if (replaced.length === 0) return [];
  const citing = replaced.flatMap(({ sources }) => sources.map(({ memory }) => memory));
  const fallen = (await listEntries(tx, EVERYTHING, { citing, states: STANDING })).filter(
    ({ id, tier, project }) =>
      id !== supersededBy &&
      replaced.some((entry) => entry.id === id || (tier === "principles" && entry.project === project)),
  );
  for (const entry of fallen) await changeEntry(context, tx, entry, "supersede", { state: "superseded", supersededBy });
  return fallen;
}

/** A person drops words, and not one copy of them: a principle has its trace, and another machine its own entry. */
export async function removeTwins(context: Context, tx: Db, { text, project, touched }: Entry): Promise<void> {
  const twins = await listEntries(tx, EVERYTHING, { projects: [project], digest: digestOf(text), states: STANDING });
  for (const twin of twins.filter(({ time }) => time <= touched))
    await changeEntry(context, tx, twin, "remove", { state: "removed", touched });
}

function isOwn({ state, doubt }: Entry): boolean {
  return doubt ? doubt === "unsure" : state !== "held";
}

/** What bears an impossible date may be of any age, so it is taken to be the oldest. */
export function placeOf({ time, isUndated }: Pick<Entry, "time" | "isUndated">): number {
  return isUndated ? -Infinity : time;
}

/** What `later` does to `earlier`. An unsure word only casts doubt on a sure one, and words of others do nothing. */
function effectOf(later: Entry, earlier: Entry, isNamed: boolean): Relation {
  if (!isOwn(later) || later.tier === "principles" || later.supersededBy === earlier.id) return undefined;
  const [now, then] = [later.sources.at(-1)!, earlier.sources.at(-1)!];
  if (now.memory === then.memory && !announcesChange(later.text)) return undefined;
  const relation = isNamed ? "reverses" : relationOf(later.text, earlier.text);
  // A conversation is read in order, so only between two of them does the same time leave the order unknown.
  const isTie = placeOf(later) === placeOf(earlier) && now.occasion !== then.occasion;
  const isWeaker = later.doubt && !earlier.doubt;
  // One project may make an exception to what was laid down elsewhere for all.
  const isException =
    earlier.project === null &&
    later.project !== null &&
    !isAboutThePerson(earlier) &&
    earlier.sources.every(({ project }) => project !== later.project);
  return relation && (isTie || isWeaker || isException) ? "doubts" : relation;
}

/** A later entry that has reversed this one already. `named` are those that a model says it is at odds with. */
export function overtakerOf(entry: Entry, rivals: Entry[], named: string[]): Entry | undefined {
  if (entry.tier === "principles") return undefined;
  return rivals.find(
    (rival) => placeOf(rival) > placeOf(entry) && effectOf(rival, entry, named.includes(rival.id)) === "reverses",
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
    const [later, earlier] = placeOf(rival) > placeOf(entry) ? [rival, entry] : [entry, rival];
    const effect = effectOf(later, earlier, named.includes(rival.id));
    const isKnown = later.disputedBy === earlier.id;
    if (effect === "reverses" && earlier === rival) replaced.push(rival);
    else if (effect === "doubts" && !earlier.doubt && entry.state !== "superseded" && !isKnown)
      await changeEntry(context, tx, earlier, "dispute", { disputedBy: later.id });
  }
  return supersede(context, tx, replaced, entry.id);
}

/** Judges an entry that was admitted elsewhere against those that are here. Returns those that it retired, or itself. */
export async function reconcile(context: Context, tx: Db, id: string): Promise<Entry[]> {
  const [entry] = await listEntries(tx, EVERYTHING, { ids: [id], unfounded: true });
  if (!entry) return [];
  await fileEntry(tx, entry);
  if (entry.state === "removed") await removeTwins(context, tx, entry);
  const isFounded = (await listEntries(tx, EVERYTHING, { ids: [id], states: [...STANDING, "superseded"] })).length > 0;
  if (!isFounded) return [];
  // What was said in one conversation was judged in its order, which is no longer known.
  const occasion = entry.sources.at(-1)!.occasion;
  const rivals = (await rivalsOf(context, tx, entry)).filter(
    ({ time, sources }) => time !== entry.time || sources.at(-1)!.occasion !== occasion,
  );
  const overtaker = entry.state === "superseded" ? undefined : overtakerOf(entry, rivals, []);
  const overtaken = overtaker ? await supersede(context, tx, [entry], overtaker.id) : [];
  return [
    ...overtaken,
    ...(await settle(context, tx, overtaker ? { ...entry, state: "superseded" } : entry, rivals, [])),
  ];
}
