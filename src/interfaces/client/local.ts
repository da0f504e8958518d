import { closeRuntime, type Runtime } from "../../store/runtime/context.ts";
import { type Job, startJobs } from "../../store/runtime/jobs.ts";
import type { Config } from "../../store/settings/settings.ts";
import { invoke } from "../app/invoke.ts";
import { openStore } from "../app/open.ts";
import type { Transport } from "./connection.ts";

/** Opens the store on first use, and tries again at the next if that failed. */
export function localTransport(
  config: Config,
  now?: () => number,
  jobs: Job[] = [],
): Transport & { runtime(): Promise<Runtime> } {
  let opening: Promise<Runtime> | undefined;
  let stopJobs: (() => Promise<void>) | undefined;
  const open = async (): Promise<Runtime> => {
    const opened = await openStore(config, now);
    stopJobs = startJobs(opened, jobs);
    return opened;
  };
  const runtime = (): Promise<Runtime> => {
    opening ??= open().catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  return {
    runtime,
    send: async (caller, name, input, options) => invoke(await runtime(), caller, name, input, options),
    async close() {
      const closing = opening;
      opening = undefined;
      const opened = await closing?.catch(() => undefined);
      if (!opened) return;
      await stopJobs?.();
      await closeRuntime(opened);
    },
  };
}
