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

/** Opens each prompt that haima gives to a model's command. If that command is a host, its log is left out. */
export const OWN_PROMPT_MARK = "[haima internal]";

/** Whether a conversation that opens so is haima's own. Logs still hold probes that release 0.1.0 sent with no mark. */
export function isOwnPrompt(text: string): boolean {
  return text.trimStart().startsWith(OWN_PROMPT_MARK) || text.trim() === "Reply with: ok";
}
