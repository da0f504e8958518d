import * as z from "zod";
import type { Context } from "../../store/runtime/context.ts";
import { Attribution } from "./fields.ts";
import type { MemoryFilter } from "./memory.ts";

export const Item = z.object({
  name: z.string().nullable().describe("What to filter by, or pass to `get`. Null for the global project"),
  count: z.int().optional().describe("How many it stands for"),
  time: z.string().optional().describe("Its latest time"),
  text: z.string().optional().describe("What it says"),
  memory: Attribution.optional().describe("Where a memory is from"),
  details: z.record(z.string(), z.unknown()).optional().describe("What else this view knows of it"),
});
export type Item = z.output<typeof Item>;

export interface Listing {
  filter: MemoryFilter;
  limit: number;
  offset: number;
}

/** One thing that `browse` can list. */
export type BrowseView = (context: Context, listing: Listing) => Promise<Item[]>;
