import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import { readHead } from "../sources/file.ts";
import { objectOf, stringOf, tryJson } from "../sources/json.ts";

const ROLLOUT = /^(.*)[\\/](?:archived_)?sessions[\\/](?:\d+[\\/])*rollout-[^\\/]*$/;
const THREAD_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

let index: { stamp: string; names: Map<unknown, string> } | undefined;

/** Codex appends a line each time that a thread is named. */
function threadNames(path: string): Map<unknown, string> | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const stamp = `${path} ${stats.size} ${stats.mtimeMs}`;
  if (index?.stamp !== stamp) {
    const lines = readFileSync(path, "utf8").split("\n").map(tryJson).map(objectOf);
    const named = lines.map(({ id, thread_name }) => [id, stringOf(thread_name)?.trim() ?? ""] as const);
    index = { stamp, names: new Map(named.filter(([, name]) => name)) };
  }
  return index.names;
}

function codexTitle(path: string, root: string): string | undefined {
  const names = threadNames(join(root, "session_index.jsonl"));
  const inName = THREAD_ID.exec(basename(path))?.[0];
  return names?.get(inName ?? /"id": ?"([^"]+)"/.exec(readHead(path, statSync(path).size).toString())?.[1]);
}

function copilotTitle(workspace: string): string | undefined {
  if (!existsSync(workspace)) return undefined;
  const { name, summary } = objectOf(parse(readFileSync(workspace, "utf8")));
  return stringOf(name ?? summary);
}

/** The title of a log's conversation, for the hosts that keep it in another file. A damaged file gives none. */
export function titleBeside(path: string): string | undefined {
  const root = ROLLOUT.exec(path)?.[1];
  try {
    if (root) return codexTitle(path, root);
    return basename(path) === "events.jsonl" ? copilotTitle(join(dirname(path), "workspace.yaml")) : undefined;
  } catch {
    return undefined;
  }
}
