import { rounded } from "../../base/text/rounding.ts";
import type { InputOf, OutputOf } from "../app/operations.ts";
import type { Session } from "../client/tool.ts";

export type Memory = OutputOf<"list_memories">["memories"][number];

export interface Match {
  memory: Memory;
  /** A short memory whole, or the passage that matched in a long one. */
  text: string;
  passage: OutputOf<"search">["results"][number];
  /** From 0 to 1: its score over the best hit's. These systems expect a similarity, and scores have no ceiling. */
  relevance: number;
}

const WHOLE_MEMORY_TOKENS = 1_000;
const LARGEST_BUDGET = 20_000;
const PAGE = 1_000;

/** The wing that stands for memories of no project. */
const GLOBAL_WING = "global";

export function wingOf({ project }: { project: string | null }): string {
  return project ?? GLOBAL_WING;
}

export function placeOf(wing?: string, room?: string): { project?: string; global?: true; topic?: string } {
  return wing === GLOBAL_WING ? { global: true, topic: room } : { project: wing, topic: room };
}

/** The best `limit` memories that `keep` accepts, each once. */
export async function findMatches(
  { call }: Session,
  { global, limit, ...search }: InputOf<"search"> & { limit: number; global?: true },
  keep?: (passage: Match["passage"]) => boolean,
): Promise<Match[]> {
  // Several passages may be of one memory.
  const wanted = Math.min(100, global || keep ? 100 : limit * 3);
  const { results } = await call("search", { ...search, copies: true, limit: wanted, budget: LARGEST_BUDGET });
  const passages = results
    .filter((passage, index) => results.findIndex(({ id }) => id === passage.id) === index)
    .filter((passage) => (!global || passage.project === null) && (keep?.(passage) ?? true))
    .slice(0, limit);
  if (passages.length === 0) return [];
  const ids = passages.map(({ id }) => id);
  const { memories } = await call("list_memories", { ids, limit: ids.length, budget: WHOLE_MEMORY_TOKENS });
  return passages.flatMap((passage) => {
    const memory = memories.find(({ id }) => id === passage.id);
    if (!memory) return [];
    const text = memory.text.length === memory.length ? memory.text : passage.text;
    return { memory, text, passage, relevance: rounded(passage.score / passages[0]!.score || 0) };
  });
}

export async function* allMemories({ call }: Session, filter: InputOf<"list_memories">): AsyncIterable<Memory> {
  for (let offset = 0, total = 1; offset < total; offset += PAGE) {
    const page = await call("list_memories", { ...filter, limit: PAGE, offset });
    total = page.total;
    yield* page.memories;
  }
}

export async function* allSources(
  { call }: Session,
  project?: string,
): AsyncIterable<{ source: string; count: number }> {
  for (let offset: number | null = 0; offset !== null; ) {
    const page: OutputOf<"browse"> = await call("browse", { view: "sources", project, limit: PAGE, offset });
    yield* page.items.map(({ name, count }) => ({ source: name!, count: count! }));
    offset = page.next_offset;
  }
}

/** By haima's id, or by the one that it had in the system it was imported from. */
export async function memoryNamed({ call }: Session, system: string, name: string): Promise<Memory | undefined> {
  const [own] = (await call("list_memories", { ids: [name] })).memories;
  return own ?? (await call("list_memories", { imported_as: `${system}:${name}` })).memories[0];
}

/** Stores a note, unless the same text is already filed in the same place. */
export async function fileOnce({ call }: Session, note: InputOf<"remember">): Promise<{ id: string; isNew: boolean }> {
  const { text, project, global, topic } = note;
  const [known] = text.trim()
    ? (await call("list_memories", { text, project, global, topic, budget: 1 })).memories
    : [];
  return known ? { id: known.id, isNew: false } : { id: (await call("remember", note)).id, isNew: true };
}

/** Sums of `count` by name, the largest first. */
export function totals<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
  countOf: (item: Item) => number = () => 1,
): Record<string, number> {
  const sums = new Map<string, number>();
  for (const item of items) sums.set(nameOf(item), (sums.get(nameOf(item)) ?? 0) + countOf(item));
  return Object.fromEntries([...sums].sort((a, b) => b[1] - a[1]));
}
