import { hostState, type Installation, updateHostState } from "../../ingest/capture-health.ts";
import type { Config } from "../../model/config.ts";
import type { Host } from "../../model/hosts.ts";
import { homeOf } from "../../runtime/home.ts";
import { applyChange, type Change } from "./change.ts";
import { planChanges } from "./hosts.ts";

/** Raised when setup writes something new, so that `doctor` can tell an older set-up from one that was edited. */
export const SETUP_REVISION = 2;

export function changesFor(config: Config, host: Host, installation: Installation, remove = false): Change[] {
  const home = config.home === homeOf(installation.variables) ? undefined : config.home;
  return planChanges({ ...installation, host, home, remove, platform: process.platform });
}

/** Makes the changes, and remembers the installation for `doctor` and the catch-up scan. */
export async function install(
  { home }: Config,
  host: Host,
  installation: Installation,
  changes: Change[],
  remove = false,
): Promise<void> {
  for (const change of changes) await applyChange(change);
  const all = hostState(home, host).installations ?? [];
  const earlier = all.find(({ directory }) => directory === installation.directory);
  const others = all.filter((other) => other !== earlier);
  const installations = remove
    ? others
    : [...others, { ...installation, revision: SETUP_REVISION, time: earlier?.time ?? installation.time }];
  const forgotten = installations.length === 0 && { success: undefined, error: undefined, scanned: undefined };
  await updateHostState(home, host, { installations, ...forgotten });
}
