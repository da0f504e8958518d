import { type Job, LEASE_MS } from "../runtime/jobs.ts";
import { findJob } from "../store/jobs.ts";
import { hostsJobs } from "./hosts/jobs.ts";
import { knowledgeJobs } from "./knowledge/jobs.ts";
import { meaningJobs } from "./meaning/jobs.ts";
import { serverJobs } from "./server/jobs.ts";
import { sleepJobs } from "./sleep/jobs.ts";
import { vaultJobs } from "./vault/jobs.ts";

/** All background work. `serve` and each local MCP process offer to do it, and the leases pick one. */
export const JOBS: Job[] = [...serverJobs, ...meaningJobs, ...knowledgeJobs, ...vaultJobs, ...hostsJobs, ...sleepJobs];

/** Its last run tells other processes that a server is alive. */
const presence: Job = { name: "serve", every: () => LEASE_MS / 3, run: async () => undefined };

function unlessServed(job: Job): Job {
  const hasWork: Job["hasWork"] = async (runtime, watermark) => {
    const seen = (await findJob(runtime.db, presence.name))?.lastRun ?? -Infinity;
    return runtime.now() - seen >= LEASE_MS && (job.hasWork?.(runtime, watermark) ?? true);
  };
  return job.prefersServer ? { ...job, hasWork } : job;
}

export const JOBS_OF_A_SERVER: Job[] = [presence, ...JOBS];
export const JOBS_OF_A_SESSION: Job[] = JOBS.map(unlessServed);
