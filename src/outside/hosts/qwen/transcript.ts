import { DECLINED } from "../../sources/command-outcome.ts";
import { messageKey } from "../../sources/conversation.ts";
import { type JsonObject, objectOf, objectsOf, stringOf, timeOf } from "../../sources/json.ts";
import { saidInParts } from "../gemini/message-parts.ts";
import type { Log, LogFormat } from "../log.ts";
import { newTurns } from "../turns.ts";

function takeLine(line: JsonObject, log: Log): undefined {
  const { state, skips } = log;
  const payload = objectOf(line.systemPayload);
  const parts = objectsOf(objectOf(line.message).parts);
  const time = timeOf(line.timestamp);
  if (line.type === "tool_result") {
    const isCancelled = objectOf(line.toolCallResult).status === "cancelled";
    for (const { id, response } of parts.map((part) => objectOf(part.functionResponse))) {
      const { output, error } = objectOf(response);
      log.calls.answer(stringOf(id), {
        output: isCancelled ? DECLINED : (stringOf(output ?? error) ?? ""),
        failed: error !== undefined,
      });
    }
    return skips.add("tool call or output");
  }
  if (line.type !== "user" && line.type !== "assistant") return skips.add("bookkeeping");
  const isTyped = line.provenance
    ? line.provenance === "real_user"
    : !line.subtype || line.subtype === "mid_turn_user_message";
  if (line.type === "user" && !isTyped) return skips.add("host noise");
  const text = saidInParts((line.type === "user" && stringOf(payload.displayText)) || parts, skips);
  log.add({ key: messageKey("qwen", stringOf(line.uuid), state.id, text), speaker: line.type, text, time });
  for (const { id, name, args } of parts.map((part) => objectOf(part.functionCall)))
    if (name) log.calls.call(log.last, stringOf(id), { name: String(name), input: args, time });
}

export const qwen: LogFormat = {
  name: "qwen",
  label: "a Qwen Code transcript",
  opening: /^\{"uuid":"[^"]+","parentUuid":.{0,2000}"message":\{"role":"user","parts":/,
  recognises: (line) => "sessionId" in line && (Array.isArray(objectOf(line.message).parts) || "systemPayload" in line),
  take(line, log) {
    const { state, skips } = log;
    if (line.isSidechain) return skips.add("sub-agent");
    const payload = objectOf(line.systemPayload);
    state.id ??= stringOf(line.sessionId);
    state.directory ??= stringOf(line.cwd);
    state.branch = stringOf(line.gitBranch) ?? state.branch;
    state.title = stringOf(payload.customTitle) ?? state.title;
    state.parent = stringOf(objectOf(line.forkedFrom).sessionId);
    const before = { keys: log.keys.length, count: state.count };
    takeLine(line, log);
    const isPrompt = line.type === "user" && !line.subtype && state.count > before.count;
    const role = isPrompt ? "prompt" : line.subtype === "rewind" ? "rewind" : "other";
    log.scratch(newTurns).follow(log, { id: stringOf(line.uuid), parent: line.parentUuid, role }, before.keys);
  },
};
