import { randomInt } from "node:crypto";
import type { Db } from "../db/database.ts";
import { sql } from "../db/sql.ts";

/** Readings in one millisecond. A store that needs more runs a little ahead of the wall clock. */
const TICKS_A_MILLISECOND = 1_024;
/** The wall clock counts up to the year 2109. What lies above is room to pass a clock that was set later still. */
const LAST_WALL_TICK = 2 ** 52;
/** Added at random to the replica's number, which a copy of the data folder shares with its original. */
const TWINS = 36 ** 2;

/**
 * When each field of a record was set, as texts that sort by time; `*` stands for the fields that are not named.
 * Being added ranks below any change, so that mining a file on a second machine does not take back a `forget`.
 */
export type Clocks = Record<string, string>;

export const [NEVER_SET, ADDED, CHANGED] = ["", "0", "1"];
export const CLOCK = /^(?:[01](?:0[0-9a-f]|1[0-7])[0-9a-f]{12}-[0-9a-z]{1,12}|0)?$/;

/** A reading and the replica that took it. No two changes share one, so it is also a change's id in every store. */
function clockText(ticks: number, replica: number): string {
  return `${Math.max(0, Math.floor(ticks)).toString(16).padStart(14, "0")}-${replica.toString(36)}`;
}

/** The next reading after a field's clock, the same in every store. */
export function clockAfter(clock: string): string {
  return clock.replace(/(?<=^.)[0-9a-f]{14}/, (ticks) => (BigInt(`0x${ticks}`) + 1n).toString(16).padStart(14, "0"));
}

/** For what was stored before changes had clocks. */
export function clockAt(time: number): string {
  return clockText(Math.min(time * TICKS_A_MILLISECOND, LAST_WALL_TICK), 0);
}

interface Ticks {
  seq: number;
  clockOf(index: number): string;
}

/**
 * Reserves places in the log and readings of the hybrid logical clock, in one trip. The clock follows the wall clock,
 * but never goes back, and never stays behind one of the `seen` readings from other stores.
 */
export async function tick(tx: Db, count: number, time: number, seen: string[]): Promise<Ticks> {
  const latest = seen.reduce(
    (most, clock) => Math.max(most, Number.parseInt(clock.slice(1, 15), 16) || 0),
    Math.min(Math.round(time) * TICKS_A_MILLISECOND, LAST_WALL_TICK),
  );
  const advancing = sql`insert into counters (name, value) values ('changes', ${count}), ('clock', ${latest + count}), ('replica', ${randomInt(1, 2 ** 40)})
      on conflict (name) do update set value = case when counters.name = 'replica' then counters.value
        when counters.name = 'clock' and excluded.value > counters.value + ${count} then excluded.value
        else counters.value + ${count} end returning name, value`;
  const rows = await tx.all<{ name: string; value: number }>(advancing);
  const { changes, clock, replica } = Object.fromEntries(rows.map(({ name, value }) => [name, value]));
  const taker = replica! * TWINS + randomInt(TWINS);
  return { seq: changes! - count + 1, clockOf: (index) => clockText(clock! - count + 1 + index, taker) };
}
