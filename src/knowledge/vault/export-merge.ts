import type { Memory } from "../../memory/memories/memory.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listMemories, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import type { Clocks } from "../../store/records/clock.ts";
import { ADDED, CHANGED, clockAfter, NEVER_SET } from "../../store/records/clock.ts";
import { BYTES_A_PAGE } from "../../store/records/export.ts";
import type { Incoming, MergeOutcome, Scope } from "../../store/records/kind.ts";
import { listChanges, logChanges } from "../../store/records/log.ts";
import { inScope } from "../../store/records/scope.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { idDigest, purgeTimes } from "../../store/records/tombstones.ts";
import { EVERYTHING, REPLICA } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { editPage } from "./edit.ts";
import { isIgnored } from "./files.ts";
import { followVaults } from "./follow.ts";
import { withoutExtension } from "./names.ts";
import type { TravellingPage } from "./page.ts";
import { digestOf, OCEAN, pathBeforeConflict, pathDigest } from "./page.ts";
import type { PageRow } from "./page-sql.ts";
import { ownPagesAfter, pageRows } from "./page-sql.ts";
import type { Rewrite } from "./rewrite.ts";
import { citedIn, struck } from "./rewrite.ts";
import { oceanOf } from "./vaults.ts";
import { withheldIn, withWithheld } from "./withheld.ts";
import { plainText } from "./write.ts";

const PAGES_A_STEP = 200;

/** An entry of the log that says what other stores know of a page. It changes no text, and undo passes it by. */
const LINEAGE = "page_lineage";

type Lineage = Pick<TravellingPage, "earlier" | "createdAt">;

interface Known extends Incoming<TravellingPage> {
  versions: Memory[];
  copy?: Memory;
  /** The memories whose lines `record` is without. */
  withheld: string[];
}

type Share = Scope["share"];

/**
 * A page with its history, and the clock of the last change to it or to its indexed copy.
 * Without a row, it is one whose deletion came before the page itself. With `share`, it is as teammates know it.
 */
async function knownPage(
  { db }: Context,
  path: string,
  row: PageRow | undefined,
  share?: Share,
): Promise<Known | undefined> {
  const targets = row ? [row.id, row.memory] : [pathDigest(path)];
  const [last] = await listChanges(db, { targets }, "newest", 1);
  if (!row && !last) return undefined;
  const ids = row ? [row.memory, ...(await versionsOf(db, [row.id])).map((head) => head.id)] : [];
  const versions = row ? await listMemories(db, EVERYTHING, { ids, states: ANY_STATE }) : [];
  const copy = row?.stamp === null ? undefined : versions.find((version) => version.id === row?.memory);
  const texts = versions.map((one) => one.text);
  const withheld = share ? await withheldIn(db, texts, share) : [];
  const text = copy ? struck(copy.text, withheld) : null;
  const heard = await listChanges(db, { targets, kind: LINEAGE }, "oldest", 2 ** 31 - 1);
  const lineages = heard.flatMap(({ after }) => (after as Lineage | undefined) ?? []);
  // A store that has only what a team was sent of some version is behind too.
  const shown = [withheld, await withheldIn(db, texts)].filter(({ length }) => length > 0);
  const earlier = new Set([
    ...versions.flatMap((one) =>
      one === copy ? [] : ((one.context?.digests as string[] | undefined) ?? digestOf(one.text)),
    ),
    ...shown.flatMap((ids) => texts.map((one) => digestOf(struck(one, ids)))),
    ...lineages.flatMap((one) => one.earlier),
  ]);
  if (text !== null) earlier.delete(digestOf(text));
  const first = versions.reduce((most, one) => (one.num < most.num ? one : most), versions[0]!);
  const record = {
    path,
    createdAt: lineages.reduce((least, one) => Math.min(least, one.createdAt), first?.storedAt ?? last?.time ?? 0),
    earlier: [...earlier].sort(),
    forgotten: copy?.state === "forgotten" || null,
    text,
  };
  return {
    record,
    clocks: last?.merged?.[1] ?? { "*": last ? CHANGED + last.clock : ADDED },
    versions,
    copy,
    withheld,
  };
}

/** A page that stands here was made after any purge of its name, whatever the clock said. */
async function afterPurges({ db }: Context, { path, createdAt }: TravellingPage): Promise<number> {
  return Math.max(createdAt, ((await purgeTimes(db, [pathDigest(path)])).get(pathDigest(path)) ?? -Infinity) + 1);
}

/** When other stores take this page to have been made. */
export async function birthOf(context: Context, row: PageRow): Promise<number> {
  return afterPurges(context, (await knownPage(context, row.path, row))!.record);
}

