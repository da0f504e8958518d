import * as z from "zod";
import { allOf, oneOf, raw, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { inWholeExports, seenByUnlimited, visibleTo } from "../../store/records/visibility.ts";

export interface Agent {
  name: string;
  personality: string | null;
  metadata: Record<string, unknown>;
  createdAt: number;
  seenAt: number;
}

/** One entry of an agent's scratch space. */
export interface WorkingState {
  agent: string;
  key: string;
  project: string | null;
  private: boolean;
  text: string;
  time: number;
}

export const agentRecord: RecordKind<Agent> = defineRecord<Agent>({
  name: "agent",
  table: "agents",
  key: ["name"],
  fields: {
    name: field.key,
    personality: field.text.optional().changing(),
    metadata: field.json(() => z.record(z.string(), z.unknown())).changing(),
    createdAt: field.time.combinedBy(Math.min),
    // When it was last seen says nothing of another store, and would make each export differ from the last.
    seenAt: field.time.local(),
  },
  // A token that is limited to projects knows of itself, and of those who have written or been given work in them.
  seenBy: ({ agent, projects }, table) =>
    projects
      ? sql`(${raw(table)}.name = ${agent} or exists (select 1 from memories where agent = ${raw(table)}.name and private = 0 and project ${oneOf(projects)})
        or exists (select 1 from tasks where ${raw(table)}.name in (agent, assignee, claimed_by) and project ${oneOf(projects)}))`
      : allOf(),
  absent: { personality: null, metadata: {} },
  exported: (scope) =>
    allOf(
      inWholeExports(scope),
      seenByUnlimited(scope.viewer),
      scope.agent !== undefined && sql`t.name = ${scope.agent}`,
    ),
  changedAt: ({ personality, metadata, createdAt }) =>
    (personality !== null || Object.keys(metadata).length > 0) && createdAt,
  insert: (tx, rows) =>
    tx.insert(
      "agents",
      rows.map((row) => ({ ...row, seen_at: row.seen_at ?? row.created_at! })),
    ),
});

/** Scratch space. It stays out of the change log, so that clearing it leaves nothing behind. */
export const workingStateRecord: RecordKind<WorkingState> = defineRecord<WorkingState>({
  name: "working_state",
  table: "working_states",
  key: ["agent", "key"],
  fields: {
    agent: field.key,
    project: field.project.changing(),
    private: field.flag.changing(),
    key: field.key,
    time: field.time.changing(),
    text: field.text.changing(),
  },
  seenBy: visibleTo,
  changedAt: ({ time }) => time,
});
