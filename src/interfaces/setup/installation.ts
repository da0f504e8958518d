import { hostState, type Installation, updateHostState } from "../../outside/hosts/host-state.ts";
import type { Host } from "../../outside/hosts/names.ts";
import { applyChange, type Change } from "../../outside/hosts/setup/change.ts";
import { planChanges } from "../../outside/hosts/setup/plan.ts";
import { onlyReads } from "../../store/runtime/operation.ts";
import { homeOf } from "../../store/settings/home.ts";
import type { Config } from "../../store/settings/settings.ts";
import { allOperations } from "../app/operations.ts";

/** Raised when setup writes something new, so that `doctor` can tell an older set-up from one that was edited. */
export const SETUP_REVISION = 4;

/** A repair changes what is there, and grants no permission. */
export async function changesFor(
  config: Config,
  host: Host,
  installation: Installation,
  purpose: "install" | "remove" | "repair" = "install",
): Promise<Change[]> {
  const home = config.home === homeOf(installation.variables) ? undefined : config.home;
  const readingTools = allOperations().flatMap(([name, operation]) =>
    purpose !== "repair" && operation.tool && onlyReads(operation) ? name : [],
  );
  const [remove, timeout] = [purpose === "remove", config.recall.timeout_seconds];
  return planChanges({ ...installation, host, readingTools, home, remove, timeout, platform: process.platform });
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
  const granted = changes.find((change) => change.granted)?.granted ?? installation.granted;
  const installations = remove
    ? others
    : [...others, { ...installation, granted, revision: SETUP_REVISION, time: earlier?.time ?? installation.time }];
  const forgotten = installations.length === 0 && { success: undefined, error: undefined, scanned: undefined };
  await updateHostState(home, host, { installations, ...forgotten });
}
