import { SLEEPER } from "../../knowledge/library/entry.ts";
import { createContext } from "../../store/runtime/context.ts";
import type { Job } from "../../store/runtime/jobs.ts";

const EVERY_MS = 60_000;

export const sleepJob: Job = {
  name: "sleep",
  every: ({ sleep }) => (sleep.enabled ? EVERY_MS : undefined),
  hasWork: async (runtime, watermark) => (await import("./schedule.ts")).hasWork(runtime, watermark),
  async run(runtime, lease) {
    const { sleep } = await import("./sleep.ts");
    return sleep(createContext(runtime, SLEEPER, "sleep"), lease, { everything: false });
  },
};
