import type { Verdict } from "../../knowledge/library/admit.ts";
import type { StatedFact } from "../../knowledge/library/claims.ts";
import { allocate } from "../../store/db/counters.ts";
import { column, type Db, first, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { countChanges, isUndone } from "../../store/records/batches.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { Counts, type RunRecord, type Trail } from "./state.ts";

const VERDICTS_KEPT = 5_000;
const RUNS_KEPT = 2_000;

const TRAIL = sql`t.id, t.kind, t.project, t.agent, t.source, t.newest, t.watermark, t.attempts, t.retry_at as "retryAt",
  t.state, t.active_at as "activeAt", t.busy, t.sample, t.sampled_at as "sampledAt", t.samples,
  t.quiet_rounds as "quietRounds"`;

async function selectTrails(db: Db, rest: Sql): Promise<Trail[]> {
  const rows = await db.all<Omit<Trail, "busy"> & { busy: number }>(sql`select ${TRAIL} from sleep_trails t ${rest}`);
  return rows.map((row) => ({ ...row, busy: row.busy === 1 }));
}

export function trailsNamed(db: Db, ids: string[]): Promise<Trail[]> {
  return selectTrails(db, sql`where t.id ${oneOf(ids)}`);
}

export function recentConversations(db: Db, viewer: Viewer, limit: number, offset: number): Promise<Trail[]> {
  return selectTrails(
    db,
    sql`where exists (select 1 from memories m where m.conversation = t.id and m.state = 'active'
        and ${visibleTo(viewer, "m")})
      order by t.active_at desc, t.newest desc limit ${limit} offset ${offset}`,
  );
}

/** Trails with something after their watermark, in the order in which they were said. */
export function waitingTrails(db: Db, due?: { idleSince: number; now: number }): Promise<Trail[]> {
  const isDue = allOf(due && sql`t.active_at <= ${due.idleSince} and t.retry_at <= ${due.now}`);
  return selectTrails(
    db,
    sql`where t.newest > t.watermark and ${isDue}
      order by coalesce((select m.time from memories m where m.num = t.newest), t.active_at), t.newest`,
  );
}

export function unfinishedTrails(db: Db): Promise<Trail[]> {
  return selectTrails(db, sql`where t.state in ('running', 'probing', 'suspect')`);
}

export async function latestActivity(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(active_at) from sleep_trails where state <> 'stalled'`)) ?? 0;
}

/** Read them in the same transaction, since this writes every column. */
export function saveTrails(tx: Db, trails: Trail[]): Promise<void> {
  return tx.insert(
    "sleep_trails",
    trails.map(({ retryAt, activeAt, busy, sampledAt, quietRounds, ...same }) => ({
      ...same,
      retry_at: retryAt,
      active_at: activeAt,
      busy: Number(busy),
      sampled_at: sampledAt,
      quiet_rounds: quietRounds,
    })),
    sql`on conflict (id) do update set project = excluded.project, source = excluded.source, newest = excluded.newest,
      state = excluded.state, active_at = excluded.active_at, busy = excluded.busy, sample = excluded.sample,
      sampled_at = excluded.sampled_at, samples = excluded.samples, quiet_rounds = excluded.quiet_rounds`,
  );
}

export async function saveProgress(tx: Db, { id, watermark, attempts, retryAt }: Trail): Promise<void> {
  await tx.run(
    sql`update sleep_trails set watermark = ${watermark}, attempts = ${attempts}, retry_at = ${retryAt} where id = ${id}`,
  );
}

export async function lastMemory(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(num) from memories`)) ?? 0;
}

