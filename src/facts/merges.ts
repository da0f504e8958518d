import { HaimaError } from "../base/errors.ts";
import { derivedId } from "../base/ids.ts";
import type { Db } from "../db/database.ts";
import { requireProject } from "../projects/names.ts";
import { logChanges } from "../records/log.ts";
import type { Context } from "../runtime/context.ts";
import { cleanText } from "../text/clean.ts";
import { nameKey } from "../text/names.ts";
import type { Merge } from "./fact.ts";
import { listMerges, saveMerges } from "./sql.ts";

export async function setMergeState(context: Context, tx: Db, merges: Merge[], state: Merge["state"]): Promise<void> {
  await saveMerges(
    tx,
    merges.map((merge) => ({ ...merge, state, time: context.batch.time })),
  );
  const action = state === "active" ? "merge" : "unmerge";
  const before = { state: state === "active" ? "withdrawn" : "active" };
  await logChanges(
    tx,
    context.batch,
    merges.map(({ id }) => ({ kind: "merge", target: id, action, before, after: { state } })),
  );
}

/** Makes `alias` another name of `entity`, for every project. */
export async function mergeEntities(context: Context, alias: string, entity: string): Promise<Merge> {
  requireProject(context.caller, null);
  const [name, into] = [(await cleanText(alias)).text, (await cleanText(entity)).text];
  const { agent, time } = context.batch;
  const merge: Merge = { id: derivedId("e", nameKey(name), nameKey(into)), state: "active", name, into, agent, time };
  await context.db.write(async (tx) => {
    const isKnown = (await listMerges(tx)).some(({ id, state }) => id === merge.id && state === "active");
    if (!isKnown) await setMergeState(context, tx, [merge], "active");
  });
  return merge;
}

/** Takes back each merge of this name into another. */
export function unmergeEntity(context: Context, name: string): Promise<Merge[]> {
  requireProject(context.caller, null);
  return context.db.write(async (tx) => {
    const merges = (await listMerges(tx)).filter(
      (merge) => merge.state === "active" && nameKey(merge.name) === nameKey(name),
    );
    if (merges.length === 0) {
      const next = "Name the one that was merged away. An alias from aliases.yaml is removed in that file.";
      throw new HaimaError("NOT_FOUND", `"${name}" was not merged into another entity.`, next);
    }
    await setMergeState(context, tx, merges, "withdrawn");
    return merges;
  });
}
