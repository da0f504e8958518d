import { DAY } from "../../base/durations.ts";
import { groupBy } from "../../base/group-by.ts";
import { plural } from "../../base/text/plural.ts";
import { mondayOf } from "../../base/text/time.ts";
import { remedyWorked } from "../../knowledge/lessons/at-failure.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { sql } from "../../store/db/sql.ts";
import { readRecord } from "../../store/records/read.ts";
import { seenBy, selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { writeBehindOf } from "../../store/runtime/write-behind.ts";
import { dismissalRecord, dismissalsIn } from "./dismissal.ts";
import type { Item, Occasion, RecallCounts } from "./output.ts";
import { keepsPrivate, listTold, type Tally, type Told, type ToldFilter, toldTallies } from "./sql.ts";

const MOST_LINES = 500;

/** A line is seen by those who see its source. One with none may hold anything that its agent sees. */
async function maySee(context: Context, { source, agent, kind }: Told): Promise<boolean> {
  const { db, caller } = context;
  if (source === null || kind === "identity") return agent === caller.agent || !(await keepsPrivate(db, agent));
  if ((await listHeads(db, EVERYTHING, { ids: [source], states: ANY_STATE })).length === 0)
    return (await readRecord(context, source)) !== undefined;
  return (await listHeads(db, caller, { ids: [source], states: ["active", "superseded"] })).length > 0;
}

/** Undefined for a line that is no lesson. */
async function thenWorked(context: Context, { kind, target, conversation, time }: Tally): Promise<boolean | undefined> {
  return kind === "lesson" ? remedyWorked(context, target!, conversation, time) : undefined;
}

/** What conversations were told, newest first, as far as the caller may see it. */
export async function itemsTold(context: Context, filter: ToldFilter, limit: number): Promise<Item[]> {
  await writeBehindOf(context).flush();
  const reasonAgainst = await dismissalsIn(context.db);
  const items: Item[] = [];
  for (const row of await listTold(context.db, context.caller, filter, limit)) {
    if (!(await maySee(context, row))) continue;
    const { target, source, kind, text, why, tokens, conversation, agent, said } = row;
    items.push({
      id: target ?? "",
      kind,
      text,
      time: said === null ? null : isoTime(said),
      why,
      occasion: row.occasion as Occasion,
      tokens,
      told_at: isoTime(row.time),
      conversation,
      agent,
      dismissed: reasonAgainst({ id: target, source, text }),
      worked: await thenWorked(context, row),
    });
  }
  return items;
}

/** All that one conversation was told, in order. Unless it is named, it is the latest here, or else anywhere. */
export async function lastTold(context: Context, named: string | undefined, project?: string): Promise<Item[]> {
  const latest = async (filter: ToldFilter): Promise<string | undefined> =>
    (await itemsTold(context, filter, 1))[0]?.conversation;
  const conversation = named ?? (await latest({ project })) ?? (await latest({}));
  const items = conversation === undefined ? [] : await itemsTold(context, { conversation }, MOST_LINES);
  return [...groupBy(items, (item) => `${item.told_at} ${item.occasion}`).values()].reverse().flat();
}

export async function recallCounts(context: Context): Promise<RecallCounts> {
  const { db, caller, config } = context;
  await writeBehindOf(context).flush();
  const since = config.usage.enabled ? context.now() - config.usage.days * DAY : Number.MAX_SAFE_INTEGER;
  const rows: (Tally & { worked?: boolean })[] = await toldTallies(db, caller, since);
  for (const row of rows) row.worked = await thenWorked(context, row);
  const countsOf = (some: typeof rows): Omit<RecallCounts, "by_week" | "dismissed"> => ({
    lines: some.length,
    tokens: some.reduce((sum, { tokens }) => sum + tokens, 0),
    lessons: some.filter(({ kind }) => kind === "lesson").length,
    worked: some.filter(({ worked }) => worked).length,
  });
  const marked = sql`t.state = 'active' and t.time >= ${since} and ${seenBy(dismissalRecord, caller)}`;
  const weeks = groupBy(rows, ({ time }) => mondayOf(time, config.time_zone));
  return {
    ...countsOf(rows),
    dismissed: (await selectRecords(db, dismissalRecord, marked)).length,
    by_week: [...weeks].map(([week, own]) => ({ week, ...countsOf(own) })),
  };
}

export function renderRecallCounts({ lines, tokens, lessons, worked, dismissed }: RecallCounts): string[] {
  if (lines + dismissed === 0) return [];
  return [
    `Recalled unasked: ${plural(lines, "line")} in ${plural(tokens, "token")}; ${worked} of ${plural(lessons, "lesson")} then worked; ${dismissed} dismissed.`,
  ];
}
