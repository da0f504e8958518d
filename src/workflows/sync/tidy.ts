import { DAY } from "../../base/durations.ts";
import { groupBy } from "../../base/group-by.ts";
import { BYTES_A_PAGE } from "../../store/records/export.ts";
import { heldPurges } from "./hiding.ts";
import type { Taint } from "./lines.ts";
import { parseLines, taintsOf } from "./lines.ts";
import type { Line, Parcel } from "./parcel.ts";
import { idOfLine } from "./parcel.ts";
import { tombstoneLine } from "./send.ts";
import type { Session } from "./session.ts";
import { readParcel, record, writeParcel } from "./session.ts";
import type { ParcelRow } from "./sql.ts";
import { pruneParcels } from "./sql.ts";

const PARCELS_TO_JOIN = 12;
const SMALL_BYTES = 32_000;
const FORGET_AFTER = 90 * DAY;

/**
 * Replaces each file that holds purged text by a new one with its other lines and the tombstones. This is the one case
 * in which a replica deletes another's file, since the machine that wrote it may never come back.
 */
export async function scrub(session: Session): Promise<void> {
  const { kinds, files, rows } = session;
  const held = await heldPurges(session);
  for (const row of [...files.keys()].flatMap((id) => rows.get(id) ?? [])) {
    const parcel = row.clean ? undefined : await readParcel(session, row.id);
    if (!parcel) continue;
    const byType = groupBy(parcel.lines, ({ type }) => type);
    const taints = new Map<Line, Taint>();
    for (const kind of kinds.filter(({ type }) => byType.has(type)))
      for (const [line, taint] of await taintsOf(session, kind, parseLines(kinds, byType.get(kind.type)!))) {
        const tombstones = taint.tombstones.filter(({ digest }) => !held.has(digest));
        if (tombstones.length > 0 || (taint.tombstones.length === 0 && held.size === 0))
          taints.set(line, { ...taint, tombstones });
      }
    session.step("checking for purged text");
    if (taints.size === 0) {
      await record(session, [{ ...row, clean: 1 }]);
      continue;
    }
    const tombstones = new Map(
      [...taints.values()].flatMap((taint) => taint.tombstones).map((one) => [one.digest, one]),
    );
    const kept = parcel.lines.flatMap((line) => (taints.has(line) ? (taints.get(line)!.rest ?? []) : line));
    const { cleared, replaces = [] } = parcel.header;
    await writeParcel(session, [...kept, ...[...tombstones.values()].map(tombstoneLine)], {
      header: { cleared, replaces: [...new Set([...replaces, row.id])] },
      row: row.state === "own" ? { place: row.place, early: row.early } : { state: "adopted", early: row.early },
      supplants: [row.id],
    });
  }
}

/** Neighbours among this replica's parcels. A large one joins only much that is newer, so a line is seldom rewritten. */
function runsOf(rows: ParcelRow[]): ParcelRow[][] {
  const runs: ParcelRow[][] = [];
  let bytes = 0;
  for (const row of rows.filter(({ state }) => state === "own").sort((a, b) => b.place - a.place)) {
    const fits =
      runs.length > 0 && row.bytes <= Math.max(SMALL_BYTES, 2 * bytes) && bytes + row.bytes <= 2 * BYTES_A_PAGE;
    if (fits) runs.at(-1)!.unshift(row);
    else runs.push([row]);
    bytes = (fits ? bytes : 0) + row.bytes;
  }
  return runs;
}

/** Joins small files, keeping each record's last line. Nothing else is dropped, so a replica may be away for any time. */
export async function compact(session: Session): Promise<void> {
  const { context, folder, kinds, files, rows } = session;
  for (const run of runsOf([...rows.values()]).filter(({ length }) => length >= PARCELS_TO_JOIN)) {
    if (run.some(({ id }) => !files.has(id))) continue;
    const parcels: Parcel[] = [];
    for (const { id } of run) parcels.push(...[(await readParcel(session, id)) ?? []].flat());
    if (parcels.length < run.length) continue;
    const lines = new Map<string, Line>();
    for (const line of parcels.flatMap((parcel) => parcel.lines)) {
      const kind = kinds.find(({ type }) => type === line.type);
      lines.set(kind ? `${line.type} ${idOfLine(kind, line)}` : JSON.stringify(line), line);
    }
    const joined = (field: "cleared" | "replaces"): string[] | undefined => {
      const all = new Set(parcels.flatMap(({ header }) => header[field] ?? []));
      return all.size > 0 ? [...all] : undefined;
    };
    await writeParcel(session, [...lines.values()], {
      header: { cleared: joined("cleared"), replaces: joined("replaces") },
      row: { place: run.at(-1)!.place, clean: Number(run.every(({ clean }) => clean)) },
      supplants: run.map(({ id }) => id),
    });
    await pruneParcels(context.db, folder, [...files.keys()], context.now() - FORGET_AFTER);
  }
}
