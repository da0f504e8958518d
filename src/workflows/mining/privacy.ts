import { inChunks } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { counted, say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import type { PathRule, Privacy } from "../../memory/memories/path-rules.ts";
import { IS_MINED, isAtOrBelow, listPathRules, pathRuleRecord, privacyOf } from "../../memory/memories/path-rules.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { column } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { addRecords, amendAll, amendEach, RECORDS_A_TRANSACTION } from "../../store/records/write.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Check } from "../../store/runtime/check.ts";
import type { Context } from "../../store/runtime/context.ts";
import { machineIn } from "./machine.ts";
import type { Filing } from "./upload.ts";

const MOST_NAMED = 10;

export function isOwner({ access, projects }: Caller): boolean {
  return access === "owner" && !projects;
}

/** Whose word holds for each file in this run. Null is for one that is another agent's, and is left out. */
export async function privacyIn(
  { db, caller }: Context,
  filing: Filing,
  machine: string,
  paths: string[],
): Promise<Map<string, Privacy | null>> {
  const { agent } = caller;
  if (filing.private) return new Map(paths.map((path) => [path, { agent, shared: false }]));
  const privacy: Map<string, Privacy | null> = await privacyOf(db, paths, { agent, machine });
  // At the machine's own shell, and in its hooks, a private file is kept up to date for whoever it belongs to.
  for (const [path, word] of privacy)
    if (word?.shared === false && word.agent !== agent && !isOwner(caller)) privacy.set(path, null);
  return privacy;
}

export function below(root: string): Sql {
  const folder = /[/\\]$/.test(root) ? root : root + (root.startsWith("/") ? "/" : "\\");
  return sql`m.source = ${root} or m.source >= ${folder} and m.source < ${`${folder}\u{10ffff}`}`;
}

/** A memory `m` that this machine mined. `orUnheld` adds those of no known machine. */
export function minedOn(machine: string, orUnheld: boolean): Sql {
  const held = sql`exists (select 1 from file_holders where memory = m.id and machine = ${machine})`;
  return orUnheld ? sql`${held} or not exists (select 1 from file_holders where memory = m.id)` : held;
}

/** Makes the shared copies of some files an agent's own, in place, so that what rests on them stays and is hidden too. */
async function takeCopies(context: Context, agent: string, machine: string, files: Sql): Promise<void> {
  const { db, caller } = context;
  const takeable = allOf(
    files,
    IS_MINED,
    sql`m.private = 0 and not exists (select 1 from pages where memory = m.id and vault = 'Ocean')`,
    caller.projects && sql`m.project ${oneOf(caller.projects)}`,
    isOwner(caller) ? sql`m.agent = ${agent} or ${minedOn(machine, true)}` : sql`m.agent = ${agent}`,
  );
  const ids = await column<string>(db, sql`select m.id from memories m where ${takeable}`);
  if (ids.length === 0) return;
  // An earlier release kept a shared copy beside the private one, which alone goes on.
  const doubles = await column<string>(
    db,
    sql`select m.id from memories m where m.id ${oneOf(ids)} and m.state = 'active' and exists (select 1 from memories own
      where own.private = 1 and own.source is not null and own.source = m.source and own.agent = ${agent}
        and own.state = 'active' and own.kind = m.kind and (m.kind = 'document' or own.time = m.time))`,
  );
  const quoting = await column<string>(
    db,
    sql`select distinct r.id from citations c cross join memories r where c.memory ${oneOf(ids)} and r.id = c.derived and r.private = 0`,
  );
  await amendAll(context, memoryTable, [...doubles, ...quoting], "withdraw", { state: "withdrawn" });
  await amendAll(context, memoryTable, [...ids, ...quoting], "update", { private: true, agent });
}

/** For files that are about to be stored as private. Their rule may be younger than a shared copy. */
export function takeCopiesOf(context: Context, agent: string, machine: string, paths: string[]): Promise<void> {
  return takeCopies(context, agent, machine, sql`m.source ${oneOf(paths)}`);
}

