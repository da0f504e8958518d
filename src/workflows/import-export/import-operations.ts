import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { derivedId, randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { settleIndex } from "../../memory/keyword-index/upkeep.ts";
import { ForeignReport } from "../../outside/sources/stores/foreign.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { catalogueOf } from "../../store/records/kind.ts";
import { resuming } from "../../store/records/resume.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, partFields } from "../../store/runtime/fields.ts";
import type { Operation } from "../../store/runtime/operation.ts";
import { type Client, defineOperation } from "../../store/runtime/operation.ts";
import { renderForeign, uploadForeign } from "./foreign/operation.ts";
import { ExportRecord, Merged } from "./format.ts";

const dry_run = z.boolean().default(false).describe("Count, and store nothing");
const yes = z.boolean().optional().describe("Confirm erasing here what was purged there");

const Input = z.strictObject({
  path: Label.describe("An export, or another memory system's store"),
  project: Label.optional().describe("For what another system filed under no project"),
  dry_run,
  yes,
});

const Receipt = Merged.extend({ batch: z.string().nullable().describe("For `undo`") });
const Output = Receipt.extend({
  dry_run: z.boolean().describe("Nothing was written"),
  warnings: z.array(z.string()).describe("What you should know of it"),
  foreign: ForeignReport.optional().describe("For another system's store"),
});

function counts({ added, unchanged, skipped, updated, purged }: Merged): string {
  const rest = `${updated ? `, ${updated} updated` : ""}${purged ? `, ${purged} purged` : ""}`;
  return `${added} added, ${unchanged} unchanged, ${skipped} skipped${rest}.`;
}

async function importFor(
  input: z.output<typeof Input>,
  client: Omit<Client, "isRemote">,
  kinds: RecordKind[],
): Promise<z.output<typeof Output>> {
  const { importExport } = await import("./import.ts");
  const { pathToRead } = await import("./places.ts");
  const path = pathToRead(client, input.path);
  const { dry_run } = input;
  // One request id for the run, and so one batch to undo.
  const requestId = randomId("r");
  const run = derivedId("", path);
  let batch: string | null = null;
  const merge = async (records: ExportRecord[], last: boolean): Promise<Merged> => {
    const receipt = Receipt.parse(
      await client.send("import_records", { records, run, last, dry_run, yes: input.yes }, { requestId }),
    );
    batch = receipt.batch;
    return receipt;
  };
  const countPurges = async (records: ExportRecord[]): Promise<number> =>
    input.yes || dry_run ? 0 : Receipt.parse(await client.send("import_records", { records, dry_run: true })).purged;
  const merged = await importExport(path, kinds, merge, countPurges, client.progress);
  if (merged) return { ...merged, batch, dry_run };
  const { importForeign } = await import("./foreign/import.ts");
  const { send, progress, config } = client;
  const foreign = await importForeign(path, {
    send,
    run,
    progress,
    timeZone: config.time_zone,
    project: input.project,
    dryRun: dry_run,
  });
  if (foreign) {
    const { added, unchanged, skipped, warnings } = foreign;
    return { added, unchanged, skipped, updated: 0, purged: 0, batch: foreign.batch, dry_run, warnings, foreign };
  }
  throw new HaimaError(
    "UNKNOWN_FORMAT",
    say`${path} is neither an export nor the store of a system that haima knows.`,
    "For notes, documents and chats use `haima mine`; for a backup, `haima restore`.",
  );
}

/** A client checks a whole export before it sends any of it, and so needs the kinds without a store. */
export const importStore = (kinds: RecordKind[]): Operation<typeof Input, typeof Output> =>
  defineOperation({
    summary: "Merge an export, or another memory system's store, into this one",
    access: "owner",
    input: Input,
    output: Output,
    commands: [{ path: "import", args: ["path"], example: "export.jsonl --dry-run" }],
    run: async (input, context) =>
      importFor(
        input,
        { ...context, send: (name, batch) => receive(context, name, batch) },
        (await catalogueOf(context)).kinds,
      ),
    onClient: (input, client) => importFor(input, client, kinds),
    render: (report) =>
      [
        `${report.dry_run ? "Dry run: " : ""}${counts(report)}`,
        ...(report.foreign ? [renderForeign(report.foreign)] : report.warnings),
      ].join("\n"),
  });

export const importRecords = defineOperation({
  summary: "Merge one batch of an export",
  // Records name their own authors, and may purge.
  access: "owner",
  input: z.strictObject({
    records: z.array(ExportRecord).max(10_000).describe("Lines of an export"),
    ...partFields,
    dry_run,
    yes,
  }),
  output: Receipt,
  run: (part, context) =>
    resuming(context, part, async () => {
      const { records, last, dry_run: dryRun, yes: mayPurge = false } = part;
      const { importLines } = await import("./records.ts");
      const merged = await importLines(context, records, dryRun, mayPurge);
      if (last && !dryRun) await settleIndex(context);
      return { ...merged, batch: dryRun ? null : context.batch.id };
    }),
  render: counts,
});

/** A caller that names a file on the server has the server do what its own client would. */
function receive(context: Context, name: string, batch: unknown): Promise<unknown> {
  if (name === "upload_foreign") return uploadForeign.run(uploadForeign.input.parse(batch), context);
  return importRecords.run(importRecords.input.parse(batch), context);
}
