import { groupBy } from "../../base/group-by.ts";
import { cleanValue } from "../../base/text/clean.ts";
import type { Db } from "../db/database.ts";
import type { Context } from "../runtime/context.ts";
import type { Clocks } from "./clock.ts";
import { ADDED, CHANGED, clockAt, NEVER_SET } from "./clock.ts";
import type { Fields, Incoming, MergeOutcome, RecordKind } from "./kind.ts";
import { catalogueOf, idOf } from "./kind.ts";
import { loggedClocks } from "./log.ts";
import { purgeRecords } from "./purge.ts";
import { findRecords } from "./rows.ts";
import { purgedAmong } from "./tombstones.ts";
import { EVERYTHING } from "./visibility.ts";
import type { Amendment } from "./write.ts";
import { addRecords, amend, isSame } from "./write.ts";

/** For a record whose changes are in no log. */
export function assumedClocks(kind: RecordKind, record: object): Clocks {
  const time = kind.changedAt?.(record);
  return { "*": typeof time === "number" ? CHANGED + clockAt(time) : ADDED };
}

/** When each field of these stored records was set. */
export async function clocksOf(db: Db, kind: RecordKind, records: Fields[]): Promise<Clocks[]> {
  const ids = records.map((record) => idOf(kind, record));
  const logged = kind.isLogged && ids.length > 0 ? await loggedClocks(db, kind.name, ids) : undefined;
  return records.map((record, at) => {
    const own = logged?.get(ids[at]!);
    return own ? { "*": ADDED, ...own } : assumedClocks(kind, record);
  });
}

/** For each field the later clock wins, so the order of merges does not matter, and a second one changes nothing. */
function amendmentFor(kind: RecordKind, ours: Incoming, theirs: Incoming): Amendment {
  const [patch, before, after] = [{} as Fields, {} as Clocks, {} as Clocks];
  const isLater = (name: string): boolean => {
    const [own, other] = [ours, theirs].map(({ clocks }) => clocks[name] ?? clocks["*"]!) as [string, string];
    if (other > own && (name in theirs.clocks || name in ours.clocks)) [before[name], after[name]] = [own, other];
    return other > own;
  };
  isLater("*");
  for (const { name, isChanging, isLocal, combine } of kind.columns) {
    const value = theirs.record[name];
    if (isLocal || value === undefined) continue;
    if (combine) patch[name] = combine(ours.record[name], value);
    else if (isChanging && isLater(name)) patch[name] = value;
  }
  const differs = Object.keys(patch).some((name) => !isSame(ours.record[name], patch[name]));
  const isNews = differs || Object.keys(after).length > 0;
  return { record: ours.record, action: "import", patch, merged: isNews ? [before, after] : undefined };
}

/** An editor may change a Markdown file's line endings. */
function hasOtherText({ columns }: RecordKind, ours: Fields, theirs: Fields): boolean {
  const plain = (text: unknown): string => String(text).replaceAll("\r", "");
  return columns.some(
    ({ name, isVerbatim }) => isVerbatim && ours[name] !== theirs[name] && plain(ours[name]) !== plain(theirs[name]),
  );
}

async function mergeKnown(
  context: Context,
  db: Db,
  kind: RecordKind,
  incoming: Incoming[],
  dryRun: boolean,
): Promise<Map<Incoming, MergeOutcome>> {
  const found = await findRecords<Fields>(
    db,
    kind,
    EVERYTHING,
    incoming.map(({ record }) => idOf(kind, record)),
  );
  const clocks = await clocksOf(db, kind, found);
  const stored = new Map(found.map((record, at) => [idOf(kind, record), { record, clocks: clocks[at]! }]));
  const [outcomes, amendments] = [new Map<Incoming, MergeOutcome>(), [] as Amendment[]];
  for (const theirs of incoming) {
    const ours = stored.get(idOf(kind, theirs.record));
    if (!ours) continue;
    if (hasOtherText(kind, ours.record, theirs.record)) {
      outcomes.set(theirs, "different");
      continue;
    }
    const amendment = amendmentFor(kind, ours, theirs);
    const record = { ...ours.record, ...amendment.patch };
    outcomes.set(
      theirs,
      isSame(record, ours.record) ? "unchanged" : ours.clocks["*"] === NEVER_SET ? "added" : "updated",
    );
    stored.set(idOf(kind, record), { record, clocks: { ...ours.clocks, ...amendment.merged?.[1] } });
    amendments.push(amendment);
  }
  if (!dryRun) await amend(context, db, kind, amendments);
  return outcomes;
}

