import { gathering } from "../../base/gather.ts";
import type { Redaction } from "../../base/text/redaction.ts";
import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";
import { purgedAmong } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import { addRecords, amend } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineService } from "../../store/runtime/context.ts";
import type { Analysis } from "../keyword-index/analyse.ts";
import { indexerOf } from "../keyword-index/indexer.ts";
import { mergeSmallSegments } from "../keyword-index/upkeep.ts";
import { addSegment } from "../keyword-index/write.ts";
import { lastPositions, saveConversations } from "./conversations.ts";
import { dropPurgedDeeds } from "./deeds.ts";
import type { Clean } from "./draft.ts";
import { clean, cleanLabel, dropPurgedTitles } from "./draft.ts";
import { withheldAmong } from "./file-versions.ts";
import { ANY_STATE, type Conversation, type Draft, type Memory, type MemoryHead } from "./memory.ts";
import { insertPassages, LONGEST_UNCOPIED } from "./passages.ts";
import { listHeads, originsWithVersions, versionsOf } from "./sql.ts";
import { hasFailed } from "./steps.ts";
import { correctedBy, memoryTable } from "./table.ts";

export interface Written {
  id: string;
  /** `added` includes an earlier version that became current again. */
  outcome: "added" | "unchanged" | "forgotten" | "purged";
  /** As this write inserted it, if it did. */
  stored?: MemoryHead;
  /** How many secrets were redacted from it. */
  secrets: number;
  redactions?: Redaction[];
  superseded: number;
  /** A correction of the version before it, which is current too. */
  correction?: string;
  /** It counts as purged only because an earlier version of its file was. */
  isWithheld?: boolean;
}

export interface WriteOptions {
  conversations?: Conversation[];
  /** Commit only after this, so that batches analysed side by side are stored in order. */
  after?: Promise<unknown>;
  /** The versions that another machine's file holds. These drafts neither replace them nor count as older than them. */
  spares?: (version: MemoryHead) => boolean;
  /** More to commit in the same transaction. It gets one entry for each draft. */
  alongside?: (tx: Db, written: Written[]) => Promise<void>;
}

interface Plan {
  fresh: Clean[];
  stored: Map<string, MemoryHead>;
  purged: Set<string>;
  withheld: Set<string>;
}

async function plan(db: Db, memories: Clean[]): Promise<Plan> {
  const heads = await listHeads(db, EVERYTHING, { ids: memories.map(({ id }) => id), states: ANY_STATE });
  const stored = new Map(heads.map((head) => [head.id, head]));
  const unknown = [...new Map(memories.map((memory) => [memory.id, memory])).values()].filter(
    ({ id }) => !stored.has(id),
  );
  const purged = new Set([...(await purgedAmong(db, memoryTable, unknown))].map(({ id }) => id));
  const withheld = new Set(
    await withheldAmong(
      db,
      unknown.filter(({ id }) => !purged.has(id)),
    ),
  );
  for (const id of withheld) purged.add(id);
  return { fresh: unknown.filter(({ id }) => !purged.has(id)), stored, purged, withheld };
}

function analyse(context: Context, memories: Clean[]): Promise<Analysis> {
  const size = memories.reduce((sum, memory) => sum + memory.text.length, 0);
  // Whatever is given is copied to another thread.
  const needed = memories.map(
    ({ kind, source, text, title, tags, speaker, conversation, project, time, passages, context }) => ({
      passages,
      kind,
      source,
      text,
      title,
      tags,
      speaker,
      conversation,
      project,
      time,
      hasFailed: hasFailed({ context }),
    }),
  );
  return indexerOf(context).run("analyse", needed, size);
}

