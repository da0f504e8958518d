import { oneLine } from "../../base/text/inert.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import type { Db } from "../../store/db/database.ts";
import { BYTES_A_PAGE, exportedPage } from "../../store/records/export.ts";
import type { RecordKind, Scope } from "../../store/records/kind.ts";
import { lastChange } from "../../store/records/log.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { tombstonesAfter } from "../../store/records/tombstones.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { HIDDEN_HERE, hiddenToSend, keyOf, othersAmong } from "./hiding.ts";
import type { Line } from "./parcel.ts";
import { digestOfLine, idOfLine, isMarked, isScratch } from "./parcel.ts";
import type { Preview } from "./preview.ts";
import type { Outlet, Session } from "./session.ts";
import { scopeOf, writeParcel } from "./session.ts";
import { forTeam, isHidden, retractions, standingAmong } from "./sharing.ts";
import type { Folder } from "./sql.ts";
import {
  changesToSend,
  findMarks,
  heldByTeam,
  inScopeAmong,
  listMarks,
  removeMarks,
  saveMarks,
  sharedDigest,
  updateFolder,
} from "./sql.ts";
import { concernsTeams, projectColumns } from "./team.ts";

const CHANGES_A_STEP = 5_000;
const TOMBSTONES_A_STEP = 10_000;
const SAMPLES = 5;
const SAMPLE_LENGTH = 80;

function travellingKinds({ kinds, project }: Outlet): RecordKind[] {
  return project === undefined ? kinds : kinds.filter(concernsTeams);
}

async function withNeeds(outlet: Outlet, { columns }: RecordKind, lines: Line[]): Promise<Line[]> {
  const sources = columns.filter(({ isSource }) => isSource);
  const sourcesOf = (line: Line): string[] => sources.flatMap(({ column }) => (line[column] as string) ?? []);
  const ids = sources.length > 0 ? lines.flatMap(sourcesOf) : [];
  if (ids.length === 0) return lines;
  const { db } = outlet.context;
  const inScope = await inScopeAmong(db, memoryTable, scopeOf(outlet), ids);
  const travelling = new Set(
    outlet.project === undefined
      ? inScope
      : [
          ...(await standingAmong(outlet, memoryTable, inScope)),
          ...(await heldByTeam(db, outlet.folder, memoryTable, inScope)),
        ],
  );
  return lines.map((line) => {
    const needs = sourcesOf(line).filter((id) => travelling.has(id));
    return needs.length > 0 ? { ...line, needs } : line;
  });
}

/** The records of one kind as the folder spells them, a page at a time. */
export async function* pagesOf(
  outlet: Outlet,
  kind: RecordKind,
  targets?: string[],
  start = "",
): AsyncIterable<{ lines: Line[]; last?: string }> {
  const { context, folder, project } = outlet;
  const whole = scopeOf(outlet);
  // Nothing says of an unlogged record that it was taken back, so it leaves only while it stands.
  const scope: Scope = { ...whole, targets, share: whole.share && { ...whole.share, isTeam: kind.isLogged } };
  const named = project === undefined ? [] : projectColumns(kind).map(({ column }) => column);
  const spelling = Object.fromEntries(named.map((column) => [column, folder.project]));
  for (let after: string | undefined = start; after !== undefined; ) {
    const { records, last } = await exportedPage(context, kind, scope, after);
    const inside = records.filter((one) => named.every((column) => one[column] === project));
    const lines = inside.map((one) => ({ type: kind.type, ...one, ...spelling }));
    yield {
      lines: await withNeeds(outlet, kind, project === undefined ? lines : await forTeam(outlet, kind, lines)),
      last,
    };
    after = last;
  }
}

/** Notes that the folder holds these lines. */
export async function markLines(db: Db, folder: Folder, kind: RecordKind, lines: Line[]): Promise<void> {
  const mark = (sort: string, digests: string[]): Promise<void> =>
    saveMarks(
      db,
      folder,
      sort,
      digests.map((digest) => ({ digest })),
    );
  if (isMarked(kind)) await mark(kind.type, lines.map(digestOfLine));
  if (folder.project === null || !kind.isLogged) return;
  const keysOf = (some: Line[]): string[] => some.map((line) => keyOf(kind, idOfLine(kind, line)));
  await mark(
    "shared",
    lines.map((line) => sharedDigest(kind, idOfLine(kind, line))),
  );
  await mark("hidden", keysOf(lines.filter(isHidden)));
  await removeMarks(db, folder, "hidden", keysOf(lines.filter((line) => !isHidden(line))));
}

