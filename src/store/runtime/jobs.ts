import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { processName } from "../../base/processes.ts";
import type { Db } from "../db/database.ts";
import type { Config } from "../settings/settings.ts";
import type { Runtime } from "./context.ts";
import { followSettings } from "./follow-settings.ts";
import {
  findJob,
  isLeased,
  type JobState,
  LEASE_MS,
  releaseLease,
  renewLease,
  saveWatermark,
  takeLease,
} from "./leases.ts";
import { upkeepOf } from "./upkeep.ts";

const RENEW_MS = 10_000;
const TICK_MS = 2_000;
const FIRST_RETRY_MS = 10_000;
const LAST_RETRY_MS = 900_000;
const WAIT_STEP_MS = 100;
const LONGEST_TURN_MS = 50;

export interface Lease {
  /** What was last saved under this name, by any process. */
  readonly watermark: string | null;
  /** Throws when the lease was lost. Given a transaction, it commits with that work or rolls it back. */
  save(watermark: string | null, tx?: Db): Promise<void>;
  /** Aborted at shutdown and when the lease is lost. Long work checks it between steps. */
  signal: AbortSignal;
}

/** Background work, done by one process at a time. It may be cut short at any point, so it must be safe to repeat. */
export interface Job {
  name: string;
  /** The pause between runs in milliseconds. Undefined turns the job off. */
  every(config: Config): number | undefined;
  /** Left to `serve` while one is alive, so that one process holds the model and not ten. */
  prefersServer?: boolean;
  /** Run by the process for upkeep, which finds it by its name. */
  isHandedOver?: boolean;
  /** A cheap read, made beside requests. While it is false, nothing is written, loaded or started. */
  hasWork?(runtime: Runtime, watermark: string | null): Promise<boolean>;
  run(runtime: Runtime, lease: Lease): Promise<unknown>;
}

export interface JobOutcome {
  name: string;
  error?: string;
}

type Work<Result> = (lease: Lease) => Promise<Result>;

async function tryLease<Result>(
  { db, now }: Runtime,
  name: string,
  work: Work<Result>,
  isWanted: (state: JobState) => boolean,
  stop?: AbortSignal,
): Promise<{ result: Result } | undefined> {
  const holder = `${randomId("h")} ${processName()}`;
  const state = await takeLease(db, name, holder, now(), isWanted);
  if (!state) return undefined;
  const ended = new AbortController();
  const lost = new HaimaError(
    "CONFLICT",
    say`Another process took over the job "${name}".`,
    "It carries on from here.",
  );
  const onStop = (): void => ended.abort();
  stop?.addEventListener("abort", onStop);
  if (stop?.aborted) onStop();
  const renewal = setInterval(async () => {
    // A database that is briefly away has not given the lease to anyone.
    if (!(await renewLease(db, name, holder, now() + LEASE_MS).catch(() => true))) ended.abort(lost);
  }, RENEW_MS).unref();
  let turnBegan = performance.now();
  const lease = {
    watermark: state.watermark,
    signal: ended.signal,
    async save(watermark: string | null, tx: Db = db): Promise<void> {
      if (!(await saveWatermark(tx, name, holder, watermark))) throw lost;
      lease.watermark = watermark;
      // SQLite never makes work wait, so without this neither the renewal nor a stop would get a turn.
      if (performance.now() - turnBegan > LONGEST_TURN_MS) turnBegan = await nextTurn().then(() => performance.now());
    },
  };
  let error: string | null = null;
  try {
    return { result: await work(lease) };
  } catch (thrown) {
    error = messageOf(thrown).replaceAll("\0", "").slice(0, 1_000);
    throw thrown;
  } finally {
    clearInterval(renewal);
    stop?.removeEventListener("abort", onStop);
    // A lease that cannot be given back runs out.
    await releaseLease(db, name, holder, ended.signal.aborted ? undefined : { time: now(), error }).catch(() => {});
  }
}

/** Does a job's work now, for a command: it waits for the lease, records the run, and passes on the result or error. */
export async function withLease<Result>(
  runtime: Runtime,
  name: string,
  work: Work<Result>,
  waitMs: number = LEASE_MS + RENEW_MS,
): Promise<Result> {
  for (const start = performance.now(); ; await pause(WAIT_STEP_MS)) {
    const isHeld = isLeased(await findJob(runtime.db, name), runtime.now());
    const done = isHeld ? undefined : await tryLease(runtime, name, work, () => true);
    if (done) return done.result;
    if (performance.now() - start >= waitMs) {
      throw new HaimaError("STORE_BUSY", say`Another process is running "${name}".`, "Try again when it has finished.");
    }
  }
}

/** Runs a job whether or not it is due. */
export function runJobNow(runtime: Runtime, job: Job, waitMs?: number): Promise<unknown> {
  return withLease(runtime, job.name, (lease) => job.run(runtime, lease), waitMs);
}

function isDue({ lastRun, failures }: JobState, every: number, now: number): boolean {
  const retry = failures > 0 ? Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** (failures - 1)) : undefined;
  // A run in the future means that the clock was set back.
  return lastRun === null || lastRun > now || now - lastRun >= (retry ?? every);
}

/** Undefined when the job was off, not due, held elsewhere or without work. It never throws. */
export async function runIfDue(runtime: Runtime, job: Job, stop?: AbortSignal): Promise<JobOutcome | undefined> {
  try {
    await followSettings(runtime);
    const every = job.every(runtime.config);
    if (every === undefined) return undefined;
    const state = await findJob(runtime.db, job.name);
    if (state && (isLeased(state, runtime.now()) || !isDue(state, every, runtime.now()))) return undefined;
    if (job.hasWork && !(await job.hasWork(runtime, state?.watermark ?? null))) return undefined;
    let work = (lease: Lease): Promise<unknown> => job.run(runtime, lease);
    if (job.isHandedOver && upkeepOf(runtime).isOn && !stop?.aborted) {
      try {
        return (await upkeepOf(runtime).run({ job: job.name })) as JobOutcome | undefined;
      } catch (error) {
        // Recorded as a failed run, or a job that kills its process would be started again at every tick.
        work = () => Promise.reject(error);
      }
    }
    const done = await tryLease(runtime, job.name, work, (current) => isDue(current, every, runtime.now()), stop);
    return done && { name: job.name };
  } catch (error) {
    return stop?.aborted ? undefined : { name: job.name, error: messageOf(error) };
  }
}

/** Runs jobs as they fall due, without keeping the process alive. The result stops them, and waits until they have. */
export function startJobs(runtime: Runtime, jobs: Job[], report?: (outcome: JobOutcome) => void): () => Promise<void> {
  const stop = new AbortController();
  const upkeep = upkeepOf(runtime);
  // Another process cannot follow a program's own clock.
  upkeep.isOn = runtime.now === Date.now && jobs.some(({ isHandedOver }) => isHandedOver);
  const loop = async (job: Job): Promise<void> => {
    let wait = TICK_MS;
    while (await pause(wait, true, { ref: false, signal: stop.signal }).catch(() => false)) {
      const outcome = await runIfDue(runtime, job, stop.signal);
      if (outcome) report?.(outcome);
      wait = Math.max(TICK_MS, Math.min(job.every(runtime.config) ?? Infinity, RENEW_MS));
    }
  };
  setMaxListeners(0, stop.signal);
  const loops = jobs.map(loop);
  return async () => {
    stop.abort();
    await Promise.all([upkeep.stopJobs(), ...loops]);
  };
}