async function insert(
  context: Context,
  tx: Db,
  fresh: Clean[],
  { memories: analysed, segment }: Analysis,
): Promise<MemoryHead[]> {
  // Sent together, since every trip to a database server is made under the lock.
  const [positions, firstNum, base] = await Promise.all([
    lastPositions(tx, [...new Set(fresh.flatMap((memory) => memory.conversation ?? []))]),
    allocate(tx, "memories", fresh.length),
    allocate(tx, "passages", segment.span),
  ]);
  const ids = fresh.flatMap(({ conversation, context }) => (conversation ? correctedBy(context) : []));
  const corrected = ids.length > 0 ? await listHeads(tx, EVERYTHING, { ids, states: ANY_STATE }) : [];
  const memories = fresh.map((memory, index) => {
    const { passages, topic, category } = analysed[index]!;
    const conversation = memory.kind === "step" ? null : memory.conversation;
    // A step has no position, so that what walks a conversation meets only what was said.
    const old = corrected.find(
      (head) => head.conversation === conversation && correctedBy(memory.context).includes(head.id),
    );
    const position = old?.position ?? (conversation ? (positions.get(conversation) ?? -1) + 1 : null);
    if (conversation && !old) positions.set(conversation, position!);
    return {
      ...memory,
      num: firstNum + index,
      position,
      topic: memory.topic || topic,
      category: memory.category ?? category,
      passages,
    };
  });
  await addRecords(
    context,
    tx,
    memoryTable,
    memories,
    fresh.map(({ clocks }) => clocks),
    fresh.map(({ batch }) => batch),
  );
  await insertPassages(tx, base, memories);
  if (segment.span > 0) await addSegment(tx, base, segment);
  return memories;
}

/** What makes each draft the current version of its origin, unless someone forgot or corrected it. */
async function outcomesOf(
  db: Db,
  memories: Clean[],
  { fresh, stored, purged, withheld }: Plan,
  spares: WriteOptions["spares"],
  areAllInserted = false,
): Promise<{ written: Written[]; amendments: Amendment<Memory>[] }> {
  const versions = new Map<string, MemoryHead[]>();
  const origins = memories.flatMap((memory) => memory.origin ?? []);
  // A first import would otherwise read back all that it wrote.
  const versioned = areAllInserted && origins.length > 1 ? await originsWithVersions(db, origins) : origins;
  for (const head of await versionsOf(db, versioned)) {
    versions.set(head.origin!, [...(versions.get(head.origin!) ?? []), head]);
  }
  const latest = new Map(memories.filter(({ state }) => state === "active").map(({ origin, id }) => [origin, id]));
  const uncounted = new Set(fresh.map(({ id }) => id));
  const amendments: Amendment<Memory>[] = [];
  const written = memories.map(({ id, origin, state, secrets, redactions }): Written => {
    const known = stored.get(id);
    const all = versions.get(origin ?? "") ?? [];
    const siblings = all.filter((head) => head.id === id || !spares?.(head));
    const isCurrent = state === "active" && (origin === null || latest.get(origin) === id);
    const wasEditedAway =
      known?.state === "superseded" && (!known.supersededBy || siblings.some((head) => head.id === known.supersededBy));
    const returns = isCurrent && known && (known.state === "withdrawn" || wasEditedAway);
    if (returns) amendments.push({ record: known, action: "restore", patch: { state: "active", supersededBy: null } });
    const isAdded = uncounted.delete(id) || returns;
    // A file that now holds what another machine stored has moved on from its own last version too.
    const hasMoved = spares && known && known.kind === "document" && known.state !== "forgotten";
    const others = (isAdded || hasMoved) && isCurrent ? siblings.filter((head) => head.id !== id) : [];
    const replaced = others.filter((head) => head.state === "active");
    for (const memory of replaced)
      amendments.push({ record: memory, action: "supersede", patch: { state: "superseded", supersededBy: id } });
    const heir =
      replaced.some(({ pinned }) => pinned) && siblings.find((head) => head.id === id && head.kind !== "page");
    if (heir) amendments.push({ record: heir, action: "update", patch: { pinned: true } });
    const outcome = isAdded
      ? "added"
      : purged.has(id)
        ? "purged"
        : known?.state === "forgotten"
          ? "forgotten"
          : "unchanged";
    const last = others.at(-1)?.supersededBy;
    const correction = isAdded && last && !all.some((head) => head.id === last) ? last : undefined;
    return {
      id,
      outcome,
      secrets: 0,
      ...(isAdded && { secrets, redactions }),
      superseded: replaced.length,
      correction,
      isWithheld: withheld.has(id),
    };
  });
  return { written, amendments };
}

