import { listAgents, saveAgent } from "../agents/sql.ts";
import { setMergeState } from "../facts/merges.ts";
import { purgeFacts } from "../facts/purge.ts";
import { listFacts, listMerges } from "../facts/sql.ts";
import { statementOf } from "../facts/validity.ts";
import { amendFact } from "../facts/write.ts";
import { amendLink } from "../links/links.ts";
import { deleteLinks, listLinks } from "../links/sql.ts";
import { type RecordKind, undoing } from "../records/kind.ts";
import { blankChanges, logChanges } from "../records/log.ts";
import { taskBody, taskOutput } from "../tasks/output.ts";
import { listTasks } from "../tasks/sql.ts";
import { amendTask } from "../tasks/tasks.ts";

const fact: RecordKind = {
  name: "fact",
  async read({ db, caller, config }, id) {
    const [found] = await listFacts(db, caller, { ids: [id], withdrawn: true });
    if (!found) return undefined;
    const notes = [
      `Recorded by ${found.agent}${found.source ? `, from ${found.source}` : ""}.`,
      found.supersededBy && `Superseded by ${found.supersededBy}.`,
      found.state === "withdrawn" && "Retracted.",
    ];
    return { id, kind: "fact", text: `${statementOf(found, config.time_zone)}\n${notes.filter(Boolean).join(" ")}` };
  },
  undo: undoing(
    (tx, id) => listFacts(tx, null, { ids: [id], withdrawn: true }),
    (context, tx, record, values) => amendFact(context, tx, record, "undo", values),
  ),
  async purge(context, memories) {
    const filter = { memories: memories.map(({ id }) => id), withdrawn: true };
    await purgeFacts(context, await listFacts(context.db, null, filter));
  },
};

const merge: RecordKind = {
  name: "merge",
  undo: undoing(
    async (tx, id) => (await listMerges(tx)).filter((each) => each.id === id),
    (context, tx, record, { state }) => setMergeState(context, tx, [record], state!),
  ),
};

const link: RecordKind = {
  name: "link",
  async read({ db, caller }, id) {
    const [found] = await listLinks(db, caller, { ids: [id] });
    if (!found) return undefined;
    const ends = [found.from, found.to].map((end) => end.memory ?? `${end.project ?? ""}/${end.topic}`);
    return { id, kind: "link", text: `${ends.join(" ↔ ")}\n${found.label}` };
  },
  undo: undoing(
    (tx, id) => listLinks(tx, null, { ids: [id], withdrawn: true }),
    (context, tx, record, values) => amendLink(context, tx, record, "undo", values),
  ),
  purge: ({ db }, memories) =>
    db.write(async (tx) => {
      const filter = { memories: { ids: memories.map(({ id }) => id), origins: [] }, withdrawn: true };
      const ids = (await listLinks(tx, null, filter)).map(({ id }) => id);
      await deleteLinks(tx, ids);
      await blankChanges(tx, ids);
    }),
};

const task: RecordKind = {
  name: "task",
  async read({ db, caller, now }, id) {
    const [found] = await listTasks(db, caller, { ids: [id] });
    return found && { id, kind: "task", text: `${found.title}\n${taskBody(taskOutput(found, now()))}` };
  },
  undo: undoing(
    (tx, id) => listTasks(tx, null, { ids: [id], withdrawn: true }),
    (context, tx, record, values) => amendTask(context, tx, record, "undo", values, "undone"),
  ),
};

const agent: RecordKind = {
  name: "agent",
  undo: undoing(listAgents, async ({ batch }, tx, record, after) => {
    const before = { personality: record.personality, metadata: record.metadata };
    await saveAgent(tx, { ...record, ...after });
    await logChanges(tx, batch, [{ kind: "agent", target: record.name, action: "undo", before, after }]);
  }),
};

export const knowledgeKinds: RecordKind[] = [fact, merge, link, task, agent];
