import { HaimaError } from "../../base/errors.ts";
import { groupBy, inChunks } from "../../base/group-by.ts";
import { mergePages } from "../../knowledge/vault/export-merge.ts";
import type { TravellingPage } from "../../knowledge/vault/page.ts";
import { settleIndex } from "../../memory/keyword-index/upkeep.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { parseExported, RECORDS_A_PAGE } from "../../store/records/export.ts";
import type { Incoming, MergeOutcome, RecordKind } from "../../store/records/kind.ts";
import { applyTombstones } from "../../store/records/purge.ts";
import { updateRecords } from "../../store/records/rows.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { idDigest } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { followProjectMerges, importKind } from "../import-export/records.ts";
import { noteHidden } from "./hiding.ts";
import type { Parsed } from "./lines.ts";
import { parseLines, taintsOf } from "./lines.ts";
import type { Header, Line, Parcel } from "./parcel.ts";
import { digestOfLine, isScratch } from "./parcel.ts";
import { markLines, pagesOf } from "./send.ts";
import type { Session } from "./session.ts";
import { newRow, purgesKnown, readParcel, record, removeReplaced, scopeOf } from "./session.ts";
import { deleteRecord, findMarks, orphanedMemories, removeMarks, saveMarks, saveReplica, updateFolder } from "./sql.ts";
import type { Admission } from "./team.ts";
import { admit, applyTeamTombstones, unpinPage } from "./team.ts";

/** A parcel that is being read, with the lines that have to wait until the others have been. */
interface Opened {
  id: string;
  header: Header;
  left: Line[];
}

async function mergeSome(session: Session, kind: RecordKind, parsed: Parsed[]): Promise<MergeOutcome[]> {
  const incoming = parsed.map(({ value }) => value);
  try {
    // A team's pages are merged with ours as it knows them.
    if (kind.name === "page" && incoming.length > 0)
      return await mergePages(
        session.context,
        incoming as unknown as Incoming<TravellingPage>[],
        false,
        scopeOf(session).share,
      );
    return await importKind(session.context, kind, incoming, false, session.after);
  } catch (error) {
    // One record that this store cannot take, such as a page whose file is not UTF-8, must not stop all that follow.
    if (!(error instanceof HaimaError) || error.code.startsWith("STORE_")) throw error;
    if (parsed.length === 1) return ["different"];
    const outcomes: MergeOutcome[] = [];
    for (const one of parsed) outcomes.push(...(await mergeSome(session, kind, [one])));
    return outcomes;
  }
}

async function mergeKind(session: Session, kind: RecordKind, given: Line[]): Promise<void> {
  const { context, folder, kinds, counts } = session;
  const isTeam = folder.project !== null;
  const cleared = isScratch(kind) ? await findMarks(context.db, folder, "cleared", given.map(digestOfLine)) : undefined;
  const lines = cleared ? given.filter((line) => !cleared.has(digestOfLine(line))) : given;
  let parsed = parseLines(kinds, lines);
  counts.refused += lines.length - parsed.length;
  const admissions = new Map<Parsed, Admission>();
  if (isTeam) {
    const taints = await taintsOf(session, kind, parsed);
    parsed = parsed.flatMap((one) =>
      taints.has(one.line) ? parseLines(kinds, [taints.get(one.line)!.rest ?? []].flat()) : one,
    );
    const incoming = parsed.map(({ value }) => value);
    for (const [at, admission] of (await admit(session, kind, incoming)).entries())
      admissions.set(parsed[at]!, admission);
    counts.refused += parsed.filter((one) => admissions.get(one) === "refused").length;
    parsed = parsed.filter((one) => admissions.get(one) === "admitted" || admissions.get(one) === "held");
  }
  for (const [at, outcome] of (await mergeSome(session, kind, parsed)).entries()) {
    if (outcome === "different") counts.refused += 1;
    if (outcome !== "added" && outcome !== "updated") continue;
    counts.received += 1;
    if (admissions.get(parsed[at]!) === "held") counts.held += 1;
    if (isTeam && kind.name === "page") await unpinPage(session, parsed[at]!.value.record.path as string);
  }
  const merged = parsed.map(({ line }) => line);
  await markLines(context.db, folder, kind, merged);
  if (kind.name === "project") await followProjectMerges(context);
}

function needsOf({ needs }: Line): string[] {
  return Array.isArray(needs) ? needs.filter((id) => typeof id === "string" && /^\w+$/.test(id)) : [];
}

/** Merges the lines of these kinds, and returns the rest: those of other types, and those whose sources have not come. */
async function mergeLines(session: Session, kinds: RecordKind[], lines: Line[]): Promise<Line[]> {
  const byType = groupBy(lines, ({ type }) => type);
  const left: Line[] = [];
  for (const kind of kinds) {
    for (const some of inChunks(byType.get(kind.type) ?? [], 2 * RECORDS_A_PAGE)) {
      const missing = new Set(some.flatMap(needsOf));
      if (missing.size > 0) {
        const ids = [...missing];
        const purged = await purgesKnown(session, ids.map(idDigest));
        for (const id of ids) if (purged.has(idDigest(id))) missing.delete(id);
        for (const { id } of await listHeads(session.context.db, EVERYTHING, { ids, states: ANY_STATE }))
          missing.delete(id);
      }
      const split = groupBy(some, (line) => needsOf(line).some((id) => missing.has(id)));
      left.push(...(split.get(true) ?? []));
      await mergeKind(session, kind, split.get(false) ?? []);
      session.step("receiving");
    }
    byType.delete(kind.type);
  }
  return [left, ...byType.values()].flat();
}

