import type { Job } from "../runtime/jobs.ts";
import { hostsJobs } from "./hosts/jobs.ts";
import { knowledgeJobs } from "./knowledge/jobs.ts";
import { meaningJobs } from "./meaning/jobs.ts";
import { serverJobs } from "./server/jobs.ts";
import { sleepJobs } from "./sleep/jobs.ts";
import { vaultJobs } from "./vault/jobs.ts";

/** All background work. `serve` and each local MCP process offer to do it, and the leases pick one. */
export const JOBS: Job[] = [...serverJobs, ...meaningJobs, ...knowledgeJobs, ...vaultJobs, ...hostsJobs, ...sleepJobs];
