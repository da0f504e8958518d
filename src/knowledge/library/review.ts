import type * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { groupBy } from "../../base/group-by.ts";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine } from "../../base/text/inert.ts";
import { listHeads, listMemories } from "../../memory/memories/sql.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import type { Db } from "../../store/db/database.ts";
import { notFound } from "../../store/records/read.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { admit, verbatim } from "./admit.ts";
import { lastCheckoutOf } from "./checkout.ts";
import { changeEntry, citationOf } from "./entries.ts";
import { type Entry, IN_NOTES } from "./entry.ts";
import { sourceOf } from "./format.ts";
import { type EntryOutput, entryOutput } from "./output.ts";
import { type Overtaken, overtakenIn } from "./overtaken.ts";
import { publishLibrary } from "./publish.ts";
import type { ReviewItem, SourcedEntry } from "./review-operations.ts";
import { listEntries, turnBefore } from "./sql.ts";
import { removeTwins, supersede } from "./succession.ts";
import { entriesInView } from "./told.ts";

const SOURCE_SHOWN = 600;
const TURN_SHOWN = 300;

function around(text: string, words: string): string {
  const from = Math.max(0, Math.min(text.indexOf(words.slice(0, 20)) - SOURCE_SHOWN / 3, text.length - SOURCE_SHOWN));
  const to = from + SOURCE_SHOWN;
  return `${from > 0 ? "…" : ""}${text.slice(from, to).toWellFormed()}${to < text.length ? "…" : ""}`;
}

async function sourced({ db, caller }: Context, entry: Entry): Promise<SourcedEntry> {
  const id = sourceOf(entry);
  // A global entry may rest on what was said in a project that this caller cannot read.
  const [memory] = await listMemories(db, caller, { ids: [id] });
  const before = memory && (await turnBefore(db, caller, memory))?.trimEnd();
  const source = {
    id,
    time: isoTime(memory?.time ?? entry.time),
    speaker: memory?.speaker ?? null,
    text: around(memory?.text ?? "", entry.text),
    before: before ? `${before.length > TURN_SHOWN ? "…" : ""}${before.slice(-TURN_SHOWN).toWellFormed()}` : null,
  };
  return { ...entryOutput(entry), source };
}

export async function toReview(
  context: Context,
  project: string | null,
  limit: number,
): Promise<{ total: number; items: ReviewItem[] }> {
  const projects = project ? [project, null] : undefined;
  const entries = await entriesInView(context, projects);
  const open = entries
    .map((entry) => ({ entry, rivals: entries.filter(({ disputedBy }) => disputedBy === entry.id) }))
    .filter(({ entry, rivals }) => entry.state === "held" || rivals.length > 0)
    .sort((a, b) => Math.sign(b.rivals.length) - Math.sign(a.rivals.length) || b.entry.time - a.entry.time);
  const items: ReviewItem[] = [];
  for (const { entry, rivals } of open.slice(0, limit)) {
    items.push({
      ...(await sourced(context, entry)),
      reason: rivals.length > 0 ? "conflict" : (entry.doubt ?? "not_own_words"),
      rivals: await Promise.all(rivals.map((rival) => sourced(context, rival))),
    });
  }
  return { total: open.length, items };
}

export async function overtakenEntries(
  context: Context,
  project: string | null,
): Promise<(z.output<typeof EntryOutput> & { overtaken: Overtaken[] })[]> {
  const told = (await entriesInView(context, project ? [project] : undefined)).filter(({ state }) => state !== "held");
  const found = [];
  for (const [name, entries] of groupBy(told, (entry) => entry.project)) {
    const repository = name === null ? undefined : await lastCheckoutOf(context, name);
    for (const entry of repository ? entries : [])
      found.push({ ...entryOutput(entry), overtaken: await overtakenIn(context, repository!, entry.text) });
  }
  return found.filter(({ overtaken }) => overtaken.length > 0);
}

async function requireEntry({ caller }: Context, db: Db, id: string): Promise<Entry> {
  const [entry] = await listEntries(db, caller, { ids: [id] });
  if (!entry) throw notFound(id);
  return entry;
}

async function lastSuccessorOf(
  tx: Db,
  { state, supersededBy }: Entry,
  seen: string[] = [],
): Promise<string | undefined> {
  if (state !== "superseded" || !supersededBy || seen.includes(supersededBy)) return undefined;
  const [next] = await listEntries(tx, EVERYTHING, { ids: [supersededBy] });
  return (next && (await lastSuccessorOf(tx, next, [...seen, supersededBy]))) ?? supersededBy;
}

/** The other side of an entry's conflicts gives way to `winner`. */
async function retireRivals(context: Context, tx: Db, entry: Entry, winner: string): Promise<void> {
  const shelf = await listEntries(tx, context.caller, { states: IN_NOTES });
  const successor = await lastSuccessorOf(tx, entry);
  const isRival = ({ id, disputedBy }: Entry): boolean =>
    disputedBy === entry.id || id === entry.disputedBy || id === successor;
  const losers = shelf.filter((other) => other.id !== winner && (isRival(other) || other.id === entry.id));
  await supersede(context, tx, losers, winner);
}

/** The new words are kept as a note of the user's, on which the entry that takes the old one's place rests. */
async function reword(context: Context, entry: Entry, text: string): Promise<string> {
  const { tier, tag, project } = entry;
  let successor = "";
  const note = {
    kind: "note" as const,
    id: context.newId("m"),
    text,
    project,
    agent: "user",
    source: "library review",
  };
  await writeMemories(context, [note], {
    async alongside(tx, [written]) {
      const sources = (await listHeads(tx, context.caller, { ids: [written!.id] })).map(citationOf);
      const wording = { tier, tag, ...verbatim(text) };
      const verdict = await admit(context, tx, {
        ...wording,
        project,
        origin: "person",
        sources,
        replaces: [entry.id],
      });
      if (!verdict.entry)
        throw new HaimaError("INVALID_INPUT", say`text: refused (${verdict.reason}).`, "Say it in one plain sentence.");
      successor = verdict.entry;
      await retireRivals(context, tx, entry, successor);
    },
  });
  return successor;
}

function mark(context: Context, id: string, action: "approve" | "remove"): Promise<string> {
  return context.db.write(async (tx) => {
    const entry = await requireEntry(context, tx, id);
    const touched = context.now();
    // Choosing it is saying it again, so that on no machine does its rival count as the later word.
    const isContested = entry.state === "superseded" || Boolean(entry.disputedBy);
    const patch =
      action === "approve"
        ? { state: "indexed" as const, supersededBy: null, doubt: null, ...(isContested && { time: touched }) }
        : { state: "removed" as const };
    await changeEntry(context, tx, entry, action, { ...patch, touched });
    await (action === "approve"
      ? retireRivals(context, tx, entry, id)
      : removeTwins(context, tx, { ...entry, touched }));
    return id;
  });
}

/** Carries out a person's word on an entry, and returns the entry that results. */
export async function decide(
  context: Context,
  id: string,
  action: "approve" | "edit" | "remove",
  given = "",
): Promise<z.output<typeof EntryOutput>> {
  const entry = await requireEntry(context, context.db, id);
  const text = oneLine((await cleanText(given)).text);
  if (action === "edit" && !text) throw new HaimaError("INVALID_INPUT", "text: required.", "Give the new wording.");
  const isReworded = action === "edit" && text !== entry.text;
  const result = await (isReworded
    ? reword(context, entry, text)
    : mark(context, id, action === "remove" ? action : "approve"));
  await publishLibrary(context);
  return entryOutput(await requireEntry(context, context.db, result));
}
