import { asHaimaError } from "../../base/errors.ts";
import { settleIndex } from "../../keyword-index/upkeep.ts";
import { importLibrary } from "../../library/import.ts";
import type { Context } from "../../runtime/context.ts";
import {
  type Foreign,
  type ForeignReceipt,
  type ForeignRecord,
  type Outcome,
  outcomeOf,
} from "../../sources/stores/foreign.ts";
import { SKILLS } from "../../vault/describe.ts";
import { destinationOf } from "../../vault/destination.ts";
import { followVaults } from "../../vault/follow.ts";
import { safeName, withoutExtension } from "../../vault/names.ts";
import { writePage } from "../../vault/write.ts";
import { refused, storeAgent, storeFacts, storeLink, storeTask } from "./knowledge.ts";
import { storeMemories } from "./memories.ts";

export interface ForeignUpload {
  records: ForeignRecord[];
  project?: string;
  dry_run?: boolean;
  last?: boolean;
}

/** A page that is already here stays, since it may have been edited. */
async function storeSkill(context: Context, { name, files }: Foreign<"skill">): Promise<Outcome> {
  await followVaults(context);
  let isAdded = false;
  for (const [file, text] of Object.entries(files).filter(([, text]) => text.trim())) {
    const page = `${SKILLS}/${safeName(name)}/${safeName(withoutExtension(file))}`;
    if ((await destinationOf(context, { page, global: true })).page) continue;
    const written = await writePage(context, { page, text, mode: "replace", global: true }).catch((error) => {
      // It was purged, and stays so.
      if (asHaimaError(error).code !== "CONFLICT") throw error;
    });
    isAdded ||= written !== undefined && written.outcome !== "unchanged";
  }
  return outcomeOf(isAdded);
}

/** Stores what an importer read, here or on another machine. Memories go first, since facts and links cite them. */
export async function receiveForeign(context: Context, upload: ForeignUpload): Promise<ForeignReceipt> {
  const { records, project, dry_run: dryRun = false } = upload;
  const outcomes = new Map<ForeignRecord, Outcome>();
  const warnings: string[] = [];
  const note = (stored: ForeignRecord[], results: Outcome[]): void => {
    for (const [index, record] of stored.entries()) outcomes.set(record, results[index]!);
  };
  const storeOne = async (record: Exclude<ForeignRecord, { type: "memory" }>): Promise<Outcome> => {
    if (record.type === "library") {
      const { added, rejected } = await importLibrary(context, record.files, { dryRun });
      warnings.push(...rejected.map(({ line, reason }) => `Not taken into the library (${reason}): ${line}`));
      return outcomeOf(added > 0);
    }
    if (dryRun || record.type === "fact") {
      warnings.push("A dry run counts every fact, link, task, agent and skill as new.");
      return "added";
    }
    if (record.type === "link") return storeLink(context, record);
    if (record.type === "task") return storeTask(context, record, project);
    return record.type === "agent" ? storeAgent(context, record) : storeSkill(context, record);
  };

  const memories = records.filter((record) => record.type === "memory");
  note(memories, await storeMemories(context, memories, project, dryRun));
  const facts = records.filter((record) => record.type === "fact");
  if (!dryRun) note(facts, await storeFacts(context, facts));
  for (const record of records) {
    if (record.type !== "memory" && !outcomes.has(record)) outcomes.set(record, await storeOne(record).catch(refused));
  }
  if (upload.last && !dryRun) await settleIndex(context);
  return {
    outcomes: records.map((record) => outcomes.get(record)!),
    warnings: [...new Set(warnings)],
    batch: context.batch.id,
  };
}