/** Those that an earlier release put into wake-up, and no person approved. */
export function unweighedEntries(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select e.id from library_entries e where e.strength is null and e.origin in ('rule', 'model')
      and e.state in ('indexed', 'demoted', 'archived') and e.doubt is null
      and not exists (select 1 from changes c where c.target = e.id and c.action = 'approve')`,
  );
}

export function projectsChanged(db: Db, since: number): Promise<(string | null)[]> {
  return column(
    db,
    sql`select m.project from changes c cross join memories m where c.seq > ${since} and m.id = c.target and m.kind = 'note'
      union select e.project from changes c cross join library_entries e where c.seq > ${since} and e.id = c.target`,
  );
}

export interface QueuedClaim extends StatedFact {
  id: string;
  memory: string;
  origin: "rule" | "model";
}

export function queueClaims(tx: Db, claims: QueuedClaim[]): Promise<void> {
  const rows = claims.map((claim) => ({ ...claim }));
  return tx.insert("sleep_claims", rows, sql`on conflict (id) do nothing`);
}

/** In the order in which they were said. */
export function queuedClaims(db: Db): Promise<QueuedClaim[]> {
  return db.all(sql`select c.id, c.memory, c.origin, c.subject, c.predicate, c.object, c.replaces
    from sleep_claims c cross join memories m where m.id = c.memory order by m.time, m.num, c.id`);
}

export async function dropClaims(tx: Db, ids: string[]): Promise<void> {
  await tx.run(sql`delete from sleep_claims where id ${oneOf(ids)}`);
}

export async function saveRun(
  tx: Db,
  { id, trigger, deep, state, startedAt, endedAt, ...rest }: RunRecord,
): Promise<void> {
  const [counts, skipped] = [JSON.stringify(rest.counts), JSON.stringify(rest.skipped)];
  const isKnown = await tx.run(sql`update sleep_runs set state = ${state}, ended_at = ${endedAt}, counts = ${counts},
    skipped = ${skipped}, cause = ${trigger}, deep = ${Number(deep)} where id = ${id}`);
  if (isKnown) return;
  const seq = await allocate(tx, "sleep_runs", 1);
  await tx.insert("sleep_runs", [
    { id, seq, cause: trigger, deep: Number(deep), state, started_at: startedAt, ended_at: endedAt, counts, skipped },
  ]);
  await tx.run(sql`delete from sleep_runs where seq <= ${seq - RUNS_KEPT}`);
}

/** For whoever has just taken the lease: a run that still says it is running has lost its process. */
export async function markInterrupted(db: Db): Promise<void> {
  await db.run(sql`update sleep_runs set state = 'interrupted' where state = 'running'`);
}

type RunRow = Omit<RunRecord, "deep" | "counts" | "skipped"> &
  Record<"counts" | "skipped", string> &
  Record<"deep" | "undone" | "changes", number>;

/** Newest first. */
export async function listRuns(
  db: Db,
  id: string | undefined,
  limit: number,
  offset = 0,
): Promise<(RunRecord & { undone: boolean; changes: number })[]> {
  const rows = await db.all<RunRow>(
    sql`select r.id, r.cause as "trigger", r.deep, r.state, r.started_at as "startedAt", r.ended_at as "endedAt", r.counts,
      r.skipped, ${isUndone(sql`r.id`)} as undone, ${countChanges(sql`r.id`)} as changes
      from sleep_runs r where ${allOf(id !== undefined && sql`r.id = ${id}`)}
      order by r.seq desc limit ${limit} offset ${offset}`,
  );
  return rows.map((row) => ({
    ...row,
    deep: row.deep === 1,
    undone: row.undone === 1,
    counts: Counts.parse(JSON.parse(row.counts)),
    skipped: JSON.parse(row.skipped),
  }));
}

export async function insertVerdict(tx: Db, run: string, verdict: Verdict): Promise<void> {
  const seq = await allocate(tx, "sleep_verdicts", 1);
  await tx.insert("sleep_verdicts", [{ ...verdict, seq, run, accepted: Number(verdict.accepted) }]);
  await tx.run(sql`delete from sleep_verdicts where seq <= ${seq - VERDICTS_KEPT}`);
}

export async function listVerdicts(db: Db, run: string, limit: number, offset = 0): Promise<Verdict[]> {
  const rows = await db.all<Omit<Verdict, "accepted"> & { accepted: number }>(
    sql`select accepted, reason, entry, memory from sleep_verdicts where run = ${run} order by seq limit ${limit} offset ${offset}`,
  );
  return rows.map((row) => ({ ...row, accepted: row.accepted === 1 }));
}

export interface Day {
  day: string;
  calls: number;
  tokens: number;
  accepted: number;
  rejected: number;
}

export function addToDay(tx: Db, day: string, amounts: Partial<Omit<Day, "day">>): Promise<void> {
  return tx.insert(
    "sleep_days",
    [{ day, calls: 0, tokens: 0, accepted: 0, rejected: 0, ...amounts }],
    sql`on conflict (day) do update set calls = sleep_days.calls + excluded.calls,
      tokens = sleep_days.tokens + excluded.tokens, accepted = sleep_days.accepted + excluded.accepted,
      rejected = sleep_days.rejected + excluded.rejected`,
  );
}

export async function tokensOn(db: Db, day: string): Promise<number> {
  return (await first<Day>(db, sql`select tokens from sleep_days where day = ${day}`))?.tokens ?? 0;
}

export function listDays(db: Db, since: string): Promise<Day[]> {
  return db.all(sql`select day, calls, tokens, accepted, rejected from sleep_days where day >= ${since} order by day`);
}

/** A claim that waits for the graph quotes its memory, and so goes with it. */
export const claimsOfMemories: Dependent = {
  async onPurge(_context, tx, kind, records) {
    if (kind.name === "memory")
      await tx.run(sql`delete from sleep_claims where memory ${oneOf(records.map(({ id }) => id as string))}`);
    return undefined;
  },
};
