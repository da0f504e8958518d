import { hostname } from "node:os";
import { HOUR, MINUTE } from "../../base/durations.ts";
import { erasedUsers, listEndUsers, noteWrite, postpone } from "../../store/end-users/registry.ts";
import { dropStore, foldersOfEndUsers, inStoreNamed } from "../../store/end-users/stores.ts";
import { lastChange } from "../../store/records/log.ts";
import { purgeTimes, tombstoneStamp } from "../../store/records/tombstones.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { type Job, runIfDue } from "../../store/runtime/jobs.ts";

const EVERY_MS = 30_000;
const USERS_A_ROUND = 100;

/** Sleep waits for minutes, hours and a night to pass, so a quiet user is looked at less and less, and then left. */
function nextVisit({ config, now }: Runtime, writtenAt: number, hasFailed: boolean): number | null {
  const quiet = Math.abs(now() - writtenAt);
  const isOver = quiet > (config.sleep.max_delay_hours + config.sleep.quiet_hours) * HOUR;
  return isOver && !hasFailed ? null : Math.round(now() + Math.max(MINUTE, quiet / 2));
}

/** Runs `jobs` in the stores of the end users who have written lately. */
export function upkeepOfEndUsers(jobs: Job[]): Job {
  const visit = async (store: Runtime, signal: AbortSignal): Promise<{ hasChanged: boolean; error?: string }> => {
    const before = await lastChange(store.db);
    let error: string | undefined;
    for (const job of jobs) error = (await runIfDue(store, job, signal))?.error ?? error;
    return { hasChanged: (await lastChange(store.db)) !== before, error };
  };
  return {
    name: "end-users",
    prefersServer: true,
    every: () => EVERY_MS,
    hasWork: async ({ db, now }) => (await listEndUsers(db, now(), 1)).length > 0,
    async run(runtime, { signal }) {
      const { db, now } = runtime;
      const began = now();
      let failure: string | undefined;
      for (
        let due = await listEndUsers(db, began, USERS_A_ROUND);
        due.length > 0;
        due = await listEndUsers(db, began, USERS_A_ROUND)
      ) {
        for (const user of due) {
          // One damaged store must not hold up the others.
          const outcome = await inStoreNamed(runtime, user.name, (store) => visit(store, signal)).catch((error) => ({
            hasChanged: false,
            error: String(error.message),
          }));
          signal.throwIfAborted();
          failure ??= outcome?.error;
          const next = nextVisit(runtime, outcome?.hasChanged ? now() : user.writtenAt, outcome?.error !== undefined);
          await postpone(db, user, next);
          if (outcome?.hasChanged) await noteWrite(db, user.name, Math.round(now()), next!);
        }
      }
      if (failure) throw new Error(failure);
    },
  };
}

/** Servers that share a database each keep their own folders, and an erasure may have been cut short. */
export const sweepErasedJob: Job = {
  name: `erased-users:${hostname()}`,
  every: () => MINUTE,
  hasWork: async ({ db, config }, watermark) =>
    foldersOfEndUsers(config).length > 0 && (await tombstoneStamp(db)) !== (watermark ?? ""),
  async run(runtime, lease) {
    const stamp = await tombstoneStamp(runtime.db);
    const here = await purgeTimes(runtime.db, foldersOfEndUsers(runtime.config));
    for (const name of new Set([...here.keys(), ...(await erasedUsers(runtime.db))])) await dropStore(runtime, name);
    await lease.save(stamp);
  },
};
