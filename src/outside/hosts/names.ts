import type { Environment } from "../../store/settings/settings.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./claude-code/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { cursor } from "./cursor/adapter.ts";
import { dsh } from "./dsh/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { openclaw } from "./openclaw/adapter.ts";
import { opencode } from "./opencode/adapter.ts";
import { qwen } from "./qwen/adapter.ts";

/** A host is a folder with an adapter, and its entry here. */
export const ADAPTERS = {
  "claude-code": claudeCode,
  opencode,
  codex,
  dsh,
  cursor,
  gemini,
  qwen,
  copilot,
  openclaw,
} satisfies Record<string, Adapter>;

export type Host = keyof typeof ADAPTERS;
export const HOSTS = Object.keys(ADAPTERS) as [Host, ...Host[]];

export function isHost(name: unknown): name is Host {
  return HOSTS.some((host) => host === name);
}

/** The variables that say where hosts keep their files, and nothing that could be a secret. */
export function hostVariables(environment: Environment): Environment {
  const names = ["HOME", "USERPROFILE", ...HOSTS.flatMap((host) => ADAPTERS[host].variables)];
  return Object.fromEntries(names.flatMap((name) => (environment[name] ? [[name, environment[name]]] : [])));
}
