import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { objectOf, stringOf, tryJson } from "../sources/json.ts";
import type { HistoryHost } from "./names.ts";

type Environment = Record<string, string | undefined>;

function filesUnder(folder: string, names: RegExp, depth: number): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? filesUnder(path, names, depth - 1) : [];
    return names.test(entry.name) ? [path] : [];
  });
}

/** The folder under which a host keeps its history. */
export function historyRoot(host: HistoryHost, env: Environment): string {
  const home = env.HOME || env.USERPROFILE || "";
  return {
    "claude-code": env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    // The same on macOS and Windows.
    opencode: join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode"),
    codex: env.CODEX_HOME || join(home, ".codex"),
    dsh: env.DSH_HOME || join(home, ".dsh"),
  }[host];
}

/** For one of Claude Code's own memory files, the folder of the transcripts that it lies beside. */
export function notesProject(path: string): string | undefined {
  return /^(.*[\\/]projects[\\/][A-Za-z]?-[^\\/]*)[\\/]memory[\\/].*\.md$/.exec(path)?.[1];
}

/** Claude Code's setting `autoMemoryDirectory` puts the memory files of all projects in one folder. */
function movedNotes(env: Environment): string[] {
  const settings = join(historyRoot("claude-code", env), "settings.json");
  const folder =
    existsSync(settings) && stringOf(objectOf(tryJson(readFileSync(settings, "utf8"))).autoMemoryDirectory);
  return folder
    ? filesUnder(
        folder.replace(/^~/, () => env.HOME || env.USERPROFILE || ""),
        /\.md$/,
        1,
      )
    : [];
}

/** The memory files that Claude Code may have written in this transcript's conversation. */
export function notesBeside(transcript: string, env: Environment): string[] {
  return [...filesUnder(join(dirname(transcript), "memory"), /\.md$/, 1).filter(notesProject), ...movedNotes(env)];
}

/** The files that hold a host's conversations, and none of the settings or tool output stored beside them. */
export function historyPaths(host: HistoryHost, env: Environment): string[] {
  const root = historyRoot(host, env);
  switch (host) {
    case "claude-code":
      return [
        ...filesUnder(join(root, "projects"), /\.(?:jsonl|md)$/, 3).filter(
          (path) => path.endsWith(".jsonl") || notesProject(path),
        ),
        ...movedNotes(env),
      ];
    case "opencode":
      return env.OPENCODE_DB
        ? [resolve(root, env.OPENCODE_DB)].filter(existsSync)
        : filesUnder(root, /^opencode(?:-.+)?\.db$/, 0);
    case "codex":
      return ["sessions", "archived_sessions"].flatMap((name) =>
        filesUnder(join(root, name), /^rollout-.*\.jsonl(?:\.zst)?$/, 3),
      );
    case "dsh":
      return filesUnder(join(root, "sessions"), /^session(?:\.v\d+)?\.jsonl(?:\.zstd)?$/, 2);
  }
}
