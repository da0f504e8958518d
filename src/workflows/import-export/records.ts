import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { groupBy } from "../../base/group-by.ts";
import { parseInput } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { projectsHere, projectToRead } from "../../memory/projects/names.ts";
import { listProjects, moveRecords } from "../../memory/projects/record.ts";
import { exportedPage, parseExported } from "../../store/records/export.ts";
import { instantSchema } from "../../store/records/field.ts";
import type { Fields, Incoming, MergeOutcome, RecordKind, Scope } from "../../store/records/kind.ts";
import { catalogueOf } from "../../store/records/kind.ts";
import { mergeRecords } from "../../store/records/merge.ts";
import { applyTombstones } from "../../store/records/purge.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { tombstonesAfter } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { ExportPage, ExportRecord, Merged } from "./format.ts";
import { refusePurges, sumMerged } from "./format.ts";
import { predecessorsOf } from "./predecessors.ts";

const TOMBSTONE = "tombstone";
const TOMBSTONES_A_PAGE = 10_000;
const ExportedTombstone = z.object({ digest: z.string().regex(/^\w+$/), time: instantSchema() });
const COUNTED = {
  added: "added",
  updated: "updated",
  unchanged: "unchanged",
  purged: "skipped",
  different: "skipped",
} as const;

export interface ExportWish {
  project?: string;
  agent?: string;
  share?: boolean;
  conversations?: boolean;
  cursor?: string;
}

/** In an export's order. Tombstones come last: one made for a text must not keep out a copy that was never purged. */
export function typesOf(kinds: RecordKind[]): string[] {
  return [...kinds.map(({ type }) => type), TOMBSTONE];
}

function unknownType(type: string): HaimaError {
  return new HaimaError("INVALID_INPUT", say`"${type.slice(0, 100)}" is not a type of record.`, "Upgrade haima.");
}

/** Its fields, or an error that names the one at fault. */
export function parseRecord(kinds: RecordKind[], record: ExportRecord): Incoming | Tombstone {
  if (record.type === TOMBSTONE)
    return parseInput(ExportedTombstone, record, "INVALID_INPUT", say("Correct or remove the record."));
  const kind = kinds.find(({ type }) => type === record.type);
  if (!kind) throw unknownType(record.type);
  return parseExported(kind, record);
}

/** Importing one erases for good, so only an owner is given them. */
async function tombstonePage(
  { db, caller }: Context,
  scope: Scope,
  after: string,
): Promise<{ records: Fields[]; last?: string }> {
  const found = caller.access === "owner" ? await tombstonesAfter(db, after, TOMBSTONES_A_PAGE, scope) : [];
  return { records: found.map(({ digest, time }) => ({ digest, time: isoTime(time) })), last: found.at(-1)?.digest };
}

/** A shared export holds no replaced text. It names the ids, for a teammate who has an earlier export. */
async function namingReplaced({ db }: Context, lines: ExportRecord[]): Promise<ExportRecord[]> {
  const earlier = await predecessorsOf(
    db,
    memoryTable,
    lines.map(({ id }) => id as string),
  );
  return lines.map((line) =>
    earlier.has(line.id as string) ? { ...line, replaces: earlier.get(line.id as string) } : line,
  );
}

async function supersedeReplaced(context: Context, lines: ExportRecord[]): Promise<void> {
  for (const { type, id, replaces } of lines) {
    if (type !== memoryTable.type || !Array.isArray(replaces)) continue;
    await context.db.write(async (tx) => {
      const heads = await listHeads(tx, EVERYTHING, { ids: [id, ...replaces].map(String) });
      const replaced = heads.filter((head) => head.id !== id);
      if (replaced.length < heads.length)
        await amendEach(context, tx, memoryTable, replaced, "supersede", {
          state: "superseded",
          supersededBy: id as string,
        });
    });
  }
}

/** The next records that the caller may see. A cursor is a type and a place within it. */
export async function exportPage(
  context: Context,
  { project, agent, share, conversations = false, cursor = "project:" }: ExportWish,
): Promise<ExportPage> {
  const { kinds } = await catalogueOf(context);
  const types = typesOf(kinds);
  const scope = {
    viewer: context.caller,
    agent,
    project: await projectToRead(context, project),
    ...(share && { share: { conversations } }),
  };
  const [first = "", ...place] = cursor.split(":");
  if (!types.includes(first)) throw unknownType(first);
  for (let [at, after] = [types.indexOf(first), place.join(":")]; at < types.length; [at, after] = [at + 1, ""]) {
    const [type, following] = [types[at]!, types[at + 1]];
    const { records, last } = await (kinds[at]
      ? exportedPage(context, kinds[at]!, scope, after)
      : tombstonePage(context, scope, after));
    if (records.length === 0 && last === undefined) continue;
    const next = last !== undefined ? `${type}:${last}` : following ? `${following}:` : null;
    const lines = records.map((fields) => ({ type, ...fields }));
    return { records: share && type === memoryTable.type ? await namingReplaced(context, lines) : lines, next };
  }
  return { records: [], next: null };
}

/** The one way in for every import. Each record goes to its project as that is called here, after any merge. */
export async function importKind(
  context: Context,
  kind: RecordKind,
  incoming: Incoming[],
  dryRun: boolean,
  after?: Promise<unknown>,
): Promise<MergeOutcome[]> {
  for (const { name } of kind.columns.filter(({ isProject }) => isProject)) {
    const here = await projectsHere(
      context,
      incoming.map(({ record }) => record[name] as string),
    );
    for (const { record } of incoming) record[name] = here(record[name] as string);
  }
  return incoming.length > 0 ? mergeRecords(context, kind, incoming, dryRun, after) : [];
}

/** What only this store holds of a project that was merged elsewhere follows it too. */
export async function followProjectMerges(context: Context): Promise<void> {
  for (const { name, mergedInto } of await listProjects(context.db))
    if (mergedInto) await moveRecords(context, name, (await projectsHere(context, [name]))(name)!);
}

/** All are checked before any is stored. */
export async function importLines(
  context: Context,
  records: ExportRecord[],
  dryRun: boolean,
  mayPurge: boolean,
): Promise<Merged> {
  const { kinds } = await catalogueOf(context);
  const parsed = groupBy(
    records.map((record) => [record.type, parseRecord(kinds, record)] as const),
    ([type]) => type,
  );
  const ofType = <Parsed>(type: string): Parsed[] => (parsed.get(type) ?? []).map(([, one]) => one as Parsed);
  if (!dryRun && !mayPurge) refusePurges((await applyTombstones(context, ofType(TOMBSTONE), true)).purged);
  const counts = sumMerged();
  for (const kind of kinds)
    for (const outcome of await importKind(context, kind, ofType(kind.type), dryRun)) counts[COUNTED[outcome]] += 1;
  if (!dryRun) await supersedeReplaced(context, records);
  if (parsed.has("project") && !dryRun) await followProjectMerges(context);
  return sumMerged(counts, await applyTombstones(context, ofType(TOMBSTONE), dryRun));
}
