import { statSync } from "node:fs";
import { openFile } from "../sources/file.ts";
import type { Source } from "../sources/source.ts";
import { claudeNotes } from "./claude-code/notes.ts";
import { claudeCode } from "./claude-code/transcript.ts";
import { codex } from "./codex/transcript.ts";
import { dsh } from "./dsh/transcript.ts";
import { logSource } from "./log.ts";
import { opencode } from "./opencode/transcript.ts";
import { compressedLogSource } from "./zstd.ts";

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
