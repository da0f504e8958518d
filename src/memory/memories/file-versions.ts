import { termsOf } from "../../base/text/analyser.ts";
import type { Db } from "../../store/db/database.ts";
import { purgeTimes } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { laterVersions, replacedVersions } from "./corrections.ts";
import type { Clean } from "./draft.ts";
import { keepersOf } from "./duplicates.ts";
import { fileDigest } from "./file-marks.ts";
import { ANY_STATE, type Memory, type MemoryHead } from "./memory.ts";
import { listHeads, listMemories, versionsOf } from "./sql.ts";

/** One path may name another file on each machine, and only their texts tell an edit from that other file. */
function isEditOf(text: string, earlier: string): boolean {
  const [terms, old] = [new Set(termsOf(text)), [...new Set(termsOf(earlier))]];
  return old.filter((term) => terms.has(term)).length * 2 >= old.length;
}

function withTexts(db: Db, heads: MemoryHead[]): Promise<Memory[]> {
  return listMemories(db, EVERYTHING, { ids: heads.map(({ id }) => id), states: ANY_STATE });
}

/** Of these versions, those that belong to another file at the same path as the purged memories. */
async function otherFiles(db: Db, purged: MemoryHead[], versions: MemoryHead[]): Promise<Set<string>> {
  const ids = purged.map(({ id }) => id);
  const own = new Set([...ids, ...(await laterVersions(db, ids))]);
  const unlinked = versions.filter(({ id, kind, state }) => kind === "document" && state === "active" && !own.has(id));
  if (unlinked.length === 0) return new Set();
  const texts = await withTexts(
    db,
    purged.filter(({ origin }) => unlinked.some((other) => other.origin === origin)),
  );
  const others = (await withTexts(db, unlinked)).flatMap((other) =>
    texts.some(({ origin, text }) => origin === other.origin && isEditOf(other.text, text)) ? [] : other.id,
  );
  return new Set([...others, ...(await replacedVersions(db, others))]);
}

/** What these replaced, the other versions of their files, and the identical notes that sleep merged with them. */
export async function versionsToPurge(db: Db, memories: MemoryHead[]): Promise<string[]> {
  const found = new Set(memories.map(({ id }) => id));
  const origins = new Set<string | null>([null]);
  for (let last = memories; last.length > 0; ) {
    const ids = last.map(({ id }) => id);
    const fresh = [...new Set(last.map(({ origin }) => origin))].filter((one) => !origins.has(one) && origins.add(one));
    const versions = await versionsOf(db, fresh as string[]);
    const spared = await otherFiles(db, last, versions);
    const next = [
      ...versions.flatMap(({ id }) => (spared.has(id) ? [] : id)),
      ...(await keepersOf(db, ids)),
      ...(await replacedVersions(db, ids)),
    ].filter((id) => !found.has(id) && found.add(id));
    last = await listHeads(db, EVERYTHING, { ids: next, states: ANY_STATE });
  }
  return [...found];
}

/** The ids of the new versions of files whose text was purged, and not asked for since. Another store's come as they are. */
export async function withheldAmong(db: Db, memories: Clean[]): Promise<string[]> {
  const read = memories.filter(
    ({ kind, source, origin, clocks, isAskedFor }) =>
      (kind === "document" || kind === "page") && source && origin && !clocks && !isAskedFor,
  );
  if (read.length === 0) return [];
  const times = await purgeTimes(
    db,
    read.map(({ source }) => fileDigest(source!)),
  );
  const suspects = read.filter(({ source }) => times.has(fileDigest(source!)));
  if (suspects.length === 0) return [];
  const stored = await withTexts(
    db,
    await versionsOf(
      db,
      suspects.map(({ origin }) => origin!),
    ),
  );
  const continues = ({ origin, source, text }: Clean, old: Memory): boolean =>
    old.origin === origin && (old.storedAt > times.get(fileDigest(source!))! || isEditOf(text, old.text));
  return suspects.flatMap((draft) => (stored.some((old) => continues(draft, old)) ? [] : draft.id));
}
