import { MINUTE } from "../../base/durations.ts";
import { dayOf } from "../../base/text/time.ts";
import type { Verdict } from "../../knowledge/library/admit.ts";
import { SLEEPER } from "../../knowledge/library/entry.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import type { Db } from "../../store/db/database.ts";
import { type Context, createContext } from "../../store/runtime/context.ts";
import type { Lease } from "../../store/runtime/jobs.ts";
import type { Answer } from "./ask.ts";
import { type Marks, marksOf } from "./schedule.ts";
import { addToDay, insertVerdict, type QueuedClaim, saveRun } from "./sql.ts";
import { Counts, type RunRecord } from "./state.ts";

const STEPS_SHOWN = 200;

/** One change, for the reader of a run's result. `source` decides who may see it. */
export interface Step {
  action: string;
  text: string;
  source: Memory["id"];
}

export class OutOfTime extends Error {}

const ROLL_BACK = new Error("dry run");

/** One sleep: its batch, its counts and its checkpoints. */
export class Run {
  readonly context: Context;
  readonly record: RunRecord;
  readonly marks: Marks;
  readonly dryRun: boolean;
  readonly steps: Step[] = [];
  /** What a dry run would have queued. */
  readonly claims: QueuedClaim[] = [];
  /** Why no more calls are made in this run. */
  modelAway: Extract<Answer, { away: string }> | undefined;
  /** A call was refused, failed or was badly answered. */
  hasFailed = false;
  /** Requests that the model would not read. */
  refusals = 0;
  private announced = 0;
  private readonly lease: Lease;
  private readonly deadline: number;

  constructor(request: Context, lease: Lease, dryRun: boolean) {
    this.context = createContext(request, SLEEPER, "sleep", { onProgress: request.progress });
    const { id, time } = this.context.batch;
    const counts = Counts.parse({});
    this.record = {
      id,
      trigger: "idle",
      deep: false,
      state: "running",
      startedAt: time,
      endedAt: null,
      counts,
      skipped: [],
    };
    this.marks = marksOf(lease.watermark);
    this.dryRun = dryRun;
    this.lease = lease;
    this.deadline = time + request.config.sleep.limit_minutes * MINUTE;
  }

  get counts(): Counts {
    return this.record.counts;
  }

  /** A run that found nothing to do leaves no record. */
  get didWork(): boolean {
    const { lint: _lint, ...work } = this.counts;
    return Object.values(work).some(Boolean);
  }

  get signal(): AbortSignal {
    const left = Math.min(2 ** 31 - 1, Math.max(0, Math.ceil(this.deadline - this.context.now())));
    return AbortSignal.any([this.lease.signal, AbortSignal.timeout(left)]);
  }

  /** Call it between steps: it throws when the run must stop. */
  proceed(): void {
    this.lease.signal.throwIfAborted();
    if (this.context.now() >= this.deadline) throw new OutOfTime();
  }

  announce(step: string): void {
    this.context.progress({ unit: "steps", done: this.announced++, detail: step });
  }

  skip(reason: string): void {
    if (!this.record.skipped.includes(reason)) this.record.skipped.push(reason);
  }

  show(action: string, text: string, source: string): void {
    if (this.steps.length < STEPS_SHOWN) this.steps.push({ action, text, source });
  }

  async judge(tx: Db, verdict: Verdict, counted: "accepted" | "held" | "confirmed" | "rejected"): Promise<void> {
    const outcome = verdict.accepted ? "accepted" : "rejected";
    this.counts[counted] += 1;
    await insertVerdict(tx, this.record.id, verdict);
    await addToDay(tx, dayOf(this.context.now(), this.context.config.time_zone), { [outcome]: 1 });
  }

  /** Bookkeeping, which a dry run keeps too. It commits with the marks, and only while the lease is held. */
  async note(work: (tx: Db) => Promise<unknown>): Promise<void> {
    await this.context.db.write(async (tx) => {
      await work(tx);
      await this.lease.save(JSON.stringify(this.marks), tx);
    });
  }

  /** A checkpoint: the work, the marks and the run's record commit together or not at all. A dry run rolls it back. */
  async commit(work?: (tx: Db) => Promise<unknown>): Promise<void> {
    await this.note(async (tx) => {
      await work?.(tx);
      if (this.dryRun) throw ROLL_BACK;
      if (this.didWork) await saveRun(tx, this.record);
    }).catch((error) => {
      if (error !== ROLL_BACK) throw error;
    });
  }
}
