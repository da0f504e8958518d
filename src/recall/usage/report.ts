import { DAY } from "../../base/durations.ts";
import { groupBy } from "../../base/group-by.ts";
import { counted, say } from "../../base/locale/say.ts";
import { quote } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { writeBehindOf } from "../../store/runtime/write-behind.ts";
import type { UsageOutput } from "./output.ts";
import { dropUsageBefore, hasUsageBefore, missedQueries, usageTallies } from "./sql.ts";

const MOST_MISSED = 20;
const MISSED_IN_TEXT = 5;

type Tallies = Awaited<ReturnType<typeof usageTallies>>;

function sum(tallies: Tallies, field: "count" | "weak" | "tokens", kind?: Tallies[number]["kind"]): number {
  return tallies.reduce((total, tally) => total + (!kind || tally.kind === kind ? tally[field] : 0), 0);
}

function countsOf(tallies: Tallies): Pick<UsageOutput, "searches" | "weak" | "injected_tokens"> {
  return {
    searches: sum(tallies, "count", "search"),
    weak: sum(tallies, "weak"),
    injected_tokens: sum(tallies, "tokens"),
  };
}

export async function usageOf(context: Context): Promise<UsageOutput> {
  const { db, caller, config } = context;
  const { enabled, days } = config.usage;
  await writeBehindOf(context).flush();
  // Switched off, all that was kept has expired.
  const since = enabled ? context.now() - days * DAY : Number.MAX_SAFE_INTEGER;
  if (!db.isReadOnly && (await hasUsageBefore(db, since)))
    await db.tryWrite(async (tx) => void (await dropUsageBefore(tx, since)));
  const tallies = await usageTallies(db, caller, since);
  const byDay = groupBy(tallies, ({ time }) => dayOf(time, config.time_zone));
  return {
    enabled,
    days,
    ...countsOf(tallies),
    wake_ups: sum(tallies, "count", "wake_up"),
    recalls: sum(tallies, "count", "recall"),
    by_day: [...byDay].map(([day, own]) => ({ day, ...countsOf(own) })),
    not_found: (await missedQueries(db, caller, since, MOST_MISSED)).map((row) => ({
      ...row,
      time: isoTime(row.time),
    })),
  };
}

export function renderUsage({ enabled, days, searches, weak, injected_tokens, not_found }: UsageOutput): string[] {
  if (!enabled) return [];
  const missed = not_found
    .slice(0, MISSED_IN_TEXT)
    .map(({ query, count }) => quote(count > 1 ? `${query} (×${count})` : query));
  return [
    say`In the last ${counted(days, "day")}: ${counted(searches, "search", "searches")}, ${weak} weak; ${counted(injected_tokens, "token")} injected.`,
    ...(missed.length > 0 ? [say("Asked and not found:"), ...missed] : []),
  ];
}
