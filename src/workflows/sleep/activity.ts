import type { Activity } from "./state.ts";

const SAMPLES_A_ROUND = 3;
const SAMPLE_EVERY_MS = 60_000;
const RECHECK_MS = 600_000;
// A host that died in mid-turn never takes back its word that it is busy.
const BUSY_AT_MOST_MS = 86_400_000;

/** Whether a conversation that did not end its turn should have its transcript looked at now. */
export function wantsSample({ state, activeAt, sampledAt }: Activity, now: number, quietMs: number): boolean {
  if (state === "running") return now - activeAt >= quietMs;
  if (state === "probing") return now - sampledAt >= SAMPLE_EVERY_MS;
  return state === "suspect" && now - sampledAt >= RECHECK_MS;
}

/**
 * The state after one look at the transcript, whose `sample` is null when there is none to see.
 * A long task writes to its log while it says nothing; a stuck one does not.
 */
export function afterSample(activity: Activity, sample: string | null, now: number): Activity {
  const samples = activity.state === "probing" ? activity.samples + 1 : 1;
  const next: Activity = { ...activity, state: "probing", sample, sampledAt: now, samples };
  if (sample === null) return samples > 1 && activity.sample === null ? { ...next, state: "ended" } : next;
  if (activity.sample !== null && activity.sample !== sample)
    return { ...next, state: "running", activeAt: now, samples: 0, quietRounds: 0 };
  if (samples < SAMPLES_A_ROUND) return next;
  const quietRounds = activity.quietRounds + 1;
  const isBusy = activity.busy && now - activity.activeAt < BUSY_AT_MOST_MS;
  return { ...next, state: isBusy || quietRounds === 1 ? "suspect" : "stalled", samples: 0, quietRounds };
}
