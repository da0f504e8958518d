import { existsSync } from "node:fs";
import type { Environment } from "../../store/settings/settings.ts";
import { ADAPTERS, HOSTS, type Host } from "./names.ts";

/** The files that hold a host's conversations. */
export function historyPaths(host: Host, environment: Environment): string[] {
  return ADAPTERS[host].history(ADAPTERS[host].root(environment), environment);
}

/** The hosts that this user has run, as their own folders show. */
export function installedHosts(environment: Environment): Host[] {
  return HOSTS.filter((host) => existsSync(ADAPTERS[host].root(environment)));
}
