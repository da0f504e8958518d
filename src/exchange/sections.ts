import { HaimaError } from "../base/errors.ts";
import { parseInput } from "../base/input.ts";
import { projectToRead } from "../projects/names.ts";
import type { Context } from "../runtime/context.ts";
import { type ExportPage, type ExportRecord, type Merged, sumMerged } from "./format.ts";
import { memories } from "./memories.ts";
import { projects } from "./projects.ts";
import { type MergeOptions, recordOf, type Section } from "./section.ts";
import { TABLE_SECTIONS } from "./tables.ts";
import { tombstones } from "./tombstones.ts";

/** In an export's order. Tombstones come last: one made for a text must not keep out a copy that was never purged. */
export const SECTIONS: Section[] = [projects, memories, ...TABLE_SECTIONS, tombstones];

export function sectionOf(type: string): Section {
  const section = SECTIONS.find((one) => one.type === type);
  if (section) return section;
  throw new HaimaError("INVALID_INPUT", `"${type.slice(0, 100)}" is not a type of record.`, "Upgrade haima.");
}

/** Its fields, or an error that names the one at fault. */
export function parseRecord(record: ExportRecord): Record<string, unknown> {
  const { schema } = sectionOf(record.type);
  return schema.safeParse(record).data ?? parseInput(schema, record, "INVALID_INPUT", "Correct or remove the record.");
}

/** The next records that the caller may see. A cursor is a type and a place within it. */
export async function exportPage(
  context: Context,
  { project, agent, cursor = "project:" }: { project?: string; agent?: string; cursor?: string },
): Promise<ExportPage> {
  const scope = { viewer: context.caller, agent, project: await projectToRead(context, project) };
  const [type, ...place] = cursor.split(":");
  let after = place.join(":");
  for (const section of SECTIONS.slice(SECTIONS.indexOf(sectionOf(type!)))) {
    const { records, last } = await section.page(context, scope, after);
    after = "";
    if (records.length === 0 && last === undefined) continue;
    const following = SECTIONS[SECTIONS.indexOf(section) + 1];
    return {
      records: records.map((fields) => recordOf(section.type, fields)),
      next: last !== undefined ? `${section.type}:${last}` : following ? `${following.type}:` : null,
    };
  }
  return { records: [], next: null };
}

/** All are checked before any is stored. */
export async function mergeRecords(context: Context, records: ExportRecord[], options: MergeOptions): Promise<Merged> {
  const parsed = records.map((record) => ({ type: record.type, fields: parseRecord(record) }));
  const parts: Partial<Merged>[] = [];
  for (const section of SECTIONS) {
    const own = parsed.filter(({ type }) => type === section.type).map(({ fields }) => fields);
    if (own.length > 0) parts.push(await section.merge(context, own, options));
  }
  return sumMerged(...parts);
}
