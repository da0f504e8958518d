import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { nameKey, startsOf } from "../../base/text/names.ts";
import type { Db } from "../../store/db/database.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineService } from "../../store/runtime/context.ts";
import { keysSeenBy, listMerges, mergesVersion } from "./sql.ts";

const AliasTable = z.record(z.string(), z.union([z.array(z.string()), z.string()])).nullable();

interface Entity {
  name: string;
  keys: string[];
}

/** Which names are one entity, by `aliases.yaml` and by merges. */
export class Aliases {
  private readonly entities = new Map<string, Entity>();
  private readonly lengths = new Map<number, Set<number>>();

  constructor(pairs: [alias: string, name: string][]) {
    for (const [alias, name] of pairs) {
      const [from, into] = [this.entityOf(alias), this.entityOf(name)];
      // They are one entity already, as with two spellings of a name, and it goes by this one from now on.
      if (from.keys[0] === into.keys[0]) {
        this.entities.set(into.keys[0]!, Object.assign(into, { name }));
        continue;
      }
      into.keys.push(...from.keys);
      for (const key of [into.keys[0]!, ...from.keys]) this.entities.set(key, into);
    }
    for (const key of this.entities.keys()) {
      const start = startsOf(key).starts[0]?.[0] ?? 0;
      this.lengths.set(start, (this.lengths.get(start) ?? new Set<number>()).add(key.length));
    }
  }

  private entityOf(name: string): Entity {
    const key = nameKey(name);
    return this.entities.get(key) ?? { name, keys: [key] };
  }

  /** The keys of every spelling, the entity's own first. */
  keysOf(name: string): string[] {
    return this.entityOf(name).keys;
  }

  idOf(name: string): string {
    return this.keysOf(name)[0]!;
  }

  /** The name that the entity goes by: this one, unless it is an alias. */
  nameOf(name: string): string {
    return this.entityOf(name).name;
  }

  lengthsAt(start: number): Iterable<number> {
    return this.lengths.get(start) ?? [];
  }
}

async function readTable(path: string): Promise<[string, string][]> {
  const [{ parse }, { decode }] = await Promise.all([import("yaml"), import("../../outside/sources/decode.ts")]);
  try {
    const table = AliasTable.parse(parse(decode(readFileSync(path)), { schema: "failsafe" }));
    return Object.entries(table ?? {}).flatMap(([name, aliases]) =>
      (Array.isArray(aliases) ? aliases : aliases.split(/[,，、]/))
        .filter((alias) => alias.trim())
        .map((alias): [string, string] => [alias, name]),
    );
  } catch (error) {
    const cause = error instanceof z.ZodError ? "it is not a table of names" : messageOf(error).split("\n")[0];
    throw new HaimaError("INVALID_CONFIG", `${path}: ${cause}`, "Write each line as `Name: [alias, another]`.");
  }
}

const cacheOf = defineService(
  (): { version: string; pairs: [string, string][]; aliases: Aliases; fault?: unknown } => ({
    version: "",
    pairs: [],
    aliases: new Aliases([]),
  }),
);

/** Current at every call. A damaged file is left out, since search and wake-up must not fail over it. */
export async function usableAliasesOf(context: Context, db: Db = context.db): Promise<Aliases> {
  const cache = cacheOf(context);
  const path = join(context.config.home, "aliases.yaml");
  const file = statSync(path, { throwIfNoEntry: false });
  const version = `${await cachedRead(db, mergesVersion)} ${file?.mtimeMs} ${file?.size}`;
  if (version !== cache.version) {
    const merges = (await listMerges(db)).filter(({ state }) => state === "active");
    const [table] = await Promise.allSettled([file ? readTable(path) : []]);
    const pairs = merges.map(({ name, into }): [string, string] => [name, into]);
    cache.pairs = [...(table.status === "fulfilled" ? table.value : []), ...pairs];
    cache.aliases = new Aliases(cache.pairs);
    cache.fault = table.status === "rejected" ? table.reason : undefined;
    cache.version = version;
  }
  if (!context.caller.projects || cache.pairs.length === 0) return cache.aliases;
  // Merges span projects, so a limited token is told only of the names that its own facts use.
  const { aliases } = cache;
  const own = new Set(await keysSeenBy(db, context.caller, cache.pairs.flat().map(nameKey)));
  const members = cache.pairs.flat().map((name): [string, string | undefined] => {
    const candidates = [aliases.nameOf(name), ...aliases.keysOf(name)];
    return [name, candidates.find((candidate) => own.has(nameKey(candidate)))];
  });
  return new Aliases(members.filter((pair): pair is [string, string] => pair[1] !== undefined));
}

/** The same, but it refuses a damaged file, naming the fault. */
export async function aliasesOf(context: Context, db: Db = context.db): Promise<Aliases> {
  const aliases = await usableAliasesOf(context, db);
  const { fault } = cacheOf(context);
  if (fault) throw fault;
  return aliases;
}
