import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { nameKey } from "../../base/text/names.ts";
import { requireProject } from "../../memory/projects/names.ts";
import { findRecords, insertRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach, amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Merge } from "./fact.ts";
import { listMerges } from "./sql.ts";
import { mergeRecord } from "./table.ts";

/** Makes `alias` another name of `entity`, for every project. */
export async function mergeEntities(context: Context, alias: string, entity: string): Promise<Merge> {
  requireProject(context.caller, null);
  const [name, into] = [(await cleanText(alias)).text, (await cleanText(entity)).text];
  const { agent, time } = context.batch;
  // Respelling a name, as by its letter case, is a merge into itself. Only the last such counts.
  const isRespelt = nameKey(name) === nameKey(into);
  const merge: Merge = {
    id: derivedId("e", nameKey(name), isRespelt ? `=${into}` : nameKey(into)),
    state: "active",
    name,
    into,
    agent,
    time,
  };
  await context.db.write(async (tx) => {
    const respellings = (isRespelt ? await listMerges(tx) : []).filter(
      (one) => one.id !== merge.id && [one.name, one.into].every((own) => nameKey(own) === nameKey(into)),
    );
    await amendEach(context, tx, mergeRecord, respellings, "unmerge", { state: "withdrawn" });
    const [known] = await findRecords(tx, mergeRecord, EVERYTHING, [merge.id]);
    // Stored as withdrawn and then changed, since making it is an act that must outrank an earlier unmerge elsewhere.
    const record = known ?? { ...merge, state: "withdrawn" as const };
    if (!known) await insertRecords(tx, mergeRecord, [record]);
    await amendOne(context, tx, mergeRecord, record, "merge", { state: "active" });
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
      const next = say("Name the one that was merged away. An alias from aliases.yaml is removed in that file.");
      throw new HaimaError("NOT_FOUND", say`"${name}" was not merged into another entity.`, next);
    }
    await amendEach(context, tx, mergeRecord, merges, "unmerge", { state: "withdrawn" });
    return merges;
  });
}