interface Request extends WriteOptions {
  context: Context;
  memories: Clean[];
  conversations: Conversation[];
}

function conversationsOf(requests: Request[], memories: Pick<Memory, "conversation">[]): Conversation[] {
  const used = new Set(memories.map((memory) => memory.conversation));
  return requests.flatMap(({ conversations }) => conversations.filter(({ id }) => used.has(id)));
}

/** Stores the requests in one transaction, with one piece of the index. Returns what became of each one's drafts. */
async function store(requests: Request[]): Promise<Written[][]> {
  const { context, after } = requests[0]!;
  const memories = requests.flatMap((request) => request.memories);
  for (;;) {
    const { fresh } = await plan(context.db, memories);
    const analysis = await analyse(context, fresh);
    await after;
    const written = await context.db.write(async (tx) => {
      const now = await plan(tx, memories);
      // Another writer stored some of these meanwhile, and the segment must hold exactly what is inserted.
      if (now.fresh.length !== fresh.length || now.fresh.some((memory, index) => memory !== fresh[index]))
        return undefined;
      await saveConversations(tx, conversationsOf(requests, [...fresh, ...now.stored.values()]));
      const inserted = fresh.length > 0 ? await insert(context, tx, fresh, analysis) : [];
      const byId = new Map(inserted.map((memory) => [memory.id, memory]));
      const all: Written[][] = [];
      for (const request of requests) {
        const { written: outcomes, amendments } = await outcomesOf(
          tx,
          request.memories,
          now,
          request.spares,
          fresh.length === memories.length,
        );
        for (const outcome of outcomes) outcome.stored = byId.get(outcome.id);
        await amend(request.context, tx, memoryTable, amendments);
        await request.alongside?.(tx, outcomes);
        all.push(outcomes);
      }
      return all;
    });
    if (!written) continue;
    if (fresh.length > 0) await mergeSmallSegments(context);
    return written;
  }
}

const notesOf = defineService(() =>
  gathering<Request, Written[]>(async (requests) => {
    const storing = store(requests);
    const together = await (requests.length > 1 ? storing.catch(() => undefined) : storing);
    // One that fails must not fail the others, so each is then tried alone.
    return Promise.allSettled(together ?? requests.map(async (request) => (await store([request]))[0]!));
  }),
);

/**
 * The one way in for memories. Text and keyword index commit together, and all analysis happens before the lock.
 * Keep a call to a few thousand drafts or a million characters.
 */
export async function writeMemories(context: Context, drafts: Draft[], options: WriteOptions = {}): Promise<Written[]> {
  const memories: Clean[] = [];
  for (const draft of drafts) memories.push(await clean(context, draft));
  const conversations = [...new Set(memories.flatMap((memory) => memory.conversation ?? []))].map(
    (id): Conversation => ({ id, title: null }),
  );
  for (const { id, title } of options.conversations ?? []) conversations.push({ id, title: await cleanLabel(title) });
  await dropPurgedTitles(context.db, [...conversations, ...memories.filter(({ conversation }) => conversation)]);
  await dropPurgedDeeds(context.db, memories);
  const request = { ...options, context, memories, conversations };
  const [only] = memories.length === 1 && !options.after && !options.alongside ? memories : [];
  // Short notes that depend on nothing are stored with those that other agents send at the same time.
  if (!only || only.origin || correctedBy(only.context).length > 0 || only.text.length > LONGEST_UNCOPIED)
    return (await store([request]))[0]!;
  return notesOf(context)(request);
}

/** What `writeMemories` would do, without doing it. */
export async function previewMemories(
  context: Context,
  drafts: Draft[],
  spares?: WriteOptions["spares"],
): Promise<Written[]> {
  const memories: Clean[] = [];
  for (const draft of drafts) memories.push(await clean(context, draft));
  return (await outcomesOf(context.db, memories, await plan(context.db, memories), spares)).written;
}
