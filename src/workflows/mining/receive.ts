import { basename, extname } from "node:path";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { settleIndex } from "../../memory/keyword-index/upkeep.ts";
import { lastPositions } from "../../memory/memories/conversations.ts";
import { saveFileMarks } from "../../memory/memories/file-marks.ts";
import type { Conversation, Draft, MemoryHead } from "../../memory/memories/memory.ts";
import { MOST_REDACTIONS_LISTED, mayKeepSecrets } from "../../memory/memories/redactions.ts";
import { listHeads, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { previewMemories, type Written, writeMemories } from "../../memory/memories/write.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { isHost } from "../../outside/hosts/names.ts";
import type { Db } from "../../store/db/database.ts";
import { amendEach } from "../../store/records/write.ts";
import { type Caller, PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { laterWork } from "./added-work.ts";
import { joinKnownChats } from "./known-chats.ts";
import { followingMessages } from "./stored-messages.ts";
import type { Filing, Receipt, Upload, UploadedFile, UploadedRecord } from "./upload.ts";

/** Part of every mined memory's identity, so that a private or project-limited miner never touches another's copy. */
export function ownerOf({ agent, projects }: Caller, { private: isPrivate }: Filing): string {
  return [isPrivate ? agent : "", ...(projects ?? [])].join("\n");
}

function originOf(owner: string, path: string, part?: string): string {
  return derivedId("", owner, path, part);
}

/** A conversation without a key of its own goes by its file's path. */
function conversationOf(owner: string, key: string): string {
  return derivedId("c", owner, key);
}

/** A host's history that the person reads in is filed under that host, as live capture files it. */
function hostOf(record: UploadedRecord): string | undefined {
  const name = record.kind === "conversation" ? record.key?.split(":")[0] : undefined;
  return isHost(name) ? name : undefined;
}

/** One record as drafts, which are `drafts[from..to]`. */
interface Span {
  record: UploadedRecord;
  conversation: string | undefined;
  from: number;
  to: number;
}

function draftsOf(record: UploadedRecord, file: UploadedFile, owner: string, common: Partial<Draft>): Draft[] {
  if (record.kind === "document") {
    const { text, part, title = basename(file.path, extname(file.path)), time = file.modified, tags = [] } = record;
    const origin = originOf(owner, file.path, part);
    return [{ ...common, kind: "document", text, origin, title, time, tags: [...(common.tags ?? []), ...tags] }];
  }
  const conversation = conversationOf(owner, record.key ?? file.path);
  let time = record.messages.find((message) => message.time !== undefined)?.time ?? file.modified;
  const first = record.messages.findIndex(({ step }) => !step);
  return record.messages.map((message, index) => {
    const { key, speaker, text, repeat, step } = message;
    const { branch = record.branch, ...work } = message.work ?? {};
    time = message.time ?? time;
    const identity = key
      ? { origin: derivedId("", owner, key) }
      : { key: `${conversation} ${speaker} ${message.time} ${repeat ?? 0}` };
    if (step) {
      const facts = step.outcome && { step: { outcome: step.outcome, edited: step.edited } };
      return { ...common, ...identity, kind: "step", text, time, conversation, context: { branch, ...facts } };
    }
    return {
      ...common,
      ...identity,
      ...(message.work && { context: { ...common.context, branch, ...(Object.keys(work).length > 0 && { work }) } }),
      kind: "message",
      text,
      speaker,
      time,
      conversation,
      title: index === first ? record.title : undefined,
    };
  });
}

/** Messages that a complete record lacks were edited away. An older export has nothing new, and so hides nothing. */
async function editedAway(
  context: Context,
  tx: Db,
  { record, conversation, from, to }: Span,
  written: Written[],
): Promise<MemoryHead[]> {
  const own = written.slice(from, to);
  if (record.kind !== "conversation" || !record.complete) return [];
  if (record.key !== undefined && !own.some(({ outcome }) => outcome === "added")) return [];
  const current = new Set(own.map(({ id }) => id));
  const newest =
    record.key === undefined ? 0 : record.messages.reduce((latest, { time }) => Math.max(latest, time ?? 0), 0);
  const stored = await listHeads(tx, context.caller, { chat: conversation });
  return stored.filter(
    ({ id, time, context }) => !current.has(id) && !context?.corrects && (newest === 0 || time <= newest),
  );
}

/** An edit can turn a note into a chat, or a chat into a note. What the file was before is then an old version. */
async function formerShapes(context: Context, tx: Db, files: UploadedFile[], owner: string): Promise<MemoryHead[]> {
  const pathsOf = (test: (record: UploadedRecord) => boolean): string[] =>
    files.filter(({ records }) => records.some(test)).map(({ path }) => path);
  const origins = pathsOf((record) => record.kind === "conversation").map((path) => originOf(owner, path));
  const chats = pathsOf((record) => record.kind === "document" && record.part === undefined).map((path) =>
    conversationOf(owner, path),
  );
  const former = await versionsOf(tx, origins);
  for (const chat of (await lastPositions(tx, chats)).keys())
    for (const message of await listHeads(tx, context.caller, { chat })) former.push(message);
  return former.filter(({ state }) => state === "active");
}

/** Outside git a file has no project of its own, so its new version stays where the last one was filed. */
async function keepFiling(db: Db, drafts: Draft[]): Promise<void> {
  const loose = drafts.filter(({ kind, project }) => kind === "document" && !project);
  const earlier = await versionsOf(
    db,
    loose.map(({ origin }) => origin!),
  );
  const filed = new Map(
    earlier.filter(({ state }) => state === "active").map(({ origin, project }) => [origin, project]),
  );
  for (const draft of loose) draft.project = filed.get(draft.origin!) ?? null;
}

/** Stores what a miner read, here or on another machine. A file's mark commits with its last records. */
export async function receive(context: Context, upload: Upload, after?: Promise<unknown>): Promise<Receipt> {
  const { caller } = context;
  const owner = ownerOf(caller, upload);
  const isBackfill = caller.agent === PERSON && caller.access === "owner" && !upload.private;
  const named = upload.global ? null : upload.project;
  const projects = new Map<string | null, string | null>();
  const drafts: Draft[] = [];
  const spans: Span[] = [];
  const conversations: Conversation[] = [];
  for (const file of upload.files) {
    for (const record of file.records) {
      const wanted =
        named === undefined ? (record.project ?? (caller.projects?.length === 1 ? caller.projects[0]! : null)) : named;
      if (!projects.has(wanted)) projects.set(wanted, await projectToWrite(context, wanted));
      const { branch, directory } = record;
      const common = {
        project: projects.get(wanted),
        source: file.path,
        agent: isBackfill ? hostOf(record) : undefined,
        topic: upload.topic,
        tags: upload.tags,
        private: upload.private,
        keepsSecrets: mayKeepSecrets(caller, upload.keep_secrets),
        context: branch || directory ? { directory, branch } : null,
      };
      const from = drafts.length;
      const own = draftsOf(record, file, owner, common);
      for (const draft of await followingMessages(context, own, named === undefined)) drafts.push(draft);
      const conversation = drafts[from]?.conversation ?? undefined;
      if (conversation) conversations.push({ id: conversation, title: record.title ?? null });
      spans.push({ record, conversation, from, to: drafts.length });
    }
  }

  if (named === undefined) await keepFiling(context.db, drafts);
  await joinKnownChats(context.db, drafts, spans, (key) => conversationOf(owner, key), after);

  const addLaterWork = await laterWork(context, drafts);
  let [superseded, pruned] = [0, 0];
  const alongside = async (tx: Db, written: Written[]): Promise<void> => {
    const supersede = (heads: MemoryHead[]): Promise<number> =>
      amendEach(context, tx, memoryTable, heads, "supersede", { state: "superseded" });
    for (const span of spans.filter(({ conversation }) => conversation))
      superseded += await supersede(await editedAway(context, tx, span, written));
    superseded += await supersede(await formerShapes(context, tx, upload.files, owner));
    await addLaterWork(tx, written);
    const kept = written.filter(({ outcome }) => outcome === "unchanged").map(({ id }) => id);
    if (named !== undefined && kept.length > 0) {
      const patch = { project: projects.get(named)! };
      const heads = await listHeads(tx, caller, { ids: kept });
      await amendEach(context, tx, memoryTable, heads, "update", patch);
    }
    for (const source of upload.removed ?? []) {
      const heads = await listHeads(tx, caller, { source, kinds: ["document"] });
      pruned += await amendEach(context, tx, memoryTable, heads, "withdraw", { state: "withdrawn" });
    }
    await saveFileMarks(tx, owner, upload.files);
  };
  const written = upload.dry_run
    ? await previewMemories(context, drafts)
    : await writeMemories(context, drafts, { conversations, after, alongside });
  if (upload.last && !upload.dry_run) await settleIndex(context);

  const warnings = written.flatMap(({ id, correction }, at) =>
    correction
      ? say`${drafts[at]!.source} changed after ${correction} corrected it, so ${id} is current too. Supersede or forget the wrong one.`
      : [],
  );
  const redactions = written
    .flatMap(({ id, redactions = [] }, at) => redactions.map((one) => ({ ...one, id, path: drafts[at]!.source! })))
    .slice(0, MOST_REDACTIONS_LISTED);
  const count = (...outcomes: Written["outcome"][]): number =>
    written.filter(({ outcome }, at) => outcomes.includes(outcome) && drafts[at]!.kind !== "step").length;
  const steps = written.filter(({ outcome }) => outcome === "added").length - count("added");
  return {
    ...(steps > 0 && { steps }),
    added: count("added"),
    unchanged: count("unchanged"),
    superseded: written.reduce((sum, one) => sum + one.superseded, superseded),
    forgotten: count("forgotten", "purged"),
    pruned: upload.dry_run ? (upload.removed?.length ?? 0) : pruned,
    secrets: written.reduce((sum, one) => sum + one.secrets, 0),
    ...(redactions.length > 0 && { redactions }),
    ...(warnings.length > 0 && { warnings }),
    batch: context.batch.id,
  };
}
