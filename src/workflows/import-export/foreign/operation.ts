import * as z from "zod";
import { oneLine } from "../../../base/text/inert.ts";
import { plural } from "../../../base/text/plural.ts";
import { ForeignReceipt, ForeignRecord, type ForeignReport } from "../../../outside/sources/stores/foreign.ts";
import { resuming } from "../../../store/records/resume.ts";
import { Label, partFields } from "../../../store/runtime/fields.ts";
import { defineOperation } from "../../../store/runtime/operation.ts";

export const uploadForeign = defineOperation({
  summary: "Store records that a client has read from another memory system",
  // They name their own authors.
  internal: true,
  access: "owner",
  input: z.strictObject({
    records: z.array(ForeignRecord).max(10_000).describe("What was read"),
    project: Label.optional().describe("For memories and tasks that have none"),
    dry_run: z.boolean().optional().describe("Count, and store nothing"),
    ...partFields,
  }),
  output: ForeignReceipt,
  async run(input, context) {
    const { receiveForeign } = await import("./receive.ts");
    return resuming(context, input, () => receiveForeign(context, input));
  },
  render: ({ outcomes }) => `Received ${plural(outcomes.length, "record")}.`,
});

/** One line for each table, whose figures add up to its rows. */
export function renderForeign({ tables, warnings }: ForeignReport): string {
  const lines = tables.map(({ name, rows, added, unchanged, reasons }) => {
    const skipped = Object.entries(reasons).map(([reason, count]) => `${count} skipped (${reason})`);
    const parts = [added && `${added} added`, unchanged && `${unchanged} unchanged`, ...skipped];
    return `${name}, ${plural(rows, "row")}: ${parts.filter(Boolean).join(", ") || "empty"}`;
  });
  return [...lines, ...warnings].map(oneLine).join("\n");
}
