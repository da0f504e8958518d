import { type FilterInput, filterFields, filterOf, workFields } from "../memories/fields.ts";
import type { MemoryFilter } from "../memories/memory.ts";
import { holdsAny } from "../memories/sql.ts";
import { unknownProject } from "../memories/unknown-project.ts";
import type { Context } from "../runtime/context.ts";
import { cutLabel } from "../text/shorten.ts";

type Filters = Record<string, string>;

/** Each filter that was given, as text. A project's short name is shown as what it was taken for. */
export function filtersIn(input: FilterInput, { project }: MemoryFilter): Filters | undefined {
  const given: Record<string, unknown> = { ...input, project };
  const entries = Object.keys({ ...filterFields, ...workFields }).flatMap((name): [string, string][] => {
    const value = given[name];
    const text = Array.isArray(value) ? value.join(", ") : typeof value === "object" ? JSON.stringify(value) : value;
    return text ? [[name, cutLabel(String(text))]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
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
      return `Nothing stored passes the filter ${describeFilters({ [name]: filters[name]! })}.`;
  }
  return "Nothing stored passes all of the filters together.";
}
