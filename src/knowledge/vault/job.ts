import type { Job } from "../../store/runtime/jobs.ts";
import { followersOf, followVaults } from "./follow.ts";
import { holdsVault } from "./lease.ts";
import { listQueue } from "./vault-sql.ts";

/** Follows edits as they are saved, renews the vaults' leases, and makes the edits that other servers queued. */
export const vaultJob: Job = {
  name: "vault",
  every: () => 1_000,
  async hasWork(runtime) {
    let hasWork = false;
    for (const { vault, hasChanges } of followersOf(runtime)) {
      if (!(await holdsVault(runtime, vault))) continue;
      hasWork ||= hasChanges || (await listQueue(runtime.db, vault.name)).some(({ error }) => !error);
    }
    return hasWork;
  },
  async run(runtime) {
    const { drainQueue } = await import("./queue.ts");
    await followVaults(runtime);
    for (const { vault, error } of followersOf(runtime)) {
      if (error) throw new Error(`${vault.name}: ${error}`);
      if (await holdsVault(runtime, vault)) await drainQueue(runtime, vault);
    }
  },
};
