import { ADAPTERS, type Host } from "../names.ts";
import type { Change } from "./change.ts";
import type { Target } from "./entries.ts";

/** What must change for a host's configuration to be as wanted. Nothing, when it already is. */
export async function planChanges(target: Omit<Target, "root"> & { host: Host }): Promise<Change[]> {
  const adapter = ADAPTERS[target.host];
  const changes = await adapter.changes({ ...target, root: adapter.root(target.variables) });
  return changes.filter((change) => change.before !== change.after);
}
