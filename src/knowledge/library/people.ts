import { column, type Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import { normaliseName, PERSON } from "../../store/runtime/caller.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Entry } from "./entry.ts";

/** The person for whom an agent works. */
export type PersonOf = (agent: string) => string;

/** Every agent is the owner's, but one that was given a token of its own, unless `library.people` says otherwise. */
export async function peopleOf(db: Db, { library }: Config): Promise<PersonOf> {
  const guests = new Set(
    await column<string>(db, sql`select distinct agent from tokens where access <> 'owner' or projects is not null`),
  );
  const named = new Map(
    Object.entries(library.people).flatMap(([person, agents]) =>
      agents.map((agent) => [normaliseName(agent), normaliseName(person)] as const),
    ),
  );
  return (agent) => named.get(agent) ?? (guests.has(agent) ? agent : PERSON);
}

/** It says who someone is or how they like to be served, and not how a project's work is done. */
export function isPersona({ tier, tag, project, origin }: Pick<Entry, "tier" | "tag" | "project" | "origin">): boolean {
  return origin !== "import" && (tier === "user" || tag === "preference" || (project === null && tier !== "memory"));
}

export function holdsFor(entry: Entry, agent: string, personOf: PersonOf): boolean {
  return !isPersona(entry) || personOf(entry.saidBy) === personOf(agent);
}
