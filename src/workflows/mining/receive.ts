import { groupBy } from "../../base/group-by.ts";
import { say } from "../../base/locale/say.ts";
import { learn } from "../../knowledge/lessons/learn.ts";
import { settleIndex } from "../../memory/keyword-index/upkeep.ts";
import { fileMarks, saveFileMarks } from "../../memory/memories/file-marks.ts";
import type { Conversation, Draft, MemoryHead } from "../../memory/memories/memory.ts";
import type { Privacy } from "../../memory/memories/path-rules.ts";
import { MOST_REDACTIONS_LISTED, mayKeepSecrets } from "../../memory/memories/redactions.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { labelWithTitles } from "../../memory/memories/titles.ts";
import { previewMemories, type Written, writeMemories } from "../../memory/memories/write.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import type { Db } from "../../store/db/database.ts";
import { resuming } from "../../store/records/resume.ts";
import { amendEach } from "../../store/records/write.ts";
import { PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { addLaterWork } from "./added-work.ts";
import { draftsOf, hostOf, keepFiling, type Span } from "./drafts.ts";
import { hold, othersVersions, release } from "./holders.ts";
import { conversationOf, markOwnerOf, type Owners, ownersOf } from "./identity.ts";
import { joinKnownChats } from "./known-chats.ts";
import { machineIn } from "./machine.ts";
import { followMoves } from "./moved-files.ts";
import { editedAway, formerShapes } from "./old-versions.ts";
import { declare, privacyIn, shareCopies, takeCopiesOf } from "./privacy.ts";
import { rewoundBy, withoutRepeated } from "./rewound.ts";
import { followingMessages } from "./stored-messages.ts";
import type { Filing, Mark, Receipt, Upload } from "./upload.ts";

/** Stores files that have the same privacy, as the agent that they belong to. A file's mark commits with its last records. */
async function store(
  context: Context,
  upload: Upload,
  owners: Owners,
  machine: string,
  after?: Promise<unknown>,
): Promise<Receipt> {
  const { caller, db } = context;
  const isBackfill = caller.agent === PERSON && caller.access === "owner" && !upload.private;
  const named = upload.global ? null : upload.project;
  const projects = new Map<string | null, string | null>();
  const drafts: Draft[] = [];
  const spans: Span[] = [];
  const conversations: Conversation[] = [];
  for (const file of upload.files) {
    for (const uploaded of file.records) {
      const owner = owners.of(uploaded, file.path);
      const record = await withoutRepeated(db, uploaded, owner, upload.files);
      const wanted =
        named === undefined ? (record.project ?? (caller.projects?.length === 1 ? caller.projects[0]! : null)) : named;
      if (!projects.has(wanted)) projects.set(wanted, await projectToWrite(context, wanted));
      const { branch, directory } = record;
      const common = {
        project: projects.get(wanted),
        source: file.path,
        isAskedFor: file.named,
        agent: isBackfill ? hostOf(record) : undefined,
        topic: upload.topic,
        tags: upload.tags,
        private: upload.private,
        keepsSecrets: mayKeepSecrets(caller, upload.keep_secrets),
        context: branch || directory ? { directory, branch } : null,
      };
      const from = drafts.length;
      const messages = record.kind === "conversation" ? record.messages : [];
      const own = draftsOf(record, file, owner, common);
      for (const draft of await followingMessages(context, own, messages, named === undefined)) drafts.push(draft);
      const conversation = drafts[from]?.conversation ?? undefined;
      if (conversation) conversations.push({ id: conversation, title: record.title ?? null });
      spans.push({ record, owner, conversation, from, to: drafts.length });
    }
  }

  if (named === undefined) await keepFiling(context, drafts);
  await joinKnownChats(
    context.db,
    drafts,
    spans,
    (key) => owners.all.map((owner) => conversationOf(owner, key)),
    after,
  );

  // A conversation with a key of its own is the same on every machine. All else goes by its file's path.
  const byPath = spans.filter(({ record }) => record.kind === "document" || record.key === undefined);
  const origins = drafts.flatMap(({ kind, origin }) => (kind === "document" ? origin! : []));
  const others = new Set([
    ...(await othersVersions(db, machine, "origin", origins)),
    ...(await othersVersions(
      db,
      machine,
      "conversation",
      byPath.flatMap(({ conversation }) => conversation ?? []),
    )),
  ]);
  const spares = ({ id }: MemoryHead): boolean => others.has(id);

  let [superseded, pruned] = [0, 0];
  const alongside = async (tx: Db, written: Written[]): Promise<void> => {
    const supersede = (heads: MemoryHead[]): Promise<number> =>
      amendEach(context, tx, memoryTable, heads, "supersede", { state: "superseded" });
    for (const span of spans.filter(({ conversation }) => conversation))
      superseded += await supersede((await editedAway(context, tx, span, written)).filter((head) => !spares(head)));
    for (const { record, owner } of spans) superseded += await supersede(await rewoundBy(tx, record, owner));
    superseded += await supersede(await formerShapes(context, tx, upload.files, owners.all, machine));
    const held = byPath
      .flatMap(({ from, to }) => written.slice(from, to))
      .filter(({ outcome }) => outcome !== "purged");
    await hold(
      tx,
      machine,
      held.map(({ id }) => id),
    );
    await addLaterWork(context, tx, drafts, written);
    const kept = written.filter(({ outcome }) => outcome === "unchanged").map(({ id }) => id);
    if (named !== undefined && kept.length > 0) {
      const patch = { project: projects.get(named)! };
      const heads = await listHeads(tx, caller, { ids: kept });
      await amendEach(context, tx, memoryTable, heads, "update", patch);
    }
    pruned = await release(context, tx, machine, upload.removed ?? []);
    // Without a mark, a file that was withheld is read when the user names it.
    const withheld = withheldFiles(drafts, written);
    await saveFileMarks(
      tx,
      markOwnerOf(caller, upload, machine),
      upload.files.filter(({ path }) => !withheld.has(path)),
    );
  };
  const written = upload.dry_run
    ? await previewMemories(context, drafts, spares)
    : await writeMemories(context, drafts, { conversations, after, alongside, spares });
  const titled = spans.flatMap(({ record, conversation }) => (record.title && hostOf(record) && conversation) || []);
  if (!upload.dry_run) await labelWithTitles(context, titled);

  const warnings = written.flatMap(({ id, correction }, at) =>
    correction
      ? say`${drafts[at]!.source} changed after ${correction} corrected it, so ${id} is current too. Supersede or forget the wrong one.`
      : [],
  );
  for (const path of withheldFiles(drafts, written))
    warnings.push(say`${path} was purged, so its new version stays out. To read it again, name it: haima mine ${path}`);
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

/** The request as the agent that a private file belongs to would make it. It stays in the asker's batch. */
function actingFor(context: Context, privacy: Privacy | undefined): Context {
  return privacy && !privacy.shared ? { ...context, caller: { ...context.caller, agent: privacy.agent } } : context;
}

function sumOf({ redactions = [], warnings = [], ...sum }: Receipt, next: Receipt): Receipt {
  for (const name of ["added", "unchanged", "superseded", "forgotten", "pruned", "secrets"] as const)
    sum[name] += next[name];
  if (next.steps) sum.steps = (sum.steps ?? 0) + next.steps;
  const listed = [...redactions, ...(next.redactions ?? [])].slice(0, MOST_REDACTIONS_LISTED);
  const warned = [...warnings, ...(next.warnings ?? [])];
  return { ...sum, ...(listed.length > 0 && { redactions: listed }), ...(warned.length > 0 && { warnings: warned }) };
}

function withheldFiles(drafts: Draft[], written: Written[]): Set<string> {
  return new Set(written.flatMap(({ isWithheld }, at) => (isWithheld ? drafts[at]!.source! : [])));
}

/** Each file keeps the privacy that its path was given. */
async function storeByPrivacy(context: Context, upload: Upload, after?: Promise<unknown>): Promise<Receipt> {
  const { roots = [], removed = [], dry_run, last } = upload;
  const machine = machineIn(context, upload.machine);
  if ((upload.private || upload.shared) && !dry_run) await declare(context, roots, !upload.private, machine);
  const warnings = upload.private || dry_run ? [] : await followMoves(context, upload.files, machine);
  const privacy = await privacyIn(context, upload, machine, [...upload.files.map(({ path }) => path), ...removed]);
  const keyOf = (path: string): string | undefined => JSON.stringify(privacy.get(path));
  const [filesOf, removedOf] = [groupBy(upload.files, ({ path }) => keyOf(path)), groupBy(removed, keyOf)];
  const withheld = filesOf.get("null")?.length ?? 0;
  let receipt: Receipt = {
    added: 0,
    unchanged: 0,
    superseded: 0,
    forgotten: 0,
    pruned: 0,
    secrets: 0,
    ...(warnings.length > 0 && { warnings }),
    batch: context.batch.id,
  };
  for (const key of new Set([...filesOf.keys(), ...removedOf.keys()])) {
    const [files, gone] = [filesOf.get(key) ?? [], removedOf.get(key)];
    const word = privacy.get(files[0]?.path ?? gone![0]!);
    if (word === null) continue;
    const isPrivate = word?.shared === false;
    if (isPrivate && !dry_run)
      await takeCopiesOf(
        context,
        word.agent,
        machine,
        files.map(({ path }) => path),
      );
    const part = { ...upload, files, removed: gone, private: isPrivate };
    const acting = actingFor(context, word);
    receipt = sumOf(receipt, await store(acting, part, await ownersOf(acting, word, files), machine, after));
  }
  await after;
  if (last && !dry_run) {
    if (upload.shared) await shareCopies(context, roots, machine);
    await settleIndex(context);
    await learn(context);
  }
  return { ...receipt, ...(withheld > 0 && { withheld }) };
}

/** Stores what a miner read, here or on another machine. */
export function receive(context: Context, upload: Upload, after?: Promise<unknown>): Promise<Receipt> {
  return resuming(context, upload, () => storeByPrivacy(context, upload, after));
}

/** How far each of these files has been mined, for whoever it belongs to. */
export async function marksOf(context: Context, filing: Filing, paths: string[]): Promise<Mark[]> {
  const machine = machineIn(context, filing.machine);
  const privacy = await privacyIn(context, filing, machine, paths);
  const marks: Mark[] = [];
  for (const alike of groupBy(paths, (path) => JSON.stringify(privacy.get(path))).values()) {
    const word = privacy.get(alike[0]!);
    const isPrivate = word?.shared === false;
    const owner = markOwnerOf(actingFor(context, word ?? undefined).caller, { private: isPrivate }, machine);
    const known = new Map(
      (word === null ? [] : await fileMarks(context.db, owner, alike)).map((one) => [one.path, one]),
    );
    for (const path of word === null || isPrivate ? alike : known.keys()) {
      const mark = known.get(path) ?? { path, fingerprint: null, cursor: null, memories: 0 };
      marks.push(word === null ? { ...mark, privacy: "withheld" } : isPrivate ? { ...mark, privacy: "private" } : mark);
    }
  }
  return marks;
}
