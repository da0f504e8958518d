import { derivedId } from "../../../base/ids.ts";
import type { FactDraft } from "../../../knowledge/facts/fact.ts";
import { prepareFacts } from "../../../knowledge/facts/write.ts";
import type { LinkEnd } from "../../../knowledge/links/link.ts";
import { newLink } from "../../../knowledge/links/links.ts";
import { TASK_STATUSES } from "../../../knowledge/tasks/task.ts";
import { newTask } from "../../../knowledge/tasks/tasks.ts";
import { foreignOrigin } from "../../../memory/memories/imported.ts";
import type { Conversation, Draft } from "../../../memory/memories/memory.ts";
import { projectToWrite } from "../../../memory/projects/names.ts";
import type { Foreign, ForeignRecord } from "../../../outside/sources/stores/foreign.ts";
import { normaliseName } from "../../../store/runtime/caller.ts";
import type { Context } from "../../../store/runtime/context.ts";
import { parseWhen } from "../../../store/runtime/when.ts";

/** What another system's record is in haima, given the ids of the imported memories that it may name. */
type Translation<Type extends ForeignRecord["type"]> = (
  context: Context,
  record: Foreign<Type>,
  given: { project: string | null; memories: Map<string | undefined, string> },
) => Promise<object | undefined>;

const fact: Translation<"fact"> = async (
  context,
  { subject, predicate, object, from, to, confidence, source, time },
  { memories },
) => {
  const end = to === undefined ? undefined : parseWhen(context, "valid_to", to);
  const draft: FactDraft = {
    id: derivedId("f", "imported", subject, predicate, object, from, to),
    subject,
    predicate,
    object,
    validFrom: from === undefined ? undefined : parseWhen(context, "valid_from", from).from,
    // A last day is included whole, and an instant is the end itself.
    validTo: end && (end.to - end.from > 1 ? end.to : end.from),
    confidence,
    memory: memories.get(source),
    source: memories.get(source) ?? source,
    project: null,
    recordedAt: time,
  };
  return (await prepareFacts(context, [draft]))[0];
};

const link: Translation<"link"> = async (context, { from, to, label, time }, { memories }) => {
  const endOf = async ({ project, topic, origin }: Foreign<"link">["from"]): Promise<LinkEnd> => ({
    project: await projectToWrite(context, project),
    topic: normaliseName(topic),
    memory: memories.get(origin) ?? null,
    origin: memories.has(origin) ? foreignOrigin(origin!) : null,
  });
  return newLink(context, await endOf(from), await endOf(to), label, time);
};

const task: Translation<"task"> = (
  context,
  { type: _, key, assigner, time = context.batch.time, history, ...fields },
  { project },
) =>
  newTask(context, {
    ...fields,
    id: fields.id ?? derivedId("t", "imported", key),
    agent: assigner,
    project,
    createdAt: time,
    history: history.map((event) => ({
      status: TASK_STATUSES.find((status) => status === event.status) ?? fields.status,
      time: event.time ?? time,
      agent: normaliseName(event.by ?? assigner ?? context.caller.agent),
      note: event.note ?? "",
    })),
  });

const agent: Translation<"agent"> = async (
  { batch },
  { name, personality = null, metadata = {}, time = batch.time, lastSeen = time },
) => ({
  name: normaliseName(name),
  personality: personality || null,
  metadata,
  createdAt: time,
  seenAt: lastSeen,
});

/** By the names of their kinds, each after those that it may name. */
export const TRANSLATIONS = { fact, link, task, agent } as Record<string, Translation<ForeignRecord["type"]>>;

/** The names, in the other system, of the memories that a record refers to. */
export function memoriesNamedBy(record: ForeignRecord): (string | undefined)[] {
  return record.type === "fact"
    ? [record.source]
    : record.type === "link"
      ? [record.from.origin, record.to.origin]
      : [];
}

export async function memoryDrafts(
  context: Context,
  records: Foreign<"memory">[],
  fallback: string | undefined,
): Promise<{ drafts: Draft[]; conversations: Conversation[] }> {
  const projects = new Map<string | null, string | null>();
  const [drafts, conversations] = [[] as Draft[], [] as Conversation[]];
  for (const { type: _, origin, chat, project: named, ...fields } of records) {
    const project = named ?? fallback ?? null;
    if (!projects.has(project)) projects.set(project, await projectToWrite(context, project));
    const conversation = chat && derivedId("c", "imported", fields.agent, chat);
    if (conversation) conversations.push({ id: conversation, title: chat });
    drafts.push({ ...fields, origin: foreignOrigin(origin), project: projects.get(project), conversation });
  }
  return { drafts, conversations };
}
