import type { Source } from "../source.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { dsh } from "./dsh.ts";
import { logSource } from "./log.ts";
import { opencode } from "./opencode.ts";
import { compressedLogSource } from "./zstd.ts";

export { HISTORY_HOSTS, type HistoryHost } from "../../model/hosts.ts";
export { historyPaths, historyRoot } from "./paths.ts";

const LOG_FORMATS = [claudeCode, codex, dsh];

export const historySources: Source[] = [logSource(LOG_FORMATS), compressedLogSource(LOG_FORMATS), opencode];
