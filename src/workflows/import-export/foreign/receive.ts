import { asHaimaError, HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { importLibrary } from "../../../knowledge/library/import.ts";
import { SKILLS } from "../../../knowledge/vault/describe.ts";
import { destinationOf } from "../../../knowledge/vault/destination.ts";
import { followVaults } from "../../../knowledge/vault/follow.ts";
import { safeName, withoutExtension } from "../../../knowledge/vault/names.ts";
import { writePage } from "../../../knowledge/vault/write.ts";
import { settleIndex } from "../../../memory/keyword-index/upkeep.ts";
import { importedIds } from "../../../memory/memories/imported.ts";
import type { Written } from "../../../memory/memories/write.ts";
import { previewMemories, writeMemories } from "../../../memory/memories/write.ts";
import { projectToWrite } from "../../../memory/projects/names.ts";
import {
  type Foreign,
  type ForeignReceipt,
  type ForeignRecord,
  type Outcome,
  outcomeOf,
} from "../../../outside/sources/stores/foreign.ts";
import { ADDED } from "../../../store/records/clock.ts";
import type { Fields, Incoming, MergeOutcome } from "../../../store/records/kind.ts";
import { catalogueOf } from "../../../store/records/kind.ts";
import type { Context } from "../../../store/runtime/context.ts";
import { importKind } from "../records.ts";
import { memoriesNamedBy, memoryDrafts, TRANSLATIONS } from "./translate.ts";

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

/** A row that haima refuses is counted with the reason, and the import goes on. */
function refused(error: unknown): Outcome {
  if (error instanceof HaimaError && ["INVALID_INPUT", "TOO_LARGE", "CONFLICT"].includes(error.code))
    return { skipped: error.message };
  throw error;
}

function reported(outcome: MergeOutcome | Written["outcome"]): Outcome {
  return outcome === "added" || outcome === "unchanged"
    ? outcome
    : outcome === "updated"
      ? "unchanged"
      : { skipped: outcome };
}

/** Stores what an importer read, here or on another machine. Memories go first, since facts and links cite them. */
export async function receiveForeign(context: Context, upload: ForeignUpload): Promise<ForeignReceipt> {
  const { records, dry_run: dryRun = false } = upload;
  const outcomes = new Map<ForeignRecord, Outcome>();
  const warnings = new Set<string>();
  const said = records.filter((record) => record.type === "memory");
  const { drafts, conversations } = await memoryDrafts(context, said, upload.project);
  const written = await (dryRun ? previewMemories(context, drafts) : writeMemories(context, drafts, { conversations }));
  for (const [at, { outcome }] of written.entries()) outcomes.set(said[at]!, reported(outcome));

  const given = {
    project: await projectToWrite(context, upload.project ?? null),
    memories: await importedIds(context, records.flatMap(memoriesNamedBy)),
  };
  for (const kind of (await catalogueOf(context)).kinds.filter(({ name }) => name in TRANSLATIONS)) {
    const translated = new Map<ForeignRecord, Incoming>();
    for (const foreign of records.filter(({ type }) => type === kind.name)) {
      const record = await TRANSLATIONS[kind.name]!(context, foreign, given).catch(
        (error) => void outcomes.set(foreign, refused(error)),
      );
      // With the lowest clock, it brings back what an undo withdrew and never what was changed by hand.
      if (record) translated.set(foreign, { record: record as Fields, clocks: { "*": ADDED } });
    }
    const merged = await importKind(context, kind, [...translated.values()], dryRun);
    for (const [at, foreign] of [...translated.keys()].entries()) outcomes.set(foreign, reported(merged[at]!));
  }

  for (const record of records) {
    if (record.type === "skill" && dryRun) warnings.add(say("A dry run counts every skill as new."));
    if (record.type === "skill")
      outcomes.set(record, dryRun ? "added" : await storeSkill(context, record).catch(refused));
    if (record.type !== "library") continue;
    const { added, rejected } = await importLibrary(context, record.files, { dryRun });
    for (const { line, reason } of rejected) warnings.add(say`Not taken into the library (${reason}): ${line}`);
    outcomes.set(record, outcomeOf(added > 0));
  }
  if (upload.last && !dryRun) await settleIndex(context);
  return {
    outcomes: records.map((record) => outcomes.get(record) ?? { skipped: "purged" }),
    warnings: [...warnings],
    batch: context.batch.id,
  };
}
