import { lastPositions } from "../../memory/memories/conversations.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { listHeads, versionsOf } from "../../memory/memories/sql.ts";
import type { Written } from "../../memory/memories/write.ts";
import type { Db } from "../../store/db/database.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Span } from "./drafts.ts";
import { othersVersions } from "./holders.ts";
import { conversationOf, originOf } from "./identity.ts";
import type { UploadedFile, UploadedRecord } from "./upload.ts";

/** Messages that a complete record lacks were edited away. An older export has nothing new, and so hides nothing. */
export async function editedAway(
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
  const stored = await listHeads(tx, context.caller, {
    chat: conversation,
    withoutSteps: !record.messages.some(({ step }) => step),
  });
  return stored.filter(
    ({ id, time, context }) => !current.has(id) && !context?.corrects && (newest === 0 || time <= newest),
  );
}

/** An edit can turn a note into a chat, or a chat into a note. What the file was before is then an old version. */
export async function formerShapes(
  context: Context,
  tx: Db,
  files: UploadedFile[],
  owners: string[],
  machine: string,
): Promise<MemoryHead[]> {
  const pathsOf = (test: (record: UploadedRecord) => boolean): string[] =>
    files.filter(({ records }) => records.some(test)).map(({ path }) => path);
  const origins = pathsOf((record) => record.kind === "conversation").flatMap((path) =>
    owners.map((owner) => originOf(owner, path)),
  );
  const keys = pathsOf((record) => record.kind === "document" && record.part === undefined).flatMap((path) =>
    owners.map((owner) => conversationOf(owner, path)),
  );
  const former = await versionsOf(tx, origins);
  const chats = [...(await lastPositions(tx, keys)).keys()];
  for (const chat of chats) for (const message of await listHeads(tx, context.caller, { chat })) former.push(message);
  if (former.length === 0) return [];
  const others = new Set([
    ...(await othersVersions(tx, machine, "origin", origins)),
    ...(await othersVersions(tx, machine, "conversation", chats)),
  ]);
  const isOwn = (head: MemoryHead): boolean =>
    !others.has(head.id) && (!head.private || head.agent === context.caller.agent);
  return former.filter((head) => head.state === "active" && isOwn(head));
}
