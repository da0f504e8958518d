import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { counted, say } from "../../base/locale/say.ts";

/** Raised when a record changes in a way that an older haima would misread. */
export const EXPORT_VERSION = 1;

/** One line of an export. Its other fields are checked by the section that `type` names. */
export const ExportRecord = z.looseObject({ type: z.string().describe("The kind of record") });
export type ExportRecord = z.output<typeof ExportRecord>;

export const ExportPage = z.object({
  records: z.array(ExportRecord).describe("One page of the export"),
  next: z.string().nullable().describe("The cursor of the next page; null after the last"),
});
export type ExportPage = z.output<typeof ExportPage>;

export const Merged = z.object({
  added: z.int().describe("New records"),
  unchanged: z.int().describe("Records that were here already"),
  updated: z.int().describe("Already stored, and now forgotten, superseded or otherwise changed"),
  purged: z.int().describe("Erased here because they were purged there"),
  skipped: z.int().describe("Purged here, or stored here with other text under the same id"),
});
export type Merged = z.output<typeof Merged>;

export function sumMerged(...parts: Partial<Merged>[]): Merged {
  const sum = { added: 0, unchanged: 0, updated: 0, purged: 0, skipped: 0 };
  for (const part of parts) for (const key of Merged.keyof().options) sum[key] += part[key] ?? 0;
  return sum;
}

/** A purge has no undo, so an import that carries one asks first. */
export function refusePurges(count: number): void {
  if (count === 0) return;
  throw new HaimaError(
    "CONFIRMATION_NEEDED",
    say`This would erase ${counted(count, "record")} here for good, as the store that made the export did.`,
    "Add --yes to go ahead. Nothing was imported.",
  );
}
