import { existsSync } from "node:fs";
import { ADAPTERS } from "../../outside/hosts/names.ts";
import { historyPaths } from "../../outside/hosts/paths.ts";
import type { SpoolEntry } from "./spool.ts";

/** The files that hold an entry's conversation. */
export function pathsOf({ host, conversation, transcript, variables }: SpoolEntry): string[] {
  const { beside, root, part } = ADAPTERS[host];
  if (transcript && existsSync(transcript))
    return [transcript, ...(beside?.(transcript, root(variables), variables) ?? [])];
  return historyPaths(host, variables).filter((path) => part || (conversation && path.includes(conversation)));
}
