import * as z from "zod";
import type { Row } from "../db/database.ts";
import type { Fact, Merge } from "../facts/fact.ts";
import { deleteFacts, insertFacts, saveMerges } from "../facts/sql.ts";
import { ENTRY_ORIGINS, ENTRY_STATES, IN_NOTES } from "../library/entry.ts";
import { eraseDerived } from "../library/sql.ts";
import type { Link, LinkEnd } from "../links/link.ts";
import { saveLink } from "../links/sql.ts";
import { ANY_STATE } from "../memories/memory.ts";
import { purgeMemories } from "../memories/purge.ts";
import { listHeads } from "../memories/sql.ts";
import { TIERS } from "../runtime/settings/sleep.ts";
import { PRIORITIES, TASK_STATUSES } from "../tasks/task.ts";
import { putRows, TABLES } from "./portable-tables.ts";
import { Instant, Key, type Section } from "./section.ts";
import { Flag, json, laterBy, tableSection } from "./table.ts";

const State = z.enum(["active", "withdrawn"]);
const Share = z.number().min(0).max(1);
const owned = { agent: Key, project: Key.nullish(), private: Flag };

function camelCased<Fields>(row: Row): Fields {
  const camel = (name: string): string => name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [camel(name), value])) as Fields;
}

// When it was last seen says nothing of another store, and would make each export differ from the last.
const agents = tableSection("agent", {
  fields: {
    name: Key,
    personality: z.string().nullish(),
    metadata: json(z.record(z.string(), z.unknown())),
    created_at: Instant,
  },
  prose: ["personality", "metadata"],
  wins: (row, stored) => isBlank(stored) && (!isBlank(row) || Number(row.created_at) < Number(stored.created_at)),
  save: (tx, rows) =>
    putRows(
      tx,
      TABLES.agent,
      rows.map((row) => ({ ...row, seen_at: row.created_at! })),
    ),
});

function isBlank({ personality, metadata }: Row): boolean {
  return personality === null && metadata === "{}";
}

const workingStates = tableSection("working_state", {
  fields: { ...owned, key: Key, time: Instant, text: z.string() },
  prose: ["text"],
  wins: laterBy("time"),
});

const facts = tableSection("fact", {
  fields: {
    id: Key,
    state: State,
    subject: Key,
    predicate: Key,
    object: Key,
    valid_from: Instant.nullish(),
    valid_to: Instant.nullish(),
    superseded_by: Key.nullish(),
    confidence: Share,
    importance: Share,
    source: z.string().nullish(),
    memory: Key.nullish(),
    ...owned,
    recorded_at: Instant,
    updated_at: Instant,
  },
  prose: ["subject", "predicate", "object", "source"],
  kind: "fact",
  restsOn: ["id", "memory"],
  wins: laterBy("updated_at"),
  async save(tx, rows) {
    const given = rows.map((row) => camelCased<Fact>(row));
    const ids = given.flatMap(({ memory }) => memory ?? []);
    const present = new Set((await listHeads(tx, null, { ids, states: ANY_STATE })).map(({ id }) => id));
    await deleteFacts(
      tx,
      given.map(({ id }) => id),
    );
    // A fact is hidden with its memory, so one whose memory did not come along must stand alone.
    await insertFacts(
      tx,
      given.map((fact) => (present.has(fact.memory ?? "") ? fact : { ...fact, memory: null })),
    );
  },
});

const entityMerges = tableSection("entity_merge", {
  fields: { id: Key, state: State, name: Key, merged_into: Key, agent: Key, time: Instant },
  prose: ["name", "merged_into"],
  kind: "merge",
  wins: laterBy("time"),
  save: (tx, rows) =>
    saveMerges(
      tx,
      rows.map((row) => ({ ...row, into: row.merged_into }) as unknown as Merge),
    ),
});

function endFields(end: string): z.ZodRawShape {
  const optional = ["project", "memory", "origin"].map((name) => [`${end}_${name}`, Key.nullish()]);
  return { [`${end}_topic`]: Key, ...Object.fromEntries(optional) };
}

function endOf(row: Row, end: string): LinkEnd {
  return Object.fromEntries(
    ["project", "topic", "memory", "origin"].map((name) => [name, row[`${end}_${name}`]]),
  ) as never;
}

const links = tableSection("link", {
  fields: {
    id: Key,
    state: State,
    label: z.string(),
    ...endFields("from"),
    ...endFields("to"),
    agent: Key,
    created_at: Instant,
    updated_at: Instant,
  },
  prose: ["label"],
  kind: "link",
  restsOn: ["from_memory", "to_memory"],
  wins: laterBy("updated_at"),
  async save(tx, rows) {
    for (const row of rows)
      await saveLink(tx, { ...camelCased<Link>(row), from: endOf(row, "from"), to: endOf(row, "to") });
  },
});

const TaskEvent = z.looseObject({ status: z.enum(TASK_STATUSES), time: z.number(), agent: Key, note: z.string() });

const tasks = tableSection("task", {
  fields: {
    id: Key,
    state: State,
    status: z.enum(TASK_STATUSES),
    title: z.string(),
    description: z.string(),
    criteria: json(z.array(z.string())),
    priority: z.enum(PRIORITIES),
    assignee: Key.nullish(),
    claimed_by: Key.nullish(),
    lease_until: Instant.nullish(),
    ...owned,
    created_at: Instant,
    updated_at: Instant,
    history: json(z.array(TaskEvent)),
  },
  prose: ["title", "description", "criteria", "history"],
  kind: "task",
  wins: laterBy("updated_at"),
});

const libraryEntries = tableSection("library_entry", {
  fields: {
    id: Key,
    state: z.enum(ENTRY_STATES),
    tier: z.enum(TIERS),
    tag: Key,
    origin: z.enum(ENTRY_ORIGINS),
    ...owned,
    shared: Flag,
    time: Instant,
    touched: Instant,
    digest: Key,
    topic: z.string(),
    gist: z.string(),
    text: z.string(),
  },
  prose: ["topic", "gist", "text"],
  // A line that was taken out of either library stays out.
  wins: (row, stored) =>
    ["removed", "superseded"].includes(row.state as string) && IN_NOTES.includes(stored.state as never),
});

const citations = tableSection("citation", {
  fields: { derived: Key, memory: Key, basis: Flag },
  restsOn: ["memory", "derived"],
  // What was made from a memory that is purged here has arrived before its citation, and goes again.
  async refused(context, rows, kinds) {
    const ids = rows.flatMap(({ derived, basis }) => (basis ? [derived as string] : []));
    await context.db.write((tx) => eraseDerived(tx, ids, []));
    const reflections = await listHeads(context.db, null, { ids, kinds: ["reflection"], states: ANY_STATE });
    if (reflections.length > 0) await purgeMemories(context, reflections, kinds);
  },
});

export const TABLE_SECTIONS: Section[] = [
  agents,
  workingStates,
  facts,
  entityMerges,
  links,
  tasks,
  libraryEntries,
  citations,
];