/** The pages of haima's own vault. A deleted one travels without its text, and a forgotten one only by sync. */
export async function exportPages(
  context: Context,
  scope: Scope,
  after: string,
): Promise<{ records: Incoming<TravellingPage>[]; last?: string }> {
  await followVaults(context);
  const { share, targets, viewer } = scope;
  const shown = allOf(
    targets && sql`p.id ${oneOf(targets)} or p.memory ${oneOf(targets)}`,
    inScope(memoryTable, scope, "m"),
    viewer !== REPLICA && sql`m.state <> 'forgotten'`,
    // In an import, a teammate's skills would pass for approved.
    share && (share.isTeam ? sql`p.type <> 'proposal'` : sql`p.type not in ('skill', 'proposal')`),
  );
  const rows = await ownPagesAfter(context.db, after, shown, PAGES_A_STEP);
  const records: Incoming<TravellingPage>[] = [];
  let size = 0;
  for (const row of rows) {
    if (size > BYTES_A_PAGE) break;
    const { record, clocks } = (await knownPage(context, row.path, row, share))!;
    records.push({ record: { ...record, createdAt: await afterPurges(context, record) }, clocks });
    size += record.text?.length ?? 0;
  }
  return { records, last: records.at(-1)?.record.path };
}

/** What is left of a page after the purges that `timesOf` knows: nothing, or its text without the lines that cite them. */
export async function survivingPage(
  page: TravellingPage,
  timesOf: (digests: string[]) => Promise<Map<string, number>>,
): Promise<{ page?: TravellingPage; tombstones: Tombstone[] }> {
  const paths = [...new Set([page.path, pathBeforeConflict(page.path)])].map(pathDigest);
  const cited = [...new Set(citedIn(page.text ?? ""))];
  const times = await timesOf([...paths, ...cited.map(idDigest)]);
  const named = (digests: string[]): Tombstone[] => digests.map((digest) => ({ digest, time: times.get(digest)! }));
  const own = paths.filter((digest) => (times.get(digest) ?? -Infinity) >= page.createdAt);
  if (own.length > 0) return { tombstones: named(own) };
  const ids = cited.filter((id) => times.has(idDigest(id)));
  const text = page.text && struck(page.text, ids);
  return { page: text === page.text ? page : { ...page, text }, tombstones: named(ids.map(idDigest)) };
}

function follows(later: TravellingPage, earlier: TravellingPage): boolean {
  return (
    earlier.text !== null &&
    (later.earlier.includes(digestOf(earlier.text)) || later.text?.startsWith(earlier.text) === true)
  );
}

async function put(context: Context, page: TravellingPage, merged: [Clocks, Clocks], ours?: Known): Promise<void> {
  const { path, createdAt } = page;
  const text = page.text && withWithheld(await plainText(page.text), ours?.copy?.text ?? "", ours?.withheld ?? []);
  const rewrite: Rewrite = text === null ? { how: "delete" } : { how: "put", text };
  await editPage(context, { vault: OCEAN, path, rewrite, start: "", createdAt, merged });
}

async function pageAt(context: Context, path: string, share?: Share): Promise<{ row?: PageRow; known?: Known }> {
  const [row] = await pageRows(context.db, { vault: OCEAN, paths: [path] });
  return { row, known: await knownPage(context, path, row, share) };
}

/** Once the text is settled: takes the later clock, and what `theirs` knows of the texts before it. */
async function inherit(context: Context, theirs: TravellingPage, clocks: Clocks, hides?: boolean): Promise<void> {
  const { row, known } = await pageAt(context, theirs.path);
  const own = known?.record;
  const texts = new Set([...(own?.earlier ?? []), own?.text && digestOf(own.text)]);
  const lineage: Lineage = { earlier: theirs.earlier.filter((one) => !texts.has(one)), createdAt: theirs.createdAt };
  const flips = known?.copy && hides !== undefined && hides !== Boolean(own?.forgotten);
  const isNews = !own || known.clocks["*"] !== clocks["*"] || lineage.createdAt < own.createdAt;
  if (!flips && !isNews && lineage.earlier.length === 0) return;
  const merged: [Clocks, Clocks] = [known?.clocks ?? { "*": NEVER_SET }, clocks];
  const target = row?.id ?? pathDigest(theirs.path);
  await context.db.write(async (tx) => {
    const state = hides ? "forgotten" : "active";
    if (flips) await amendEach(context, tx, memoryTable, [known.copy!], hides ? "forget" : "restore", { state });
    await logChanges(tx, context.batch, [{ kind: LINEAGE, target, action: "import", after: lineage, merged }]);
  });
}

/** Keeps the edit that lost beside the page, under a name that every store gives it. False when that was done before. */
async function keepAside(
  context: Context,
  { record, clocks }: Incoming<TravellingPage>,
  dryRun: boolean,
): Promise<boolean> {
  const path = `${withoutExtension(record.path)} (conflict ${digestOf(record.text!).slice(0, 6)}).md`;
  const { page } = await survivingPage({ ...record, path }, (digests) => purgeTimes(context.db, digests));
  if (!page || (await pageAt(context, path)).known) return false;
  if (!dryRun) await put(context, page, [{ "*": NEVER_SET }, clocks]);
  return true;
}

