import { say } from "../../base/locale/say.ts";
import { cutLabel } from "../../base/text/shorten.ts";
import { type FilterInput, filterFields, filterOf, workFields } from "../../memory/memories/fields.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { holdsAny } from "../../memory/memories/sql.ts";
import { unknownProject } from "../../memory/memories/unknown-project.ts";
import type { Context } from "../../store/runtime/context.ts";

type Filters = Record<string, string>;

const FILTER_NAMES = Object.keys({ ...filterFields, ...workFields }) as (keyof FilterInput)[];

/** Each filter that was given, as text. A project's short name is shown as what it was taken for. */
export function filtersIn(input: FilterInput, { project }: MemoryFilter): Filters | undefined {
  let filters: Filters | undefined;
  for (const name of FILTER_NAMES) {
    const value = name === "project" ? project : input[name];
    if (!value) continue;
    const text = Array.isArray(value) ? value.join(", ") : typeof value === "object" ? JSON.stringify(value) : value;
    if (text) filters = { ...filters, [name]: cutLabel(text) };
  }
  return filters;
}

export function describeFilters(filters: Filters): string {
  return Object.entries(filters)
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`)
    .join(", ");
}

/** Why a search found nothing, if that is its filters' doing and not its words'. */
export async function blameFilters(
  context: Context,
  input: FilterInput,
  filter: MemoryFilter,
  filters: Filters,
): Promise<string | undefined> {
  if (await holdsAny(context, filter)) return undefined;
  const unknown = await unknownProject(context, filter.project);
  if (unknown) return unknown;
  for (const name of Object.keys(filters) as (keyof FilterInput)[]) {
    const alone = await filterOf(context, { project: input.project, [name]: input[name] });
    if (!(await holdsAny(context, alone)))
      return say`Nothing stored passes the filter ${describeFilters({ [name]: filters[name]! })}.`;
  }
  return say("Nothing stored passes all of the filters together.");
}
