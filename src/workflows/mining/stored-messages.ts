import type { Draft, MemoryHead } from "../../memory/memories/memory.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import { previewMemories } from "../../memory/memories/write.ts";
import { purgeTimes, wasAnyPurged } from "../../store/records/tombstones.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { UploadedMessage } from "./upload.ts";

/** For each step the place of the message before it, and for each part of a split message that of the next whole one. */
function leadsOf(messages: UploadedMessage[]): Map<number, number | undefined> {
  const whole = [...messages.keys()].filter((at) => !messages[at]!.step && !messages[at]!.former);
  const leads = new Map<number, number | undefined>();
  let next = 0;
  for (const [at, { step }] of messages.entries()) {
    if (at === whole[next]) next++;
    else leads.set(at, step ? whole[Math.max(0, next - 1)] : whole[next]);
  }
  return leads;
}

/**
 * A conversation may have been stored without its steps, or with a message whole that is now split, and then have been
 * moved, forgotten or purged. What is read only later shares that fate. There is a draft for each of the messages, and
 * those that are to be stored are returned.
 */
export async function followingMessages(
  context: Context,
  drafts: Draft[],
  messages: UploadedMessage[],
  keepsProject: boolean,
): Promise<Draft[]> {
  const { db } = context;
  const leads = leadsOf(messages);
  if (leads.size === 0) return drafts;
  const asked = [...new Set([...leads].flatMap(([at, lead]) => [messages[at]!.former ? at : [], lead ?? []].flat()))];
  const versions = await versionsOf(
    db,
    asked.flatMap((at) => drafts[at]!.origin ?? []),
  );
  const stored = new Map<unknown, MemoryHead>(versions.map((head) => [head.origin, head]));
  const headAt = (at = -1): MemoryHead | undefined => stored.get(drafts[at]?.origin);
  const gone = new Set<unknown>(asked.filter((at) => headAt(at)?.state === "forgotten"));
  for (const at of asked) if (gone.has(at) && messages[at]!.former) gone.add(messages[at]!.former);
  if (await wasAnyPurged(db)) {
    const unknown = asked.filter((at) => !headAt(at));
    const previews = await previewMemories(
      context,
      unknown.map((at) => drafts[at]!),
    );
    for (const [n, { outcome }] of previews.entries()) if (outcome === "purged") gone.add(unknown[n]);
    const formers = messages.flatMap(({ former }) => former ?? []);
    for (const digest of (await purgeTimes(db, formers)).keys()) gone.add(digest);
  }
  return drafts.filter((draft, at) => {
    if (!leads.has(at)) return true;
    const head = headAt(at) ?? headAt(leads.get(at));
    if (head && keepsProject && head.conversation === draft.conversation) draft.project = head.project;
    return !gone.has(messages[at]!.former) && (headAt(at) !== undefined || !gone.has(leads.get(at)));
  });
}
