import { HaimaError } from "../../base/errors.ts";
import { survivingPage } from "../../knowledge/vault/export-merge.ts";
import type { TravellingPage } from "../../knowledge/vault/page.ts";
import type { Fields, Incoming, RecordKind } from "../../store/records/kind.ts";
import { idOf, sourcesOf } from "../../store/records/kind.ts";
import { findRecords } from "../../store/records/rows.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { digestsOf, idDigest } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { parseRecord } from "../import-export/records.ts";
import type { Line } from "./parcel.ts";
import type { Session } from "./session.ts";
import { purgesKnown } from "./session.ts";

export interface Parsed<Value = Incoming> {
  line: Line;
  value: Value;
}

/** Without those that are malformed. */
export function parseLines<Value = Incoming>(kinds: RecordKind[], lines: Line[]): Parsed<Value>[] {
  return lines.flatMap((line) => {
    try {
      return { line, value: parseRecord(kinds, line) as Value };
    } catch (error) {
      if (error instanceof HaimaError) return [];
      throw error;
    }
  });
}

/** A line that holds purged text, what is left of it, and the tombstones that say so. */
export interface Taint {
  rest?: Line;
  tombstones: Tombstone[];
}

export async function taintsOf(session: Session, kind: RecordKind, parsed: Parsed[]): Promise<Map<Line, Taint>> {
  const taints = new Map<Line, Taint>();
  if (kind.name === "page") {
    for (const { line, value } of parsed) {
      const given = value.record as unknown as TravellingPage;
      const { page, tombstones } = await survivingPage(given, (digests) => purgesKnown(session, digests));
      if (page !== given) taints.set(line, { rest: page && { ...line, text: page.text }, tombstones });
    }
    return taints;
  }
  const digests = parsed.map(({ value: { record } }) => [
    ...digestsOf(kind, record),
    ...sourcesOf(kind, record).map(idDigest),
  ]);
  const times = await purgesKnown(session, digests.flat());
  const hits = parsed.flatMap(({ line, value }, at) => {
    const own = digests[at]!.flatMap((digest) => times.get(digest) ?? []);
    return own.length > 0 ? { line, id: idOf(kind, value.record), time: Math.max(...own) } : [];
  });
  // A stored copy of a purged text may be another record, which nobody purged.
  const ids = hits.map(({ id }) => id);
  const stored = await findRecords<Fields>(session.context.db, kind, EVERYTHING, ids, "heads");
  const standing = new Set(stored.map((record) => idOf(kind, record)));
  for (const { line, id, time } of hits.filter((hit) => !standing.has(hit.id)))
    taints.set(line, { tombstones: kind.isLogged ? [{ digest: idDigest(id), time }] : [] });
  return taints;
}
