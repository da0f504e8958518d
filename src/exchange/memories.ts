import * as z from "zod";
import type { Db } from "../db/database.ts";
import { conversationTitles } from "../memories/conversations.ts";
import { ANY_STATE, type Draft, KINDS, type Memory, STATES } from "../memories/memory.ts";
import { type Amendment, amend } from "../memories/record.ts";
import { listHeads, listMemories, versionsOf } from "../memories/sql.ts";
import { previewMemories, writeMemories } from "../memories/write.ts";
import type { Context } from "../runtime/context.ts";
import { isoTime } from "../runtime/when.ts";
import { CATEGORIES } from "../text/classify.ts";
import { type Merged, sumMerged } from "./format.ts";
import { memoriesAfter } from "./portable.ts";
import { projectsHere } from "./projects.ts";
import { BYTES_A_PAGE, defineSection, Instant, Key, RECORDS_A_PAGE } from "./section.ts";

const MemoryRecord = z.object({
  id: Key,
  kind: z.enum(KINDS).exclude(["page"]),
  state: z.enum(STATES).default("active"),
  superseded_by: Key.nullish(),
  agent: Key,
  project: Key.nullish(),
  topic: Key.optional(),
  category: z.enum(CATEGORIES).optional(),
  time: Instant,
  stored_at: Instant.optional(),
  importance: z.number().min(0).max(1).optional(),
  pinned: z.boolean().optional(),
  private: z.boolean().optional(),
  tags: z.array(z.string()).optional(),
  title: z.string().nullish(),
  source: Key.nullish(),
  origin: Key.nullish(),
  speaker: z.string().nullish(),
  conversation: Key.nullish(),
  conversation_title: z.string().nullish(),
  context: z.record(z.string(), z.unknown()).nullish(),
  text: z.string(),
});
export type MemoryRecord = z.input<typeof MemoryRecord>;
type Incoming = z.output<typeof MemoryRecord>;

function toRecord(memory: Memory, titles: Map<string, string | null>): MemoryRecord {
  const { id, state, agent, project, topic, category, importance, title, source, origin, speaker } = memory;
  return {
    id,
    kind: memory.kind as MemoryRecord["kind"],
    state,
    superseded_by: memory.supersededBy,
    agent,
    project,
    topic,
    category,
    time: isoTime(memory.time),
    stored_at: isoTime(memory.storedAt),
    importance,
    pinned: memory.pinned || undefined,
    private: memory.private || undefined,
    tags: memory.tags.length > 0 ? memory.tags : undefined,
    title,
    source,
    origin,
    speaker,
    conversation: memory.conversation,
    conversation_title: titles.get(memory.conversation ?? ""),
    context: memory.context,
    text: memory.text,
  };
}

/** A version that is older than the current one here joins its history, and does not replace it. */
async function draftsOf(context: Context, records: Incoming[]): Promise<Draft[]> {
  const here = await projectsHere(
    context,
    records.map((record) => record.project),
  );
  const versions = await versionsOf(
    context.db,
    records.flatMap((record) => record.origin ?? []),
  );
  const current = new Map(versions.filter(({ state }) => state === "active").map((head) => [head.origin, head]));
  return records.map(({ superseded_by, stored_at, conversation_title: _, ...fields }) => {
    const draft = { ...fields, project: here(fields.project), supersededBy: superseded_by, storedAt: stored_at };
    const rival = current.get(fields.origin ?? "");
    const isOutdated = draft.state === "active" && rival && rival.storedAt > (stored_at ?? fields.time);
    return isOutdated ? { ...draft, state: "superseded", supersededBy: rival.id } : draft;
  });
}

const ACTIONS = { superseded: "supersede", forgotten: "forget", withdrawn: "withdraw" } as const;

/** A memory that either store has retired ends up retired. Its other fields stay as they are here. */
async function retirements(db: Db, records: Incoming[]): Promise<Amendment[]> {
  const ids = records.flatMap(({ id, superseded_by }) => [id, superseded_by ?? id]);
  const heads = new Map((await listHeads(db, null, { ids, states: ANY_STATE })).map((head) => [head.id, head]));
  return records.flatMap(({ id, state, superseded_by }): Amendment[] => {
    const memory = heads.get(id);
    if (!memory || state === "active" || memory.state === state) return [];
    if (state !== "forgotten" && memory.state !== "active") return [];
    // The stores disagree on which of two versions is current, and following both would leave neither.
    if (state === "superseded" && heads.get(superseded_by ?? "")?.supersededBy === id) return [];
    return [{ memory, action: ACTIONS[state], patch: { state, supersededBy: superseded_by ?? memory.supersededBy } }];
  });
}

async function add(context: Context, records: Incoming[], dryRun: boolean): Promise<Partial<Merged>> {
  if (records.length === 0) return {};
  const drafts = await draftsOf(context, records);
  const conversations = records.flatMap(({ conversation: id, conversation_title: title }) =>
    id && title ? [{ id, title }] : [],
  );
  const distinct = [...new Map(conversations.map((one) => [one.id, one])).values()];
  const written = await (dryRun
    ? previewMemories(context, drafts)
    : writeMemories(context, drafts, { conversations: distinct }));
  const count = (wanted: string): number => written.filter(({ outcome }) => outcome === wanted).length;
  return { added: count("added"), skipped: count("purged"), unchanged: count("unchanged") + count("forgotten") };
}

export const memories = defineSection({
  type: "memory",
  schema: MemoryRecord,
  async page({ db }, scope, after) {
    const found = await memoriesAfter(db, scope, Number(after) || 0, RECORDS_A_PAGE, BYTES_A_PAGE);
    const titles = await conversationTitles(db, [...new Set(found.flatMap((memory) => memory.conversation ?? []))]);
    return { records: found.map((memory) => toRecord(memory, titles)), last: found.at(-1)?.num.toString() };
  },
  async merge(context, records, { dryRun }) {
    const found = await listMemories(context.db, null, { ids: records.map(({ id }) => id), states: ANY_STATE });
    const stored = new Map(found.map((memory) => [memory.id, memory]));
    const fresh: Incoming[] = [];
    const known: Incoming[] = [];
    // An editor may change a Markdown file's line endings.
    const alike = (a: string, b: string): boolean => a === b || a.replaceAll("\r", "") === b.replaceAll("\r", "");
    for (const record of records) {
      const memory = stored.get(record.id);
      if (memory && !alike(memory.text, record.text)) continue;
      // What was only undone or pruned here comes back, as it does when its file is mined again.
      (!memory || (memory.state === "withdrawn" && record.state === "active") ? fresh : known).push(record);
    }
    const updated = dryRun
      ? (await retirements(context.db, known)).length
      : await context.db.write(async (tx) => amend(context, tx, await retirements(tx, known)));
    const skipped = records.length - fresh.length - known.length;
    return sumMerged({ updated, unchanged: known.length - updated, skipped }, await add(context, fresh, dryRun));
  },
});
