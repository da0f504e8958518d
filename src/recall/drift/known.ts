import { DAY } from "../../base/durations.ts";
import { markSeen } from "../../knowledge/agents/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Save, writeBehindOf } from "../../store/runtime/write-behind.ts";
import { dropKnownBefore, type Known, saveKnown } from "./sql.ts";

const KEPT = 30 * DAY;

const save: Save<Omit<Known, "time"> & { agent: string }> = async (tx, rows, { now }) => {
  const time = now();
  await saveKnown(
    tx,
    rows.map(({ connection, target, seq }) => ({ connection, target, seq, time })),
  );
  await dropKnownBefore(tx, time - KEPT);
  await markSeen(tx, [...new Set(rows.map(({ agent }) => agent))], time);
};

/** The caller's connection knows these records as they stood at this point of the change log. */
export function noteKnown(context: Context, ids: string[], seq: number): void {
  const { connection, agent } = context.caller;
  for (const target of ids)
    writeBehindOf(context).add(save, `${connection} ${target}`, { connection, target, seq, agent });
}

/** By id, the points that are not saved yet. */
export function unsavedKnown(context: Context): Map<string, number> {
  const rows = writeBehindOf(context).unsaved(save);
  return new Map(
    rows.filter((row) => row.connection === context.caller.connection).map((row) => [row.target, row.seq]),
  );
}
