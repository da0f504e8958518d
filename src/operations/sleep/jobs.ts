import { SLEEPER } from "../../model/sleep.ts";
import { createContext } from "../../runtime/context.ts";
import type { Job } from "../../runtime/jobs.ts";

const EVERY_MS = 60_000;

export const sleepJob: Job = {
  name: "sleep",
  every: ({ sleep }) => (sleep.enabled ? EVERY_MS : undefined),
  hasWork: async (runtime, watermark) => (await import("../../sleep/schedule.ts")).hasWork(runtime, watermark),
  async run(runtime, lease) {
    const { sleep } = await import("../../sleep/sleep.ts");
    return sleep(createContext(runtime, SLEEPER, "sleep"), lease, { everything: false });
  },
};

export const sleepJobs: Job[] = [sleepJob];
