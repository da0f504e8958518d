import { extname } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import type { Context } from "../../store/runtime/context.ts";
import { contextsOf } from "./context-sql.ts";
import type { MemoryFilter } from "./memory.ts";

/** Dotted paths and what must stand there, or the same as `path=value,path=value`. */
export type ContextFilter = Record<string, unknown> | string;

export interface ContextValue {
  path: string;
  value: string;
  count: number;
  latest: number;
}

/** Every plain value under its dotted path; a list's items share the list's. */
function* leavesOf(value: unknown, path = ""): Generator<[path: string, value: string]> {
  if (Array.isArray(value)) for (const item of value) yield* leavesOf(item, path);
  else if (typeof value !== "object" || value === null) yield [path, String(value)];
  else for (const [key, inner] of Object.entries(value)) yield* leavesOf(inner, path ? `${path}.${key}` : key);
}

function pairsOf(filter: ContextFilter): [string, string][] {
  if (typeof filter !== "string") return [...leavesOf(filter)];
  try {
    if (filter.trimStart().startsWith("{")) return [...leavesOf(JSON.parse(filter))];
    return filter.split(/,(?=[^,=]+=)/).map((pair) => {
      const [, path, value] = /^([^=]+)=(.*)$/s.exec(pair.trim())!;
      return [path!.trim(), value!.trim()];
    });
  } catch {
    throw new HaimaError(
      "INVALID_INPUT",
      "context: not a filter.",
      "Write path=value, as in branch=main, or a JSON object.",
    );
  }
}

/** Narrows a filter to memories whose context has, at every path given, one of the values given. Case is ignored. */
export async function withContext(
  { db, caller }: Context,
  filter: MemoryFilter,
  wanted: ContextFilter,
): Promise<MemoryFilter> {
  const values = new Map<string, Set<string>>();
  for (const [path, value] of pairsOf(wanted))
    values.set(path, (values.get(path) ?? new Set<string>()).add(value.toLowerCase()));
  if (values.size === 0) return filter;
  const ids: string[] = [];
  for await (const page of contextsOf(db, caller, { states: ["active", "superseded"], ...filter })) {
    for (const { id, context } of page) {
      const met = [...leavesOf(context)].filter(([path, value]) => values.get(path)?.has(value.toLowerCase()));
      if (new Set(met.map(([path]) => path)).size === values.size) ids.push(id);
    }
  }
  return { ...filter, ids };
}

/** How many memories have each value at each path, commonest first. */
export async function summariseContexts({ db, caller }: Context, filter: MemoryFilter): Promise<ContextValue[]> {
  const tallies = new Map<string, ContextValue>();
  for await (const page of contextsOf(db, caller, filter)) {
    for (const { context, time } of page) {
      // A turn's work is told by recaps.
      const leaves = [...leavesOf(context)].filter(([path]) => !path.startsWith("work."));
      const types = leaves
        .filter(([path]) => path === "files")
        .map(([, file]) => ["file_types", extname(file)] as const);
      for (const [key, [path, value]] of new Map([...leaves, ...types].map((leaf) => [leaf.join("="), leaf]))) {
        const { count = 0, latest = time } = tallies.get(key) ?? {};
        tallies.set(key, { path, value, count: count + 1, latest: Math.max(latest, time) });
      }
    }
  }
  return [...tallies]
    .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
    .map(([, tally]) => tally);
}
