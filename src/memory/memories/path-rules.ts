import { groupBy } from "../../base/group-by.ts";
import { column, type Db } from "../../store/db/database.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { inWholeExports } from "../../store/records/visibility.ts";

/** An agent's word on a file or folder: what is read from it is private to that agent, or is shared again. */
export interface PathRule {
  id: string;
  state: "active" | "withdrawn";
  agent: string;
  path: string;
  shared: boolean;
  /** Without an owner's access it binds others on this machine alone, since on a server their paths may be the same. */
  machine: string | null;
}

export const pathRuleRecord: RecordKind<PathRule> = defineRecord<PathRule>({
  name: "path_rule",
  table: "path_rules",
  fields: {
    id: field.key,
    state: field.state,
    agent: field.key,
    path: field.key,
    shared: field.flag.changing(),
    machine: field.key.optional(),
  },
  seenBy: ({ agent }, table) => sql`${raw(table)}.agent = ${agent}`,
  describe: ({ path, shared }) => `${path} is ${shared ? "shared" : "private"}.`,
  exported: inWholeExports,
});

/** A memory `m` that was read from a file, as opposed to one that only names it. */
export const IS_MINED: Sql = sql`m.kind not in ('note', 'diary', 'reflection')`;

/** Paths come from any machine, so either separator counts. */
export function isAtOrBelow(path: string, root: string): boolean {
  return path.startsWith(root) && (path.length === root.length || /[/\\]/.test(path[root.length]! + root.at(-1)));
}

export function listPathRules(db: Db): Promise<PathRule[]> {
  return selectRecords(db, pathRuleRecord, sql`t.state = 'active' order by length(t.path) desc, t.id`);
}

/** Whose private file it is, or who has said that it is shared. */
export type Privacy = { shared: false; agent: string } | { shared: true; agents: string[] };

/**
 * Whose word holds for each of these files; those that nobody has spoken for are left out. An agent's deepest rule is
 * its word, a private one outweighs another agent's shared one, and a file that has a private copy needs no rule.
 */
export async function privacyOf(
  db: Db,
  paths: string[],
  reader: { agent?: string; machine?: string } = {},
): Promise<Map<string, Privacy>> {
  const rules = await listPathRules(db);
  const copies = await db.all<{ source: string; agent: string }>(sql`select distinct m.source, m.agent from memories m
    where m.private = 1 and m.source is not null and m.source ${oneOf(paths)}
      and m.state <> 'withdrawn' and m.kind <> 'page' and ${IS_MINED} order by m.agent`);
  const privacy = new Map<string, Privacy>();
  if (rules.length + copies.length === 0) return privacy;
  const isNarrow = ({ agent, machine }: Partial<PathRule>): boolean => Boolean(machine) && agent !== reader.agent;
  const others = sql`select distinct m.source from memories m
    where ${allOf(sql`m.source ${oneOf(paths)} and m.private = 0 and m.state = 'active'`, IS_MINED)}`;
  // Such a rule must not take over a file that others had shared before it.
  const shared = new Set(rules.some(isNarrow) ? await column<string>(db, others) : []);
  const copiesOf = groupBy(copies, ({ source }) => source);
  for (const path of paths) {
    const covering = rules.filter((rule) => isAtOrBelow(path, rule.path));
    const unspoken = (copiesOf.get(path) ?? []).map(({ agent }) => ({ agent, shared: false, machine: null }));
    const words = [...groupBy([...covering, ...unspoken], ({ agent }) => agent).values()]
      .map(([deepest]) => deepest!)
      .filter((word) => !isNarrow(word) || (word.machine === reader.machine && !shared.has(path)))
      .sort((a, b) => Number(b.agent === reader.agent) - Number(a.agent === reader.agent));
    const keeper = words.find((one) => !one.shared);
    if (keeper) privacy.set(path, { shared: false, agent: keeper.agent });
    else if (words.length > 0) privacy.set(path, { shared: true, agents: words.map(({ agent }) => agent) });
  }
  return privacy;
}
