import * as z from "zod";
import type { RecordKind } from "../records/kind.ts";
import type { Context } from "../runtime/context.ts";
import { isoTime } from "../runtime/when.ts";
import type { ExportRecord, Merged } from "./format.ts";
import type { Scope } from "./portable.ts";

export const RECORDS_A_PAGE = 1_000;
export const BYTES_A_PAGE = 1_000_000;

export interface MergeOptions {
  dryRun: boolean;
  /** What a purge must reach. */
  kinds: RecordKind[];
}

/** The records of one type: how they leave a store and how they join another. */
export interface Section<Schema extends z.ZodObject = z.ZodObject> {
  type: string;
  /** Every field but `type`. */
  schema: Schema;
  /** `after` is empty at first, then the `last` of the page before. No `last` means no more. */
  page(context: Context, scope: Scope, after: string): Promise<{ records: z.input<Schema>[]; last?: string }>;
  merge(context: Context, records: z.output<Schema>[], options: MergeOptions): Promise<Partial<Merged>>;
}

export function defineSection<Schema extends z.ZodObject>(section: Section<Schema>): Section {
  return section as unknown as Section;
}

/** Text that is stored as it comes, and so must suit both engines. */
export const Key = z
  .string()
  .min(1)
  .refine((text) => !text.includes("\0") && text.isWellFormed(), "holds a broken character");

export const Instant = z.codec(z.string(), z.number("not a time such as 2026-03-01T09:30:00Z"), {
  decode: (text) => Date.parse(text),
  encode: isoTime,
});

export function recordOf(type: string, fields: object): ExportRecord {
  return { type, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => (value ?? null) !== null)) };
}