/** Stores records that are new here, as they come. */
export async function storeRows(
  context: Context,
  kind: RecordKind,
  fresh: Incoming<object>[],
  dryRun: boolean,
): Promise<MergeOutcome[]> {
  if (dryRun) return fresh.map(() => "added");
  return context.db.write(async (tx) => {
    const found = await findRecords<Fields>(
      tx,
      kind,
      EVERYTHING,
      fresh.map(({ record }) => idOf(kind, record)),
      "heads",
    );
    const raced = new Set(found.map((record) => idOf(kind, record)));
    const added = fresh.filter(({ record }) => !raced.has(idOf(kind, record)));
    await addRecords(
      context,
      tx,
      kind,
      added.map(({ record }) => record),
      added.map(({ clocks }) => clocks),
    );
    const arrivals = added.map(({ record }) => ({
      record: record as Fields,
      action: "import",
      patch: record as Fields,
    }));
    for (const dependent of (await catalogueOf(context)).dependents)
      await dependent.onChange?.(context, tx, kind, arrivals);
    return fresh.map(({ record }) => (raced.has(idOf(kind, record)) ? "unchanged" : "added"));
  });
}

/** The one merge, for an import of any origin. A purge always wins. Returns what became of each record. */
export async function mergeRecords(
  context: Context,
  kind: RecordKind,
  incoming: Incoming[],
  dryRun: boolean,
  after?: Promise<unknown>,
): Promise<MergeOutcome[]> {
  const { db } = context;
  if (kind.merge) return kind.merge(context, incoming, dryRun);
  for (const { name, isText, isVerbatim } of kind.columns) {
    if (isText && !isVerbatim) for (const { record } of incoming) record[name] &&= await cleanValue(record[name]);
  }
  // Verbatim text is checked as it is stored, since a stored copy of a purged text may be another record.
  const checked = kind.contentDigests ? [] : incoming.map(({ record }) => record);
  const purged = await purgedAmong(db, kind, checked);
  const outcomes = new Map<Incoming, MergeOutcome>();
  const raced = new Set<Incoming>();
  // A record that a batch holds twice is stored, and then merged with its other version.
  for (
    let left = incoming.filter(({ record }) => !purged.has(record));
    left.length > 0;
    left = left.filter((one) => !outcomes.has(one))
  ) {
    const known = await (dryRun
      ? mergeKnown(context, db, kind, left, true)
      : db.write((tx) => mergeKnown(context, tx, kind, left, false)));
    const fresh = [
      ...groupBy(
        left.filter((one) => !known.has(one)),
        ({ record }) => idOf(kind, record),
      ).values(),
    ].map(([first]) => first!);
    const stored =
      fresh.length === 0
        ? []
        : await (kind.store?.(context, fresh, dryRun, after) ?? storeRows(context, kind, fresh, dryRun));
    for (const [one, outcome] of known) outcomes.set(one, outcome);
    for (const [at, one] of fresh.entries()) {
      // Another writer stored it meanwhile, so it goes round again to be merged with that version.
      if (stored[at] === "unchanged" && !dryRun && !raced.has(one)) raced.add(one);
      else outcomes.set(one, stored[at]!);
    }
  }
  if (!dryRun && kind.refused) await purgeRecords(context, kind.refused([...purged]));
  return incoming.map((one) => outcomes.get(one) ?? "purged");
}
