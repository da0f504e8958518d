import { hasEnded } from "../../base/processes.ts";
import { type Db, first } from "../db/database.ts";
import { sql } from "../db/sql.ts";

/** How long a job or a vault waits for a holder that has hung, or has died on another machine. */
export const LEASE_MS = 45_000;

export interface JobState {
  name: string;
  holder: string | null;
  /** In the future while a process is running it. */
  heldUntil: number;
  watermark: string | null;
  lastRun: number | null;
  lastError: string | null;
  /** Failed runs in a row. */
  failures: number;
}

const COLUMNS = sql`name, holder, held_until as "heldUntil", watermark, last_run as "lastRun", last_error as "lastError", failures`;

/** A lease that would run far longer than any is given for was taken under a wrong clock, and does not count. */
export function isLeased(state: JobState | undefined, now: number): boolean {
  if (state === undefined || state.heldUntil <= now || state.heldUntil > now + 2 * LEASE_MS) return false;
  return !hasEnded(state.holder ?? "");
}

export function listJobs(db: Db): Promise<JobState[]> {
  return db.all(sql`select ${COLUMNS} from jobs where name not like '%:%' order by name`);
}

export function findJob(db: Db, name: string): Promise<JobState | undefined> {
  return first(db, sql`select ${COLUMNS} from jobs where name = ${name}`);
}

/** Undefined while another holds the lease, or when `isWanted` turns down the state found under the lock. */
export function takeLease(
  db: Db,
  name: string,
  holder: string,
  now: number,
  isWanted: (state: JobState) => boolean,
): Promise<JobState | undefined> {
  return db.write(async (tx) => {
    await tx.insert("jobs", [{ name }], sql`on conflict (name) do nothing`);
    const state = (await findJob(tx, name))!;
    if ((isLeased(state, now) && state.holder !== holder) || !isWanted(state)) return undefined;
    await tx.run(sql`update jobs set holder = ${holder}, held_until = ${now + LEASE_MS} where name = ${name}`);
    return state;
  });
}

/** False when the lease has passed to another. */
export async function renewLease(db: Db, name: string, holder: string, until: number): Promise<boolean> {
  return (await db.run(sql`update jobs set held_until = ${until} where name = ${name} and holder = ${holder}`)) > 0;
}

/** False when the lease has passed to another. */
export async function saveWatermark(db: Db, name: string, holder: string, watermark: string | null): Promise<boolean> {
  return (await db.run(sql`update jobs set watermark = ${watermark} where name = ${name} and holder = ${holder}`)) > 0;
}

/** Without an outcome the run was interrupted, and stays due. */
export async function releaseLease(
  db: Db,
  name: string,
  holder: string,
  outcome?: { time: number; error: string | null },
): Promise<void> {
  const recorded = outcome
    ? sql`, last_run = ${outcome.time}, last_error = ${outcome.error},
        failures = ${outcome.error === null ? sql`0` : sql`failures + 1`}`
    : sql``;
  await db.run(
    sql`update jobs set holder = null, held_until = 0 ${recorded} where name = ${name} and holder = ${holder}`,
  );
}
