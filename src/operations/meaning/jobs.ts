import type { Job } from "../../runtime/jobs.ts";

export const meaningJobs: Job[] = [];
