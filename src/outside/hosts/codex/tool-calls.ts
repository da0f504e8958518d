import { DECLINED, unwrap } from "../../sources/command-outcome.ts";
import { Skips, spokenText } from "../../sources/conversation.ts";
import { type JsonObject, numberOf, objectOf, stringOf, tryJson } from "../../sources/json.ts";
import type { Log } from "../log.ts";

const FAILED =
  /^(?:Exit code:|Process exited with code) [1-9]|^(?:apply_patch verification failed|patch rejected|aborted by user)/m;
const RUNNING = /^(?:.*\n){0,2}Process running with session ID (\d+)\n(?:.*\n)?Output:\n?/;
const MOST_OUTPUT_HELD = 80_000;

/** A slow command outlives its call. Its output then comes in pieces, as answers to the calls that poll it. */
interface Running {
  id: string;
  output: string;
}

interface Commands {
  bySession: Map<string, Running>;
  byPoll: Map<unknown, Running | undefined>;
  /** Calls of the model's, which Codex's own events repeat. */
  made: Set<unknown>;
}

const newCommands = (): Commands => ({ bySession: new Map(), byPoll: new Map(), made: new Set() });

function takeResult(item: JsonObject, log: Log): void {
  const { bySession, byPoll } = log.scratch(newCommands);
  const polled = byPoll.get(item.call_id);
  const id = polled?.id ?? stringOf(item.call_id);
  const text = spokenText(item.output, new Skips());
  const [heading, session] = RUNNING.exec(text.slice(0, 300)) ?? [];
  byPoll.delete(item.call_id);
  if (heading && session && id) {
    const output = `${polled?.output ?? ""}${text.slice(heading.length)}`.slice(-MOST_OUTPUT_HELD);
    bySession.set(session, { id, output });
    if (!polled) log.calls.answer(id, { output: heading }, true);
    return;
  }
  // Older versions wrap a command's output in JSON.
  const wrapped = objectOf(text.startsWith('{"output"') && tryJson(text));
  const last = polled && unwrap(text);
  if (last && last.exit === undefined) return;
  const exit = last?.exit ?? numberOf(objectOf(wrapped.metadata).exit_code);
  const output = last ? polled.output + last.text : (stringOf(wrapped.output) ?? text);
  const work = log.calls.answer(id, { output, exit, failed: Boolean(exit) || FAILED.test(text.slice(0, 300)) });
  log.state.branch = work?.branch ?? log.state.branch;
}

function takeExecution(item: JsonObject, log: Log, time: number | undefined): void {
  const id = stringOf(item.call_id ?? item.id) ?? String(time);
  const result =
    item.status === "declined"
      ? { output: DECLINED, failed: true }
      : {
          output: stringOf(item.aggregated_output) ?? "",
          exit: numberOf(item.exit_code),
          failed: item.exit_code !== 0,
        };
  const call = { name: "shell", input: item, time, scope: log.state.memo, ...result };
  const work = log.scratch(newCommands).made.has(id)
    ? log.calls.answer(id, result)
    : item.source === "user_shell"
      ? undefined
      : log.calls.complete(log.last, id, call);
  log.state.branch = work?.branch ?? log.state.branch;
}

/** The model's calls, and Codex's own events of what ran, which also cover calls made from a script. */
export function takeWork(item: JsonObject, log: Log, time: number | undefined): void {
  const { calls, last, state } = log;
  const { bySession, byPoll, made } = log.scratch(newCommands);
  const type = stringOf(item.type) ?? "";
  if (type === "function_call" && item.name === "write_stdin") {
    const session = objectOf(tryJson(stringOf(item.arguments) ?? "")).session_id;
    byPoll.set(item.call_id, bySession.get(String(session)));
  } else if (/^(?:function|custom_tool|local_shell)_call$/.test(type)) {
    const input = item.arguments ?? item.input ?? item.action;
    made.add(item.call_id);
    calls.call(last, stringOf(item.call_id), { name: stringOf(item.name) ?? "shell", input, time, scope: state.memo });
  } else if (type.endsWith("_call_output")) takeResult(item, log);
  else if (type === "turn_aborted") calls.add(last, { interrupted: true });
  else if ((type === "FileChange" && item.status === "completed") || (type === "patch_apply_end" && item.success))
    calls.add(last, { files: Object.keys(objectOf(item.changes)) });
  else if (type === "CommandExecution" || type === "exec_command_end") takeExecution(item, log, time);
}
