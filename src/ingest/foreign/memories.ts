import type { Foreign, Outcome } from "../../model/foreign.ts";
import { derivedId } from "../../model/ids.ts";
import type { Conversation, Draft } from "../../model/memory.ts";
import type { Context } from "../../runtime/context.ts";
import { projectToWrite } from "../../runtime/projects.ts";
import { versionsOf } from "../../store/memories.ts";
import { previewMemories, writeMemories } from "../write.ts";

/** The stored form of a memory's name in another system, which may hold text that is never to be kept in the clear. */
export function foreignOrigin(name: string): string {
  return derivedId("", name);
}

/** The ids of imported memories, by their names in the other system. */
export async function importedIds(
  { db }: Context,
  names: (string | undefined)[],
): Promise<Map<string | undefined, string>> {
  const byOrigin = new Map(names.flatMap((name) => (name ? [[foreignOrigin(name), name] as const] : [])));
  const versions = await versionsOf(db, [...byOrigin.keys()]);
  // Later entries win, so the current version goes last.
  versions.sort((a, b) => Number(a.state === "active") - Number(b.state === "active"));
  return new Map(versions.map(({ origin, id }) => [byOrigin.get(origin!), id]));
}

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