/** All at once, since each round costs a pass over the store's ids. */
async function purge(session: Session, opened: Opened[]): Promise<void> {
  const { context, folder, kinds, counts } = session;
  const lines = opened.flatMap(({ left }) => left.filter(({ type }) => type === "tombstone"));
  const all = parseLines<Tombstone>(kinds, lines).map(({ value }) => value);
  // One statement cannot set a row twice, so only the last of each is kept.
  const tombstones = [...new Map(all.sort((a, b) => a.time - b.time).map((one) => [one.digest, one])).values()];
  if (tombstones.length === 0) return;
  if (folder.project !== null) counts.received += await applyTeamTombstones(session, tombstones);
  else {
    counts.received += (await applyTombstones(context, tombstones, false)).purged;
    await saveMarks(context.db, folder, "tombstone", tombstones);
  }
  for (const one of opened) one.left = one.left.filter(({ type }) => type !== "tombstone");
  session.step("purging");
}

async function clear(session: Session, opened: Opened[]): Promise<void> {
  const { context, folder, kinds, counts } = session;
  const digests = new Set(opened.flatMap(({ header }) => header.cleared ?? []));
  if (digests.size === 0) return;
  const marks = [...digests].map((digest) => ({ digest }));
  await saveMarks(context.db, folder, "cleared", marks);
  for (const kind of kinds.filter(isScratch)) {
    for await (const { lines } of pagesOf(session, kind)) {
      for (const line of lines.filter((one) => digests.has(digestOfLine(one)))) {
        await deleteRecord(context.db, kind, parseExported(kind, line).record);
        counts.received += 1;
      }
    }
    await removeMarks(context.db, folder, kind.type, [...digests]);
  }
}

/** A purge clears the references to what it erases. This does the same where the purged memory never arrived. */
async function dropPurgedSuccessors(session: Session): Promise<void> {
  const orphans = await orphanedMemories(session.context.db);
  const digests = orphans.map(({ successor }) => idDigest(successor));
  const purged = await purgesKnown(session, digests);
  const ids = orphans.flatMap(({ id }, at) => (purged.has(digests[at]!) ? id : []));
  if (ids.length > 0) await updateRecords(session.context.db, memoryTable, ids, { supersededBy: null });
}

async function finish(session: Session, { id, header, left }: Opened): Promise<void> {
  const { context, folder, rows } = session;
  const { replica, name, time, replaces = [] } = header;
  const row = { ...(rows.get(id) ?? newRow(session, id, {})), early: Number(left.length > 0) };
  const replaced = replaces
    .filter((other) => other !== id)
    .map((other) => newRow(session, other, { state: "replaced" }));
  await context.db.write(async (tx) => {
    await record(session, [row, ...replaced], tx);
    await saveReplica(
      tx,
      { folder: folder.id, id: replica, name: name.replaceAll("\0", ""), heard: time },
      context.now(),
    );
  });
}

/** The ids and origins in a parcel that holds memories alone. */
function memoriesNamed({ lines }: Parcel): Set<unknown> | undefined {
  const isPlain = lines.every(({ type }) => type === "memory");
  return isPlain ? new Set(lines.flatMap(({ id, origin }) => (origin ? [id, origin] : id))) : undefined;
}

/** Merges the parcels that are new. One counts as read only when all of it is stored, and reading it twice does no harm. */
export async function receive(session: Session): Promise<void> {
  const { context, folder, files, rows, kinds, counts } = session;
  // Pages follow the purges, since a purge rewrites those that cite it in the same way in every store.
  const rowKinds = kinds.filter(({ merge }) => !merge);
  const opened: Opened[] = [];
  let hasEntries = false;
  const open = async (id: string, { header, lines }: Parcel, after?: Promise<unknown>): Promise<void> => {
    hasEntries ||= lines.some(({ type }) => type === "library_entry");
    const one = { id, header, left: await mergeLines({ ...session, after }, rowKinds, lines) };
    if (one.left.length > 0 || header.cleared) opened.push(one);
    else await finish(session, one);
  };
  /** As in mining, one parcel's memories are analysed on another core while the last one's are stored. */
  const openAll = async (ids: string[]): Promise<void> => {
    let last: { done: Promise<void>; names?: Set<unknown> } | undefined;
    try {
      for (const id of ids) {
        const parcel = rows.get(id)?.state === "replaced" ? undefined : await readParcel(session, id);
        if (!parcel) continue;
        await updateFolder(context.db, folder, { batch: context.batch.id });
        const [before, names] = [last, memoriesNamed(parcel)];
        const isApart = names && before?.names && ![...names].some((name) => before.names!.has(name));
        if (!isApart) await before?.done;
        last = { done: open(id, parcel, before?.done), names };
        // Its failure is met when it is awaited, which may be later.
        last.done.catch(() => undefined);
        await before?.done;
      }
      await last?.done;
    } finally {
      await Promise.allSettled([last?.done]);
    }
  };
  const early = [...files.keys()].filter((id) => rows.get(id)?.early);
  await openAll([...files.keys()].filter((id) => !rows.has(id)));
  // Nothing came, in this run or in one that was cut short.
  if (folder.batch === null) return;
  await openAll(early);
  await purge(session, opened);
  for (const one of opened) one.left = await mergeLines(session, kinds, one.left);
  await clear(session, opened);
  await dropPurgedSuccessors(session);
  if (folder.project !== null) await noteHidden(session);
  if (hasEntries) await (await import("../../knowledge/library/publish.ts")).publishLibrary(context);
  for (const one of opened) await finish(session, one);
  await removeReplaced(session);
  if (counts.received >= RECORDS_A_PAGE) await settleIndex(context);
}
