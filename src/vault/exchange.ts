import { allOf, sql } from "../db/sql.ts";
import type { Memory } from "../memories/memory.ts";
import { ANY_STATE } from "../memories/memory.ts";
import { listMemories, versionsOf } from "../memories/sql.ts";
import { memoryTable } from "../memories/table.ts";
import type { Clocks } from "../records/clock.ts";
import { ADDED, CHANGED, NEVER_SET } from "../records/clock.ts";
import { BYTES_A_PAGE, inScope } from "../records/export.ts";
import type { Incoming, MergeOutcome, Scope } from "../records/kind.ts";
import { listChanges } from "../records/log.ts";
import type { Tombstone } from "../records/tombstones.ts";
import { purgeTimes } from "../records/tombstones.ts";
import { EVERYTHING } from "../records/visibility.ts";
import type { Context } from "../runtime/context.ts";
import { digestOf } from "./copies.ts";
import { editPage } from "./edit.ts";
import { isIgnored } from "./files.ts";
import { followVaults } from "./follow.ts";
import { withoutExtension } from "./names.ts";
import type { TravellingPage } from "./page.ts";
import { OCEAN, pathDigest } from "./page.ts";
import type { PageRow } from "./page-sql.ts";
import { ownPagesAfter, pageRows } from "./page-sql.ts";
import type { Rewrite } from "./rewrite.ts";
import { oceanOf } from "./vaults.ts";
import { plainText } from "./write.ts";

const PAGES_A_STEP = 200;

interface Known extends Incoming<TravellingPage> {
  versions: Memory[];
}

/** A page with its history, and the clock of the last change to it or to its indexed copy. */
async function knownPage({ db }: Context, { id, path, stamp, memory }: PageRow): Promise<Known> {
  const ids = (await versionsOf(db, [id])).map((head) => head.id);
  const versions = await listMemories(db, EVERYTHING, { ids, states: ANY_STATE });
  const copy = versions.find((version) => version.id === memory);
  const text = stamp !== null && copy ? copy.text : null;
  const [last] = await listChanges(db, { targets: [id, memory] }, "newest", 1);
  const record = {
    path,
    createdAt: versions.reduce((first, { storedAt }) => Math.min(first, storedAt), Number.MAX_SAFE_INTEGER),
    earlier: [...new Set(versions.flatMap((version) => (version.text === text ? [] : digestOf(version.text))))].sort(),
    text,
  };
  return { record, clocks: last?.merged?.[1] ?? { "*": last ? CHANGED + last.clock : ADDED }, versions };
}

/** The pages of haima's own vault. A deleted one travels without its text, and a forgotten one not at all. */
export async function exportPages(
  context: Context,
  scope: Scope,
  after: string,
): Promise<{ records: Incoming<TravellingPage>[]; last?: string }> {
  await followVaults(context);
  // A teammate's skills would pass for approved.
  const shown = allOf(
    inScope(memoryTable, scope, "m"),
    sql`m.state <> 'forgotten'`,
    scope.share && sql`p.type not in ('skill', 'proposal')`,
  );
  const rows = await ownPagesAfter(context.db, after, shown, PAGES_A_STEP);
  const records: Incoming<TravellingPage>[] = [];
  let size = 0;
  for (const row of rows) {
    if (size > BYTES_A_PAGE) break;
    records.push(await knownPage(context, row));
    size += records.at(-1)!.record.text?.length ?? 0;
  }
  return { records, last: records.at(-1)?.record.path };
}

function follows(later: TravellingPage, earlier: TravellingPage): boolean {
  return (
    earlier.text !== null &&
    (later.earlier.includes(digestOf(earlier.text)) || later.text?.startsWith(earlier.text) === true)
  );
}

async function put(
  context: Context,
  { record: { path, text, createdAt }, clocks }: Incoming<TravellingPage>,
  before: Clocks,
): Promise<void> {
  const rewrite: Rewrite = text === null ? { how: "delete" } : { how: "put", text: await plainText(text) };
  await editPage(context, { vault: OCEAN, path, rewrite, start: "", createdAt, merged: [before, clocks] });
}

async function mergePage(context: Context, theirs: Incoming<TravellingPage>, dryRun: boolean): Promise<MergeOutcome> {
  const { path, text, createdAt } = theirs.record;
  if (
    !/\.md$/i.test(path) ||
    path.split(/[/\\]/).some((part) => /^(?:\.|$)/.test(part)) ||
    isIgnored(oceanOf(context.config), path)
  )
    return "different";
  if (((await purgeTimes(context.db, [pathDigest(path)])).get(pathDigest(path)) ?? -Infinity) >= createdAt)
    return "purged";
  const [row] = await pageRows(context.db, { vault: OCEAN, paths: [path] });
  const ours = row && (await knownPage(context, row));
  const before = ours?.clocks ?? { "*": NEVER_SET };
  const own = ours?.record.text ?? null;
  if (own === text || (own !== null && text !== null && digestOf(own) === digestOf(text))) return "unchanged";
  const isLater = theirs.clocks["*"]! > before["*"]!;
  const [isAhead, isBehind] = ours
    ? [follows(theirs.record, ours.record), follows(ours.record, theirs.record)]
    : [true, false];
  const wins = isAhead === isBehind || before["*"] === NEVER_SET ? isLater : isAhead;
  // Neither grew out of the other, so the one that loses is kept beside it.
  const loser = isAhead || isBehind || !ours ? undefined : wins ? ours : theirs;
  const aside = loser?.record.text
    ? `${withoutExtension(path)} (conflict ${digestOf(loser.record.text).slice(0, 6)}).md`
    : undefined;
  const keeps = aside !== undefined && (await pageRows(context.db, { vault: OCEAN, paths: [aside] })).length === 0;
  if (keeps && !dryRun)
    await put(context, { ...loser!, record: { ...loser!.record, path: aside } }, { "*": NEVER_SET });
  if (wins && !dryRun) await put(context, theirs, before);
  return wins && own === null ? "added" : wins || keeps ? "updated" : "unchanged";
}

export async function mergePages(
  context: Context,
  incoming: Incoming<TravellingPage>[],
  dryRun: boolean,
): Promise<MergeOutcome[]> {
  await followVaults(context);
  const outcomes: MergeOutcome[] = [];
  for (const page of incoming) outcomes.push(await mergePage(context, page, dryRun));
  return outcomes;
}

/** The indexed copies of the pages that were purged elsewhere, with all their versions. */
export async function entombedPages(context: Context, tombstones: Tombstone[]): Promise<string[]> {
  const times = new Map(tombstones.map(({ digest, time }) => [digest, time]));
  const ids: string[] = [];
  for (const row of (await pageRows(context.db, { vault: OCEAN })).filter(({ path }) => times.has(pathDigest(path)))) {
    const { record, versions } = await knownPage(context, row);
    if (record.createdAt <= times.get(pathDigest(row.path))!) ids.push(...versions.map(({ id }) => id));
  }
  return ids;
}
