import type { Draft, MemoryHead } from "../../memory/memories/memory.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import { previewMemories } from "../../memory/memories/write.ts";
import { wasAnyPurged } from "../../store/records/tombstones.ts";
import type { Context } from "../../store/runtime/context.ts";

/** Each step with the message that it follows, or at a conversation's start the one that follows it. */
function leadsOf(drafts: Draft[]): Map<Draft, Draft> {
  const messages = drafts.filter(({ kind }) => kind === "message");
  const latest = new Map(messages.toReversed().map((message) => [message.conversation, message]));
  const leads = new Map<Draft, Draft>();
  for (const draft of drafts) {
    if (draft.kind === "message") latest.set(draft.conversation, draft);
    else if (draft.kind === "step" && latest.has(draft.conversation)) leads.set(draft, latest.get(draft.conversation)!);
  }
  return leads;
}

/**
 * A conversation may have been stored without its steps, and then moved, forgotten or purged. Steps that are read later
 * share the fate of their message. Returns the drafts that are to be stored.
 */
export async function followingMessages(context: Context, drafts: Draft[], keepsProject: boolean): Promise<Draft[]> {
  const leads = leadsOf(drafts);
  if (leads.size === 0) return drafts;
  const messages = [...new Set(leads.values())];
  const versions = await versionsOf(
    context.db,
    messages.flatMap(({ origin }) => origin ?? []),
  );
  const stored = new Map<string | null | undefined, MemoryHead>(versions.map((head) => [head.origin, head]));
  const unknown = messages.filter(({ origin }) => !stored.has(origin));
  const previews =
    unknown.length > 0 && (await wasAnyPurged(context.db)) ? await previewMemories(context, unknown) : [];
  const purged = new Set(unknown.filter((_, at) => previews[at]?.outcome === "purged"));
  const gone = new Set<Draft>();
  for (const [step, message] of leads) {
    const head = stored.get(message.origin);
    if (purged.has(message) || head?.state === "forgotten") gone.add(step);
    else if (head && keepsProject && head.conversation === step.conversation) step.project = head.project;
  }
  return drafts.filter((draft) => !gone.has(draft));
}
