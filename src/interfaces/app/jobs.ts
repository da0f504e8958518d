import { lessonsJob } from "../../knowledge/lessons/upkeep.ts";
import { vaultJob } from "../../knowledge/vault/job.ts";
import { settleJob } from "../../memory/keyword-index/job.ts";
import { renewIndexJob } from "../../memory/memories/old-index.ts";
import { embedJob } from "../../memory/vectors/job.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { findJob, LEASE_MS } from "../../store/runtime/leases.ts";
import { cleanBackupsJob } from "../../workflows/backup/clean.ts";
import { sweepErasedJob, upkeepOfEndUsers } from "../../workflows/end-users/jobs.ts";
import { sleepJob } from "../../workflows/sleep/job.ts";
import { syncJob } from "../../workflows/sync/job.ts";

/** All background work. `serve` and each local MCP process offer to do it, and the leases pick one. */
export const JOBS: Job[] = [
  settleJob,
  renewIndexJob,
  embedJob,
  vaultJob,
  syncJob,
  lessonsJob,
  sleepJob,
  cleanBackupsJob,
  sweepErasedJob,
  upkeepOfEndUsers([settleJob, renewIndexJob, embedJob, lessonsJob, sleepJob, cleanBackupsJob]),
];

/** Its last run tells other processes that a server is alive. */
const presence: Job = { name: "serve", every: () => LEASE_MS / 3, run: async () => undefined };

function unlessServed(job: Job): Job {
  const hasWork: Job["hasWork"] = async (runtime, watermark) => {
    const seen = (await findJob(runtime.db, presence.name))?.lastRun ?? -Infinity;
    return runtime.now() - seen >= LEASE_MS && (job.hasWork?.(runtime, watermark) ?? true);
  };
  return job.prefersServer ? { ...job, hasWork } : job;
}

// The vault's job acts on what this process's own watchers saw.
const BESIDE_REQUESTS = JOBS.map((job) => ({ ...job, isHandedOver: job !== vaultJob }));

export const JOBS_OF_A_SERVER: Job[] = [presence, ...BESIDE_REQUESTS];
export const JOBS_OF_A_SESSION: Job[] = BESIDE_REQUESTS.map(unlessServed);
