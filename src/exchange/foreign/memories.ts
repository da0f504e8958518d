import { derivedId } from "../../base/ids.ts";
import { foreignOrigin } from "../../memories/imported.ts";
import type { Conversation, Draft } from "../../memories/memory.ts";
import { previewMemories, writeMemories } from "../../memories/write.ts";
import { projectToWrite } from "../../projects/names.ts";
import type { Context } from "../../runtime/context.ts";
import type { Foreign, Outcome } from "../../sources/stores/foreign.ts";

export async function storeMemories(
  context: Context,
  records: Foreign<"memory">[],
  fallback: string | undefined,
  dryRun: boolean,
): Promise<Outcome[]> {
  const projects = new Map<string | null, string | null>();
  const conversations: Conversation[] = [];
  const drafts: Draft[] = [];
  for (const { type: _, origin, chat, project: named, ...fields } of records) {
    const project = named ?? fallback ?? null;
    if (!projects.has(project)) projects.set(project, await projectToWrite(context, project));
    const conversation = chat && derivedId("c", "imported", fields.agent, chat);
    if (conversation) conversations.push({ id: conversation, title: chat });
    drafts.push({ ...fields, origin: foreignOrigin(origin), project: projects.get(project), conversation });
  }
  const written = await (dryRun ? previewMemories(context, drafts) : writeMemories(context, drafts, { conversations }));
  return written.map(({ outcome }) =>
    outcome === "added" || outcome === "unchanged" ? outcome : { skipped: outcome },
  );
}
