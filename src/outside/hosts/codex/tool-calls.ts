import { Skips, spokenText } from "../../sources/conversation.ts";
import { type JsonObject, objectOf, stringOf, tryJson } from "../../sources/json.ts";
import { workOfCall } from "../../sources/work.ts";
import type { Log } from "../log.ts";

const FAILED =
  /^(?:Exit code:|Process exited with code) [1-9]|^(?:apply_patch verification failed|patch rejected|aborted by user)/m;

function takeResult(item: JsonObject, { steps, state }: Log): void {
  const text = spokenText(item.output, new Skips());
  // Older versions wrap a command's output in JSON.
  const wrapped = objectOf(tryJson(text));
  const failed = Boolean(objectOf(wrapped.metadata).exit_code) || FAILED.test(text.slice(0, 300));
  const work = steps.answer(stringOf(item.call_id), { output: stringOf(wrapped.output) ?? text, failed });
  state.branch = work?.branch ?? state.branch;
}

/** The model's calls, and Codex's own events of what ran, which also cover calls made from a script. */
export function takeWork(item: JsonObject, log: Log, time: number | undefined): void {
  const { steps, last } = log;
  const type = stringOf(item.type) ?? "";
  if (/^(?:function|custom_tool|local_shell)_call$/.test(type)) {
    const input = item.arguments ?? item.input ?? item.action;
    steps.call(last, stringOf(item.call_id), { name: stringOf(item.name) ?? "shell", input, time });
  } else if (type.endsWith("_call_output")) takeResult(item, log);
  else if (type === "turn_aborted") steps.add(last, { interrupted: true });
  else if ((type === "FileChange" && item.status === "completed") || (type === "patch_apply_end" && item.success))
    steps.add(last, { files: Object.keys(objectOf(item.changes)) });
  else if (type === "CommandExecution") {
    const output = stringOf(item.aggregated_output) ?? "";
    steps.add(last, workOfCall({ name: "shell", input: item, output, failed: item.exit_code !== 0 }));
  }
}
