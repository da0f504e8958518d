import { groupBy } from "../../base/group-by.ts";
import type { Db } from "../../store/db/database.ts";
import type { Clocks } from "../../store/records/clock.ts";
import { clockAt } from "../../store/records/clock.ts";
import type { Fields, Incoming, MergeOutcome, RecordKind } from "../../store/records/kind.ts";
import type { LoggedChange } from "../../store/records/log.ts";
import { clocksOf } from "../../store/records/merge.ts";
import { finishPurge } from "../../store/records/purge.ts";
import { undoRows } from "../../store/records/undo.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import { amend, amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { settleRevived } from "./corrections.ts";
import { findingOfMemory } from "./drift.ts";
import { restoreStranded } from "./duplicates.ts";
import { clearFileMarks } from "./file-marks.ts";
import { versionsToPurge } from "./file-versions.ts";
import type { Draft, Memory, MemoryHead } from "./memory.ts";
import { ANY_STATE } from "./memory.ts";
import { eraseAround, eraseLateCorrections } from "./purge.ts";
import { listHeads, listMemories, versionsOf } from "./sql.ts";
import { memoryTable } from "./table.ts";
import { followContexts } from "./touched.ts";
import type { WriteOptions } from "./write.ts";
import { previewMemories, writeMemories } from "./write.ts";

/** Which copy of a page is current follows its file, and is undone with the page's own change. */
function followsFile({ action, before }: LoggedChange, successor: MemoryHead | undefined): boolean {
  if (action === "supersede") return successor?.kind === "page";
  return action === "add" || action === "withdraw" || (action === "restore" && before?.state !== "forgotten");
}

async function undo(context: Context, changes: LoggedChange[]): Promise<number> {
  const ids = changes.flatMap(({ target, after }) => [target, (after?.supersededBy as string | undefined) ?? target]);
  const heads = new Map(
    (await listHeads(context.db, EVERYTHING, { ids, states: ANY_STATE })).map((head) => [head.id, head]),
  );
  const standing = changes.filter((change) => {
    const { target, action, before } = change;
    const memory = heads.get(target);
    const successor = heads.get(memory?.supersededBy ?? "");
    if (!memory || (memory.kind === "page" && followsFile(change, successor))) return false;
    // One that was corrected or forgotten since it was added stays so.
    if (action === "add" && memory.state !== "active") return false;
    // Its replacement has itself been replaced, so bringing it back would make two current.
    if (action === "supersede" && successor?.state === "superseded") return false;
    heads.set(target, { ...memory, ...before });
    return true;
  });
  return undoRows(context, memoryTable, standing);
}

/** Sorts versions by when each became current. The clocks decide, as a machine's time may be wrong. */
function rankOf({ id, storedAt, time }: MemoryHead, clocks: Clocks): string {
  return `${(clocks.state ?? clocks["*"]!).slice(1)} ${clockAt(storedAt ?? time)} ${id}`;
}

function isSoleCurrent({ kind, state }: MemoryHead): boolean {
  return state === "active" && kind !== "document";
}

async function ranksOf(db: Db, heads: MemoryHead[]): Promise<Map<string, string>> {
  const clocks = await clocksOf(db, memoryTable, heads as unknown as Fields[]);
  return new Map(heads.map((head, at) => [head.id, rankOf(head, clocks[at]!)]));
}

/**
 * A version that is older than the current one here joins its history, and does not replace it. Documents are left as
 * they come: one path may name another file on each machine, and a machine that replaced a version has said so.
 */
async function store(
  context: Context,
  fresh: Incoming<Memory>[],
  dryRun: boolean,
  after?: Promise<unknown>,
): Promise<MergeOutcome[]> {
  const versions = await versionsOf(
    context.db,
    fresh.flatMap(({ record }) => record.origin ?? []),
  );
  const current = new Map(versions.filter(isSoleCurrent).map((head) => [head.origin, head]));
  const ranks = await ranksOf(context.db, [...current.values()]);
  const outdated: Amendment<Memory>[] = [];
  const drafts = fresh.map(({ record, clocks }): Draft => {
    const rival = current.get(record.origin ?? "");
    const keepsSecrets = record.context?.secrets_kept === true;
    if ((record.state ?? "active") !== "active" || !rival || ranks.get(rival.id)! < rankOf(record, clocks))
      return { ...record, clocks, keepsSecrets };
    const patch = { state: "superseded", supersededBy: rival.id } as const;
    outdated.push({ record: { ...record, state: "active", supersededBy: null }, action: "supersede", patch });
    return { ...record, clocks, keepsSecrets, ...patch };
  });
  // Logged, since the store that it came from may never see the rival as current.
  const alongside: WriteOptions["alongside"] = async (tx, written) => {
    const added = new Set(written.flatMap(({ id, outcome }) => (outcome === "added" ? id : [])));
    await amend(
      context,
      tx,
      memoryTable,
      outdated.filter(({ record }) => added.has(record.id!)),
    );
  };
  const conversations = fresh.flatMap(({ record: { conversation: id, conversationTitle: title } }) =>
    id && title ? { id, title } : [],
  );
  const written = await (dryRun
    ? previewMemories(context, drafts)
    : writeMemories(context, drafts, { conversations, alongside, after, spares: ({ kind }) => kind === "document" }));
  const hasCorrections = !dryRun && fresh.some(({ record }) => record.context?.corrects);
  if (hasCorrections && (await eraseLateCorrections(context)) > 0) await finishPurge(context);
  return written.map(({ outcome }) => (outcome === "forgotten" ? "unchanged" : outcome));
}

async function onChange(context: Context, tx: Db, kind: RecordKind, amendments: Amendment[]): Promise<void> {
  if (kind.name !== "memory") return;
  await followContexts(tx, amendments);
  const withdrawn = amendments.filter(({ patch }) => patch.state === "withdrawn");
  if (withdrawn.length > 0)
    await clearFileMarks(tx, [...new Set(withdrawn.flatMap(({ record }) => (record.source as string) ?? []))]);
  if (withdrawn.some(({ action }) => action === "undo")) await restoreStranded(context, tx);
  const brought = amendments.filter(({ action, patch }) => action !== "import" && patch.state === "active");
  await settleRevived(
    context,
    tx,
    brought.map(({ record }) => record.id as string),
  );
  // Each store may have made another version of one message current. The later one stays so.
  const revived = amendments.filter(({ action, patch }) => action === "import" && patch.state === "active");
  const versions = await versionsOf(
    tx,
    revived.flatMap(({ record }) => (record.origin as string) ?? []),
  );
  for (const rivals of groupBy(versions.filter(isSoleCurrent), ({ origin }) => origin).values()) {
    const ranks = await ranksOf(tx, rivals);
    const [latest, ...older] = rivals.sort((a, b) => (ranks.get(a.id)! < ranks.get(b.id)! ? 1 : -1));
    await amendEach(context, tx, memoryTable, older, "supersede", { state: "superseded", supersededBy: latest!.id });
  }
}

export const memoryRecord: RecordKind<Memory> = {
  ...memoryTable,
  async read({ db, caller }, id) {
    const [memory] = await listMemories(db, caller, { ids: [id], states: ANY_STATE });
    return memory && { id, kind: memory.kind, text: memory.text, memory: id };
  },
  undo,
  store,
  onChange,
  drift: findingOfMemory,
  versions: versionsToPurge,
  afterPurge: async (context) => void (await eraseLateCorrections(context)),
  onPurge: async (context, tx, kind, records) =>
    kind.name === "memory" ? eraseAround(context, tx, records as unknown as Memory[]) : undefined,
};
