/** The hosts whose conversations haima can read. */
export const HISTORY_HOSTS = ["claude-code", "opencode", "codex", "dsh"] as const;
export type HistoryHost = (typeof HISTORY_HOSTS)[number];

export const HOSTS = [...HISTORY_HOSTS, "cursor", "gemini"] as const;
export type Host = (typeof HOSTS)[number];

export function isHistoryHost(name: unknown): name is HistoryHost {
  return HISTORY_HOSTS.some((host) => host === name);
}

/** The variables that say where hosts keep their files, and nothing that could be a secret. */
export function hostVariables(environment: Record<string, string | undefined>): Record<string, string | undefined> {
  const names = "HOME USERPROFILE CLAUDE_CONFIG_DIR XDG_CONFIG_HOME XDG_DATA_HOME OPENCODE_DB CODEX_HOME DSH_HOME";
  return Object.fromEntries(names.split(" ").flatMap((name) => (environment[name] ? [[name, environment[name]]] : [])));
}
