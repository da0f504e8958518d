import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { folder, jsonLines } from "../../support/folders.ts";

export const fails = (command, output) => ({ command, output: `Exit code 1\n${output}`, failed: true });
export const works = (command) => ({ command, output: "done" });
export const prompt = (typed) => ({ typed });
export const edit = (file) => ({ file });

function callOf({ file, todos, command }) {
  if (todos) return { name: "TodoWrite", input: { todos: todos.map((content) => ({ content, status: "pending" })) } };
  return file ? { name: "Edit", input: { file_path: `/code/shop/${file}` } } : { name: "Bash", input: { command } };
}

/** A conversation as Claude Code logs it, on one day of March. A string is what the agent says. */
export function transcript(day, turns) {
  const lines = [];
  const add = (type, content) =>
    lines.push({
      type,
      uuid: `s${day}-${lines.length}`,
      parentUuid: lines.at(-1)?.uuid ?? null,
      sessionId: `s${day}`,
      cwd: "/code/shop",
      timestamp: new Date(Date.UTC(2026, 2, day, 9, 0, lines.length)).toISOString(),
      message: { role: type, content },
    });
  add("user", `Carry on with job ${day}`);
  for (const turn of turns) {
    const id = `call-${day}-${lines.length}`;
    if (typeof turn === "string") add("assistant", [{ type: "text", text: turn }]);
    else if (turn.typed) add("user", turn.typed);
    else {
      add("assistant", [{ type: "tool_use", id, ...callOf(turn) }]);
      add("user", [
        { type: "tool_result", tool_use_id: id, content: turn.output ?? "ok", is_error: Boolean(turn.failed) },
      ]);
    }
  }
  return jsonLines(...lines);
}

/** A store whose project is `shop`. `live` mines one more conversation, or more of the one of that day. */
export async function shop(leg) {
  const store = await leg.create();
  const memory = await store.open({ project: "shop" });
  const root = folder();
  const live = (day, turns, options = {}, by = memory) => {
    const path = join(root, `s${day}.jsonl`);
    writeFileSync(path, transcript(day, turns));
    return by.ingest({ paths: [path], project: "shop", ...options });
  };
  const lessons = async (input = {}, by = memory) => (await by.lessons(input)).lessons;
  const told = async ({ command, output }, by = memory) =>
    (await by.recall({ command, error: output, again: true })).text;
  return { store, memory, live, lessons, told };
}

export const NO_YARN = fails("yarn test", "bash: yarn: command not found");
export const WITH_PNPM = [NO_YARN, works("pnpm test")];
