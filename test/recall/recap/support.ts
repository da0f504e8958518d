import { join } from "node:path";
import { claudeLine } from "../../outside/sources/history-samples.ts";
import { folder, jsonLines, writeFiles } from "../../support/folders.ts";

export const MONDAY = Date.UTC(2026, 0, 5, 3);
export const DAY = 86_400_000;

export const user = (text) => [["user", text]];
export const assistant = (text) => [["assistant", [{ type: "text", text }]]];

let calls = 0;
export function tool(name, input, content = "ok", is_error = false) {
  const id = `toolu_${calls++}`;
  return [
    ["assistant", [{ type: "tool_use", id, name, input }]],
    ["user", [{ type: "tool_result", tool_use_id: id, content, is_error }]],
  ];
}

export const edit = (file_path) => tool("Edit", { file_path, old_string: "a", new_string: "b" });
export const todos = (items) =>
  tool("TodoWrite", { todos: Object.entries(items).map(([content, status]) => ({ content, status })) });

/** Writes a Claude Code transcript with a line each second, and returns its path. */
export function transcript(id, cwd, steps, { at = MONDAY, branch = "main", into = folder() } = {}) {
  const lines = steps.flat().map(([type, content], n) =>
    claudeLine(n, type, content, {
      sessionId: id,
      cwd,
      gitBranch: branch,
      timestamp: new Date(at + n * 1000).toISOString(),
    }),
  );
  return join(writeFiles(into, { [`${id}.jsonl`]: jsonLines(...lines) }), `${id}.jsonl`);
}

export const mine = (memory, path, options = {}) => memory.ingest({ paths: [path], ...options });
export const recaps = async (memory, input = {}) => (await memory.recap(input)).conversations;

export async function leftOff(memory, input = {}) {
  const { lines } = await memory.wakeUp(input);
  return lines.flatMap(({ layer, text }) => (layer === "left_off" ? text : [])).join("\n");
}
