import { HaimaError } from "../base/errors.ts";
import type { Db } from "../db/database.ts";
import { clearFileMarks } from "../mining/sql.ts";
import { registerProjects } from "../projects/sql.ts";
import type { LoggedChange } from "../records/change.ts";
import type { RecordKind } from "../records/kind.ts";
import { logChanges } from "../records/log.ts";
import type { Context } from "../runtime/context.ts";
import { ANY_STATE, type Memory, type MemoryHead, type MemoryPatch } from "./memory.ts";
import { listHeads, listMemories, patchMemories } from "./sql.ts";

export interface Amendment {
  memory: MemoryHead;
  action: "supersede" | "forget" | "withdraw" | "restore" | "update" | "undo";
  patch: MemoryPatch;
}

function valuesOf(memory: MemoryHead, patch: MemoryPatch): MemoryPatch {
  return Object.fromEntries(Object.keys(patch).map((field) => [field, memory[field as keyof MemoryPatch]]));
}

function matches(memory: MemoryHead, patch: MemoryPatch): boolean {
  return JSON.stringify(valuesOf(memory, patch)) === JSON.stringify(patch);
}

/** The one way to change stored memories: each change is logged with what it replaced. Returns how many differed. */
export async function amend(context: Context, tx: Db, amendments: Amendment[]): Promise<number> {
  const effective = amendments.filter(({ memory, patch }) => !matches(memory, patch));
  const alike = new Map<string, string[]>();
  for (const { memory, patch } of effective) {
    const key = JSON.stringify(patch);
    if (!alike.get(key)?.push(memory.id)) alike.set(key, [memory.id]);
  }
  for (const [patch, ids] of alike) await patchMemories(tx, ids, JSON.parse(patch));
  await registerProjects(
    tx,
    effective.flatMap(({ patch }) => patch.project ?? []),
  );
  const withdrawn = effective.flatMap(({ memory, patch }) => (patch.state === "withdrawn" && memory.source) || []);
  if (withdrawn.length > 0) await clearFileMarks(tx, [...new Set(withdrawn)]);
  const changes = effective.map(({ memory, action, patch }) => ({
    kind: "memory",
    target: memory.id,
    action,
    before: valuesOf(memory, patch),
    after: patch,
  }));
  await logChanges(tx, context.batch, changes);
  return effective.length;
}

export function notFound(id: string): HaimaError {
  return new HaimaError(
    "NOT_FOUND",
    `Nothing has the id "${id.slice(0, 200)}".`,
    "Use an id that search or browse returned.",
  );
}

/** The memories with these ids, in any state. One that the caller may not see is as missing as one never stored. */
export async function requireMemories({ caller }: Context, db: Db, ids: string[]): Promise<MemoryHead[]> {
  const heads = await listHeads(db, caller, { ids, states: ANY_STATE });
  const missing = ids.find((id) => !heads.some((head) => head.id === id));
  if (missing !== undefined) throw notFound(missing);
  return heads;
}

/** Which copy of a page is current follows its file, and is undone with the page's own change. */
function followsFile(action: string, before: LoggedChange["before"], successor: MemoryHead | undefined): boolean {
  if (action === "supersede") return successor?.kind === "page";
  return action === "add" || action === "withdraw" || (action === "restore" && before?.state !== "forgotten");
}

async function undo(context: Context, changes: LoggedChange[]): Promise<number> {
  return context.db.write(async (tx) => {
    const successors = changes.flatMap(({ after }) => (after?.supersededBy as string | undefined) ?? []);
    const ids = [...changes.map((change) => change.target), ...successors];
    const heads = new Map((await listHeads(tx, null, { ids, states: ANY_STATE })).map((head) => [head.id, head]));
    let undone = 0;
    let pending: Amendment[] = [];
    const queued = new Set<string>();
    for (const { target, action, before, after } of changes) {
      const memory = heads.get(target);
      const [from, to] = action === "add" ? [{ state: "active" }, { state: "withdrawn" }] : [after, before];
      if (!memory || !from || !to || !matches(memory, from as MemoryPatch)) continue;
      if (memory.kind === "page" && followsFile(action, before, heads.get(memory.supersededBy ?? ""))) continue;
      // Its replacement has itself been replaced, so bringing it back would make two current.
      if (action === "supersede" && heads.get(memory.supersededBy ?? "")?.state === "superseded") continue;
      if (queued.has(target)) {
        undone += await amend(context, tx, pending);
        pending = [];
        queued.clear();
      }
      queued.add(target);
      pending.push({ memory, action: "undo", patch: to as MemoryPatch });
      heads.set(target, { ...memory, ...(to as MemoryPatch) });
    }
    return undone + (await amend(context, tx, pending));
  });
}

export const memoryKind: RecordKind = {
  name: "memory",
  async read({ db, caller }, id) {
    const [memory]: Memory[] = await listMemories(db, caller, { ids: [id], states: ANY_STATE });
    return memory && { id, kind: memory.kind, text: memory.text, memory };
  },
  undo,
};