export function isOwnPagePath({ config }: Context, path: string): boolean {
  const isHidden = path.split(/[/\\]/).some((part) => /^(?:\.|$)/.test(part));
  return /\.md$/i.test(path) && !isHidden && !isIgnored(oceanOf(config), path);
}

async function mergePage(
  context: Context,
  given: Incoming<TravellingPage>,
  dryRun: boolean,
  share: Share,
): Promise<MergeOutcome> {
  if (!isOwnPagePath(context, given.record.path)) return "different";
  const { page: whole } = await survivingPage(given.record, (digests) => purgeTimes(context.db, digests));
  if (!whole) return "purged";
  const { known: ours } = await pageAt(context, whole.path, share);
  // Releases up to 0.2.0 sent a team such lines, which it may send back.
  const shown = whole.text && struck(whole.text, ours?.withheld ?? []);
  const page =
    shown === whole.text ? whole : { ...whole, text: shown, earlier: [...whole.earlier, digestOf(whole.text!)] };
  const theirs = { record: page, clocks: given.clocks };
  const before = ours?.clocks ?? { "*": NEVER_SET };
  const [own, text] = [ours?.record.text ?? null, page.text];
  const isLater = theirs.clocks["*"]! > before["*"]!;
  // Whichever text stays takes the later clock, so that it also wins wherever the other one had.
  const latest = isLater ? theirs.clocks : before;
  if (own === text || (own !== null && text !== null && digestOf(own) === digestOf(text))) {
    if (!dryRun) await inherit(context, page, latest, isLater ? Boolean(page.forgotten) : undefined);
    return isLater && Boolean(page.forgotten) !== Boolean(ours?.record.forgotten) ? "updated" : "unchanged";
  }
  const [isAhead, isBehind] = ours ? [follows(page, ours.record), follows(ours.record, page)] : [true, false];
  const isTie = theirs.clocks["*"] === before["*"];
  const byClock = isTie ? digestOf(text ?? "") > digestOf(own ?? "") : isLater;
  // A page may come back after its deletion, so there only the clock can tell which is later.
  const goesByClock = isAhead === isBehind || before["*"] === NEVER_SET || (!isTie && (own === null || text === null));
  const wins = goesByClock ? byClock : isAhead;
  const loser = wins ? ours : theirs;
  const isLost = Boolean(loser?.record.text) && !(wins ? isAhead : isBehind);
  const keeps = isLost && (await keepAside(context, loser!, dryRun));
  // Other stores may know less of the two texts' past. One that stays against the clock takes a new one, to be news to them.
  const isOverruled = wins !== byClock;
  const clocks = isOverruled ? { "*": clockAfter(latest["*"]!) } : latest;
  if (!dryRun && wins) await put(context, page, [before, clocks], ours);
  if (!dryRun && (wins || isOverruled))
    await inherit(context, wins ? page : ours!.record, clocks, wins ? Boolean(page.forgotten) : undefined);
  return wins && own === null ? "added" : wins || keeps ? "updated" : "unchanged";
}

export async function mergePages(
  context: Context,
  incoming: Incoming<TravellingPage>[],
  dryRun: boolean,
  share?: Share,
): Promise<MergeOutcome[]> {
  await followVaults(context);
  const outcomes: MergeOutcome[] = [];
  for (const page of incoming) outcomes.push(await mergePage(context, page, dryRun, share));
  return outcomes;
}

export async function travellingPage(context: Context, row: PageRow): Promise<Incoming<TravellingPage>> {
  const { record, clocks } = (await knownPage(context, row.path, row))!;
  return { record, clocks };
}

/** After a restore: the page as it is now counts as later than `later`, and with `replacesText` as following its texts. */
export async function outrankLater(
  context: Context,
  later: Incoming<TravellingPage>,
  replacesText: boolean,
): Promise<void> {
  const { path, text, earlier } = later.record;
  const { known } = await pageAt(context, path);
  if (!known?.copy) return;
  const texts = replacesText ? [...earlier, ...(text === null ? [] : [digestOf(text)])] : [];
  const clock = clockAfter([known.clocks["*"]!, later.clocks["*"]!].sort()[1]!);
  await inherit(context, { ...known.record, earlier: texts }, { "*": clock });
}

/** The indexed copies of the pages that were purged elsewhere, with all their versions. */
export async function entombedPages(context: Context, tombstones: Tombstone[]): Promise<string[]> {
  const times = new Map(tombstones.map(({ digest, time }) => [digest, time]));
  const ids: string[] = [];
  for (const row of (await pageRows(context.db, { vault: OCEAN })).filter(({ path }) => times.has(pathDigest(path)))) {
    const { record, versions } = (await knownPage(context, row.path, row))!;
    const createdAt = context.batch.isRelayed ? await afterPurges(context, record) : record.createdAt;
    // The place that a page has left names that page's copy, which stays.
    const own = versions.filter(({ origin }) => origin === row.id);
    if (createdAt <= times.get(pathDigest(row.path))!) ids.push(...own.map(({ id }) => id));
  }
  return ids;
}