export function tombstoneLine({ digest, time }: Tombstone): Line {
  return { type: "tombstone", digest, time: isoTime(time) };
}

/** Gathers lines into parcels. How far it has come is saved with each, so a run that is cut short goes on from there. */
class Outbox {
  readonly #session: Session;
  #lines: Line[] = [];
  #size = 0;
  #notes: ((tx: Db) => Promise<void>)[] = [];
  #cleared: string[] = [];
  progress: Partial<Folder> = {};

  constructor(session: Session) {
    this.#session = session;
  }

  /** Sets aside the lines that would be the first to hide a teammate's record. */
  async #withoutHidings(kind: RecordKind, lines: Line[]): Promise<Line[]> {
    const { context, folder } = this.#session;
    const keyed = (line: Line): string => keyOf(kind, idOfLine(kind, line));
    const known = await findMarks(context.db, folder, "hidden", lines.filter(isHidden).map(keyed));
    const fresh = lines.filter((line) => isHidden(line) && !known.has(keyed(line)));
    const others = await othersAmong(
      context.db,
      kind,
      fresh.map((line) => idOfLine(kind, line)),
    );
    const rest = lines.filter((line) => !others.has(idOfLine(kind, line)));
    await saveMarks(
      context.db,
      folder,
      HIDDEN_HERE,
      [...others].map((id) => ({ digest: keyOf(kind, id) })),
    );
    const settled = await findMarks(context.db, folder, HIDDEN_HERE, rest.map(keyed));
    await removeMarks(context.db, folder, HIDDEN_HERE, [...settled.keys()]);
    return rest;
  }

  /** Leaves out what the folder holds already. */
  async add(kind: RecordKind, given: Line[], mayHide = false): Promise<void> {
    const { context, folder } = this.#session;
    let lines = folder.project === null || !kind.isLogged || mayHide ? given : await this.#withoutHidings(kind, given);
    if (isMarked(kind)) {
      const held = await findMarks(context.db, folder, kind.type, lines.map(digestOfLine));
      lines = lines.filter((line) => !held.has(digestOfLine(line)));
    }
    await this.push(lines, (tx) => markLines(tx, folder, kind, lines));
  }

  async push(lines: Line[], note: (tx: Db) => Promise<void>): Promise<void> {
    if (lines.length === 0) return;
    if (this.#size >= BYTES_A_PAGE) await this.flush();
    this.#lines.push(...lines);
    this.#notes.push(note);
    for (const { text } of lines) this.#size += 400 + (typeof text === "string" ? text.length : 0);
  }

  clear(kind: RecordKind, digests: string[]): void {
    if (digests.length === 0) return;
    const { folder } = this.#session;
    this.#cleared.push(...digests);
    this.#notes.push(async (tx) => {
      await removeMarks(tx, folder, kind.type, digests);
      await saveMarks(
        tx,
        folder,
        "cleared",
        digests.map((digest) => ({ digest })),
      );
    });
  }

  async flush(): Promise<void> {
    const [session, lines, notes, cleared] = [this.#session, this.#lines, this.#notes, this.#cleared];
    [this.#lines, this.#size, this.#notes, this.#cleared] = [[], 0, [], []];
    if (notes.length === 0) return updateFolder(session.context.db, session.folder, this.progress);
    await writeParcel(session, lines, {
      header: cleared.length > 0 ? { cleared } : {},
      alongside: async (tx) => {
        for (const note of notes) await note(tx);
        await updateFolder(tx, session.folder, this.progress);
      },
    });
    session.counts.sent += lines.length;
    session.step("sending");
  }
}

/** Makes the next send a whole one, for a folder that is new, has lost files, or is to hold more than before. */
export function startOver({ context, folder, kinds }: Pick<Session, "context" | "folder" | "kinds">): Promise<void> {
  return context.db.write(async (tx) => {
    for (const sort of ["tombstone", ...kinds.filter((kind) => !isScratch(kind)).map(({ type }) => type)])
      await removeMarks(tx, folder, sort);
    await updateFolder(tx, folder, { sent: await lastChange(tx), cursor: "", purges: "" });
  });
}

/** What changes meanwhile is in the log, and is sent after it. */
export async function sendEverything(session: Session): Promise<void> {
  const outbox = new Outbox(session);
  const kinds = travellingKinds(session);
  const [type, ...place] = session.folder.cursor!.split(":");
  const first = kinds.findIndex((kind) => kind.type === type);
  for (const kind of kinds.slice(Math.max(0, first))) {
    for await (const { lines, last } of pagesOf(session, kind, undefined, kind.type === type ? place.join(":") : "")) {
      await (isScratch(kind)
        ? outbox.push(lines, (tx) => markLines(tx, session.folder, kind, lines))
        : outbox.add(kind, lines));
      if (last !== undefined) outbox.progress.cursor = `${kind.type}:${last}`;
    }
  }
  outbox.progress.cursor = null;
  await outbox.flush();
}

async function addTombstones({ context: { db }, folder }: Session, outbox: Outbox): Promise<void> {
  for (let after = ""; ; ) {
    const some = await tombstonesAfter(db, after, TOMBSTONES_A_STEP);
    if (some.length === 0) return;
    const digests = some.map(({ digest }) => digest);
    const held = await findMarks(db, folder, "tombstone", digests);
    const fresh = some.filter(({ digest, time }) => (held.get(digest) ?? -1) < time);
    await outbox.push(fresh.map(tombstoneLine), (tx) => saveMarks(tx, folder, "tombstone", fresh));
    after = digests.at(-1)!;
  }
}

async function addUnlogged(session: Session, outbox: Outbox, kind: RecordKind): Promise<void> {
  const gone = new Set(isScratch(kind) ? await listMarks(session.context.db, session.folder, kind.type) : []);
  for await (const { lines } of pagesOf(session, kind)) {
    if (gone.size > 0) for (const line of lines) gone.delete(digestOfLine(line));
    await outbox.add(kind, lines);
  }
  outbox.clear(kind, [...gone]);
}

/** Sends each record that has changed as it is now. A team hears of purges only for what its folder held: see `scrub`. */
export async function sendChanges(session: Session, hasPurges: boolean): Promise<void> {
  const { context, folder } = session;
  const [outbox, kinds] = [new Outbox(session), travellingKinds(session)];
  let [sent, hasNews] = [folder.sent, false];
  for (;;) {
    const changes = await changesToSend(context.db, { ...folder, sent }, CHANGES_A_STEP);
    if (changes.length === 0) break;
    for (const kind of kinds.filter(({ isLogged }) => isLogged)) {
      const own = kind.list ? changes : changes.filter((change) => change.kind === kind.name && !change.isEcho);
      if (own.length === 0) continue;
      const targets = [...new Set(own.map(({ target }) => target))];
      for await (const { lines } of pagesOf(session, kind, targets)) await outbox.add(kind, lines);
      if (kind.name === "memory" && folder.project !== null)
        for await (const lines of retractions(session, targets)) await outbox.add(kind, lines);
    }
    // What is not logged is sent at the end, so until then the last change counts as unsent.
    [sent, hasNews] = [changes.at(-1)!.seq, true];
    outbox.progress.sent = sent - 1;
  }
  for (const kind of kinds.filter((kind) => !kind.isLogged && (hasNews || isScratch(kind))))
    await addUnlogged(session, outbox, kind);
  if (hasPurges && folder.project === null) await addTombstones(session, outbox);
  const hidden = await hiddenToSend(session);
  for (const [kind, targets] of hidden)
    for await (const { lines } of pagesOf(session, kind, targets)) await outbox.add(kind, lines, true);
  outbox.progress = { sent, batch: null };
  await outbox.flush();
  if (hidden.length > 0 || session.isConfirmed) await removeMarks(context.db, folder, HIDDEN_HERE);
}

export async function previewOf(outlet: Outlet): Promise<Preview> {
  const { project, conversations } = outlet.folder;
  const note =
    project === null
      ? "Tokens, settings, indexes and attached vaults stay here."
      : `Nothing private, global, forgotten or replaced leaves, nor diaries${conversations ? " or personas" : ", personas or conversations"}. What the project gains later leaves too.`;
  const preview: Preview = { project, records: {}, samples: [], note };
  for (const kind of travellingKinds(outlet)) {
    const texts = kind.columns.filter(({ isText, stored }) => isText && !stored);
    for await (const { lines } of pagesOf(outlet, kind)) {
      for (const line of lines) {
        const count = (preview.records[kind.type] ?? 0) + 1;
        preview.records[kind.type] = count;
        if (count > SAMPLES) continue;
        const text = String(line.path ?? line.text ?? texts.flatMap(({ column }) => line[column] ?? []).join(" "));
        if (text) preview.samples.push({ type: kind.type, text: oneLine(text.slice(0, SAMPLE_LENGTH)).toWellFormed() });
      }
    }
  }
  return preview;
}
