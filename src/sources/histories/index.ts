import { statSync } from "node:fs";
import { openFile } from "../file.ts";
import type { Source } from "../source.ts";
import { claudeCode } from "./claude-code.ts";
import { claudeNotes } from "./claude-notes.ts";
import { codex } from "./codex.ts";
import { dsh } from "./dsh.ts";
import { logSource } from "./log.ts";
import { opencode } from "./opencode.ts";
import { compressedLogSource } from "./zstd.ts";

export { HISTORY_HOSTS, type HistoryHost } from "../../model/hosts.ts";
export { historyPaths, historyRoot } from "./paths.ts";

const LOG_FORMATS = [claudeCode, codex, dsh];

export const historySources: Source[] = [
  logSource(LOG_FORMATS),
  compressedLogSource(LOG_FORMATS),
  opencode,
  claudeNotes,
];

/** False for a file that none of the hosts' readers knows. One that cannot be opened is left for them to report. */
export function isHistory(path: string): boolean {
  try {
    const file = openFile(path, statSync(path).size, { maxBytes: 0, timeZone: "UTC" });
    return file.size === 0 || historySources.some((source) => source.recognises(file));
  } catch {
    return true;
  }
}
