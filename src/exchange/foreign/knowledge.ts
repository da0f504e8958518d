import { registerAgent } from "../../agents/agents.ts";
import { listAgents } from "../../agents/sql.ts";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import type { Db } from "../../db/database.ts";
import type { FactDraft } from "../../facts/fact.ts";
import { listFacts } from "../../facts/sql.ts";
import { amendFact, writeFacts } from "../../facts/write.ts";
import type { LinkEnd } from "../../links/link.ts";
import { amendLink, writeLink } from "../../links/links.ts";
import { listLinks } from "../../links/sql.ts";
import { foreignOrigin, importedIds } from "../../memories/imported.ts";
import { projectToWrite } from "../../projects/names.ts";
import { registerProjects } from "../../projects/sql.ts";
import { normaliseName } from "../../runtime/caller.ts";
import type { Context } from "../../runtime/context.ts";
import { parseWhen } from "../../runtime/when.ts";
import { type Foreign, type Outcome, outcomeOf } from "../../sources/stores/foreign.ts";
import { listTasks } from "../../tasks/sql.ts";
import { TASK_STATUSES } from "../../tasks/task.ts";
import { amendTask, writeTask } from "../../tasks/tasks.ts";
import { undoneAmong } from "../table.ts";

/** A row that haima refuses is counted with the reason, and the import goes on. */
export function refused(error: unknown): Outcome {
  if (error instanceof HaimaError && ["INVALID_INPUT", "TOO_LARGE", "CONFLICT"].includes(error.code)) {
    return { skipped: error.message };
  }
  throw error;
}

/** Brings back the records that an undo withdrew, and returns their ids. Those removed by hand stay so. */
function reactivate<Stored extends { id: string; state: string }>(
  { db }: Context,
  kind: string,
  load: (tx: Db) => Promise<Stored[]>,
  amend: (tx: Db, record: Stored) => Promise<unknown>,
): Promise<string[]> {
  return db.write(async (tx) => {
    const stored = await load(tx);
    const undone = await undoneAmong(tx, kind, stored);
    const records = stored.filter(({ id }) => undone.has(id));
    for (const record of records) await amend(tx, record);
    return records.map(({ id }) => id);
  });
}

function factDraft(context: Context, fact: Foreign<"fact">, memory: string | undefined): FactDraft {
  const { subject, predicate, object, from, to, confidence, source, time } = fact;
  const start = from === undefined ? undefined : parseWhen(context, "valid_from", from);
  const end = to === undefined ? undefined : parseWhen(context, "valid_to", to);
  return {
    id: derivedId("f", "imported", subject, predicate, object, from, to),
    subject,
    predicate,
    object,
    validFrom: start?.from,
    // A last day is included whole, and an instant is the end itself.
    validTo: end && (end.to - end.from > 1 ? end.to : end.from),
    confidence,
    memory,
    source: memory ?? source,
    project: null,
    recordedAt: time,
  };
}

export async function storeFacts(context: Context, facts: Foreign<"fact">[]): Promise<Outcome[]> {
  const memories = await importedIds(
    context,
    facts.map(({ source }) => source),
  );
  try {
    const drafts = facts.map((fact) => factDraft(context, fact, memories.get(fact.source)));
    const written = await writeFacts(context, drafts);
    const returned = await reactivate(
      context,
      "fact",
      (tx) => listFacts(tx, null, { ids: drafts.map(({ id }) => id!), withdrawn: true }),
      (tx, fact) => amendFact(context, tx, fact, "update", { state: "active" }),
    );
    const added = new Set([...written.map(({ id }) => id), ...returned]);
    return drafts.map(({ id }) => outcomeOf(added.delete(id!)));
  } catch (error) {
    const refusal = refused(error);
    if (facts.length === 1) return [refusal];
    // Halving finds the rows at fault without a transaction for each of the others.
    const half = facts.length >> 1;
    return [...(await storeFacts(context, facts.slice(0, half))), ...(await storeFacts(context, facts.slice(half)))];
  }
}

export async function storeLink(context: Context, { from, to, label, time }: Foreign<"link">): Promise<Outcome> {
  const memories = await importedIds(context, [from.origin, to.origin]);
  const endOf = async ({ project, topic, origin }: Foreign<"link">["from"]): Promise<LinkEnd> => ({
    project: await projectToWrite(context, project),
    topic: normaliseName(topic),
    memory: memories.get(origin) ?? null,
    origin: memories.has(origin) ? foreignOrigin(origin!) : null,
  });
  const createdAt = time ?? context.batch.time;
  const written = await writeLink(context, { from: await endOf(from), to: await endOf(to), label, createdAt });
  if (!written) return { skipped: "purged" };
  if (written.link.state === "active") return outcomeOf(written.added);
  const returned = await reactivate(
    context,
    "link",
    (tx) => listLinks(tx, null, { ids: [written.link.id], withdrawn: true }),
    (tx, link) => amendLink(context, tx, link, "update", { state: "active" }),
  );
  return outcomeOf(returned.length > 0);
}

export async function storeTask(
  context: Context,
  task: Foreign<"task">,
  project: string | undefined,
): Promise<Outcome> {
  const { type: _, key, assigner, time = context.batch.time, history, ...fields } = task;
  const home = await projectToWrite(context, project ?? null);
  const written = await writeTask(context, {
    ...fields,
    id: task.id ?? derivedId("t", "imported", key),
    agent: assigner,
    project: home,
    createdAt: time,
    history: history.map((event) => ({
      status: TASK_STATUSES.find((status) => status === event.status) ?? task.status,
      time: event.time ?? time,
      agent: normaliseName(event.by ?? assigner ?? context.caller.agent),
      note: event.note ?? "",
    })),
  });
  if (written.task.state === "active") return outcomeOf(written.added);
  const returned = await reactivate(
    context,
    "task",
    (tx) => listTasks(tx, null, { ids: [written.task.id], withdrawn: true }),
    async (tx, stored) => {
      // An import is often undone because it went to the wrong project.
      await registerProjects(tx, home ? [home] : []);
      await amendTask(context, tx, stored, "update", { state: "active", project: home }, "imported again");
    },
  );
  return outcomeOf(returned.length > 0);
}

/** An agent that is already registered keeps its description, which may be the newer one. */
export async function storeAgent(context: Context, agent: Foreign<"agent">): Promise<Outcome> {
  const { name, personality, metadata, time: createdAt, lastSeen: seenAt } = agent;
  const isNew = (await listAgents(context.db, normaliseName(name))).length === 0;
  if (isNew) await registerAgent(context, { name, personality, metadata, createdAt, seenAt });
  return outcomeOf(isNew);
}
