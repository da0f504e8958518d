import { nameKey, startsOf } from "../../base/text/names.ts";
import type { Span } from "../../base/text/periods.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Aliases, aliasesOf, usableAliasesOf } from "./aliases.ts";
import type { Direction, Fact } from "./fact.ts";
import { type FactFilter, hasNames, lengthsOfNames, listFacts } from "./sql.ts";
import { handsOver, LONGEST_DAY, startOf } from "./validity.ts";

const LONGEST_QUERY = 500;

export interface FactQuery {
  /** Without it, all facts. */
  entity?: string;
  direction?: Direction;
  predicate?: string;
  ids?: string[];
  memories?: string[];
  project?: string;
  /** Without it, ended facts too. */
  during?: Span;
  hops?: number;
  order?: "newest" | "timeline";
  limit: number;
  offset?: number;
}

export interface Reached extends Fact {
  direction: "outgoing" | "incoming";
  hop: number;
}

export function instant(time: number): Span {
  return { from: time, to: time + 1 };
}

/** A day is asked about as it closed, or as it stands if it is today. A longer period is asked about whole. */
export function spanToAsk(span: Span, now: number): Span {
  if (span.to - span.from > LONGEST_DAY) return span;
  return instant(span.from <= now && now < span.to ? now : span.to - 1);
}

export function afterHandovers<Held extends Fact>(facts: Held[], aliases: Aliases, during: Span | undefined): Held[] {
  if (!during || during.to - during.from > 1) return facts;
  const slot = (fact: Fact): string => `${aliases.idOf(fact.subject)}\n${nameKey(fact.predicate)}`;
  const arrivals = facts.filter((fact) => during.from - startOf(fact) <= LONGEST_DAY);
  return facts.filter((fact) => !arrivals.some((later) => handsOver(fact, later) && slot(fact) === slot(later)));
}

/** The facts about an entity, and with `hops` those about its neighbours: the nearest first. */
export async function queryFacts(context: Context, query: FactQuery): Promise<Reached[]> {
  const { entity, direction = "both", project, during, hops = 1, order = "newest", limit, offset = 0 } = query;
  const aliases = await aliasesOf(context);
  const filter: FactFilter = {
    predicate: query.predicate && nameKey(query.predicate),
    project,
    during,
    ids: query.ids,
    memories: query.memories,
  };
  const list = async (side: FactFilter, as: Reached["direction"], hop: number): Promise<Reached[]> =>
    (await listFacts(context.db, context.caller, { ...filter, ...side }, { order, limit: offset + limit })).map(
      (fact) => Object.assign(fact, { direction: as, hop }),
    );
  if (entity === undefined) return afterHandovers(await list({}, "outgoing", 1), aliases, during).slice(offset);
  const found = new Map<string, Reached>();
  const visited = new Set<string>();
  let keys = aliases.keysOf(entity);
  for (let hop = 1; hop <= hops && keys.length > 0 && found.size < offset + limit; hop++) {
    for (const key of keys) visited.add(key);
    const outgoing = direction === "incoming" ? [] : await list({ subjects: keys }, "outgoing", hop);
    const isFull = hop === 1 && order === "newest" && outgoing.length === offset + limit;
    const incoming = direction === "outgoing" || isFull ? [] : await list({ objects: keys }, "incoming", hop);
    const facts = afterHandovers([...outgoing, ...incoming], aliases, during);
    if (order === "timeline") facts.sort((a, b) => startOf(a) - startOf(b) || 0);
    for (const fact of facts) if (!found.has(fact.id)) found.set(fact.id, fact);
    const ends = hop < hops ? facts.flatMap(({ subject, object }) => [subject, object]) : [];
    keys = [...new Set(ends.flatMap((name) => aliases.keysOf(name)))].filter((key) => !visited.has(key));
  }
  return [...found.values()].slice(offset, offset + limit);
}

/** The stretches of a text that may be a known name. No word splitting is needed, so no dictionary is loaded. */
async function namesIn(context: Context, text: string): Promise<{ names: string[]; aliases: Aliases }> {
  const key = nameKey(text.slice(0, LONGEST_QUERY).replace(/['’]s\b/g, ""));
  const { starts, ends } = startsOf(key);
  const hashes = starts.map(([hash]) => hash);
  const [known, aliases] = await Promise.all([lengthsOfNames(context.db, hashes), usableAliasesOf(context)]);
  const names = starts.flatMap(([hash, offset]) =>
    [...known.flatMap(({ start, length }) => (start === hash ? length : [])), ...aliases.lengthsAt(hash)]
      .filter((length) => length > 1 && ends.has(offset + length))
      .map((length) => key.slice(offset, offset + length)),
  );
  return { names: [...new Set(names)].filter((name) => !/^\d+$/.test(name)), aliases };
}

/** What holds now of the entities that a query names, for showing beside search results. */
export async function factsNamedIn(
  context: Context,
  text: string,
  project: string | undefined,
  limit: number,
): Promise<{ facts: Fact[]; aliases: Aliases }> {
  if (!(await cachedRead(context.db, hasNames))) return { facts: [], aliases: new Aliases([]) };
  const { names, aliases } = await namesIn(context, text);
  if (names.length === 0) return { facts: [], aliases };
  const keys = names.flatMap((name) => aliases.keysOf(name));
  const during = instant(context.now());
  const list = (side: FactFilter): Promise<Fact[]> =>
    listFacts(context.db, context.caller, { ...side, project, during }, { order: "newest", limit: limit * 2 });
  const outgoing = await list({ subjects: keys });
  const incoming = outgoing.length < limit ? await list({ objects: keys }) : [];
  const facts = [...new Map([...outgoing, ...incoming].map((fact) => [fact.id, fact])).values()];
  const asked = nameKey(text.slice(0, LONGEST_QUERY));
  const isAsked = (fact: Fact): number => Number(asked.includes(nameKey(fact.predicate)));
  const ranked = afterHandovers(facts, aliases, during).sort((a, b) => isAsked(b) - isAsked(a));
  return { facts: ranked.slice(0, limit), aliases };
}