/** Records the caller's word on these files and folders, before any of them is read. */
export async function declare(context: Context, roots: string[], shared: boolean, machine: string): Promise<void> {
  const { db, caller } = context;
  const { agent } = caller;
  const bound = isOwner(caller) ? null : machine;
  for (const some of inChunks(roots, RECORDS_A_TRANSACTION)) {
    const rules = some.map(
      (path): PathRule => ({
        id: derivedId("r", agent, path, bound),
        state: "active",
        agent,
        path,
        shared,
        machine: bound,
      }),
    );
    const ids = new Set(rules.map(({ id }) => id));
    await db.write(async (tx) => {
      // A folder that is made private is so throughout. One that is shared keeps the private ones inside it.
      const overruled = (await listPathRules(tx)).filter(
        (rule) =>
          rule.agent === agent &&
          !ids.has(rule.id) &&
          rule.shared !== shared &&
          some.some((root) => (shared ? rule.path === root : isAtOrBelow(rule.path, root))),
      );
      await amendEach(context, tx, pathRuleRecord, overruled, "withdraw", { state: "withdrawn" });
      const known = await findRecords(tx, pathRuleRecord, EVERYTHING, [...ids]);
      await amendEach(context, tx, pathRuleRecord, known, "update", { state: "active", shared });
      for (const { id } of known) ids.delete(id);
      const fresh = rules.filter(({ id }) => ids.has(id));
      await addRecords(context, tx, pathRuleRecord, fresh);
    });
  }
  if (!shared) for (const root of roots) await takeCopies(context, agent, machine, below(root));
}

/** Once these have been read, their current copies are shared. What they replaced while they were private stays so. */
export async function shareCopies(context: Context, roots: string[], machine: string): Promise<void> {
  const { db, caller } = context;
  for (const root of roots) {
    const own = allOf(
      below(root),
      IS_MINED,
      sql`m.private = 1 and m.agent = ${caller.agent} and m.state = 'active' and m.kind <> 'page'`,
    );
    const copies = await listHeads(db, caller, {
      ids: await column(db, sql`select m.id from memories m where ${own}`),
    });
    const privacy = await privacyOf(db, [...new Set(copies.map(({ source }) => source!))], { ...caller, machine });
    const ids = copies.flatMap(({ id, source }) => (privacy.get(source!)?.shared ? id : []));
    await amendAll(context, memoryTable, ids, "update", { private: false });
  }
}

/** For a restore. Call it first, and its result afterwards: going back in time must not share a private path. */
export async function keepingPrivacy(context: Context): Promise<() => Promise<void>> {
  // Shallow ones first, since making a folder private overrules what was shared inside it.
  const rules = (await listPathRules(context.db)).toReversed();
  return async () => {
    for (const { agent, path, shared, machine } of rules) {
      const caller: Caller = { ...context.caller, agent, access: machine === null ? "owner" : "write" };
      await declare({ ...context, caller }, [path], shared, machine ?? machineIn(context));
    }
  };
}

/** Releases up to 0.2.0 stored a private file again, as shared, when a folder above it was mined. */
export async function privacyCheck({ db, caller }: Context): Promise<Check[]> {
  const doubled = await column<string>(
    db,
    sql`select min(m.id) from (select distinct source from memories where private = 1 and source is not null) p
      cross join memories m where m.source = p.source and m.private = 0 and m.kind <> 'page' and ${IS_MINED} group by m.source`,
  );
  const paths = (await listHeads(db, caller, { ids: doubled, states: ANY_STATE })).map(({ source }) => source!);
  const privacy = await privacyOf(db, paths, caller);
  const leaked = paths.filter((path) => privacy.get(path)?.shared === false).sort();
  if (leaked.length === 0) return [];
  const named = leaked.slice(0, MOST_NAMED).map(oneLine).join(", ");
  return [
    {
      name: "private files",
      ok: false,
      detail: say`A shared copy exists of ${counted(leaked.length, "private file")}: ${named}`,
      fix: say("Run `haima mine FOLDER --private` for their folder, or with --shared if everyone may read it."),
    },
  ];
}
