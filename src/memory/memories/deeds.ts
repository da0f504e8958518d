// A commit's subject and a to-do stand twice: in their step, and in the work of the message before it, for recaps.
import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { arrayOf, objectOf, stringOf } from "../../outside/sources/json.ts";
import { deedsOfStep } from "../../outside/sources/step-text.ts";
import type { Db } from "../../store/db/database.ts";
import { rewriteLogged } from "../../store/records/log.ts";
import { updateRecords } from "../../store/records/rows.ts";
import { purgeTimes, saveTombstones } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { ANY_STATE, type Memory } from "./memory.ts";
import { listHeads } from "./sql.ts";
import { memoryTable } from "./table.ts";

type Holder = Partial<Pick<Memory, "conversation" | "context">>;

const LISTS = ["commits", "todos", "todoChanges"];
/** A step holds a long one cut. */
const OPENING = 200;

function digestOf(conversation: Holder["conversation"], text: string): string {
  return derivedId("", "deed", conversation ?? "", text.trim().slice(0, OPENING));
}

function digestOfItem(conversation: Holder["conversation"], item: unknown): string {
  const { subject, text } = objectOf(item);
  return digestOf(conversation, stringOf(subject ?? text) ?? "");
}

function digestsIn({ conversation, context }: Holder): string[] {
  const work = objectOf(context?.work);
  return LISTS.flatMap((list) => arrayOf(work[list]).map((item) => digestOfItem(conversation, item)));
}

function without(holder: Holder, purged: { has(digest: string): boolean }): Holder["context"] {
  if (!digestsIn(holder).some((digest) => purged.has(digest))) return holder.context;
  const work = { ...objectOf(holder.context!.work) };
  for (const list of LISTS.filter((name) => work[name]))
    work[list] = arrayOf(work[list]).filter((item) => !purged.has(digestOfItem(holder.conversation, item)));
  return { ...holder.context, work };
}

/** So that reading the conversation again brings none back. Their contexts must be redacted already. */
export async function dropPurgedDeeds(db: Db, holders: Holder[]): Promise<void> {
  const purged = await purgeTimes(db, holders.flatMap(digestsIn));
  if (purged.size > 0) for (const holder of holders) holder.context = without(holder, purged);
}

/** For a purge of steps: their commits and to-dos leave the messages, and those messages' earlier versions. */
export async function eraseDeeds({ batch }: Context, tx: Db, memories: Memory[]): Promise<void> {
  const tombstones = memories
    .filter(({ kind, conversation }) => kind === "step" && conversation)
    .flatMap((of) =>
      deedsOfStep(of.text).map((text) => ({ digest: digestOf(of.conversation, text), time: batch.time, of })),
    );
  for (const [conversation, own] of groupBy(tombstones, ({ of }) => of.conversation!)) {
    const purged = new Set(own.map(({ digest }) => digest));
    const messages = await listHeads(tx, EVERYTHING, { chat: conversation, kinds: ["message"], states: ANY_STATE });
    for (const message of messages) {
      const context = without(message, purged);
      if (context !== message.context) await updateRecords(tx, memoryTable, [message.id], { context });
    }
    await rewriteLogged(
      tx,
      messages.map(({ id }) => id),
      (value) => (objectOf(value).work ? without({ conversation, context: objectOf(value) }, purged) : value),
    );
  }
  await saveTombstones(tx, tombstones);
}
