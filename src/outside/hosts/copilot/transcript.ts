import { DECLINED } from "../../sources/command-outcome.ts";
import { messageKey } from "../../sources/conversation.ts";
import { withoutBlocks } from "../../sources/injected.ts";
import { isObject, type JsonObject, numberOf, objectOf, objectsOf, stringOf, timeOf } from "../../sources/json.ts";
import type { Result } from "../calls.ts";
import type { LogFormat } from "../log.ts";

const NOISE_TAGS = /<(system_notification|system_reminder|reminder|current_datetime|skill-context)[\s>]/g;

function resultOf({ result, error, success, shellExecution }: JsonObject): Result {
  const { message, code } = objectOf(error);
  return {
    output: /^(?:denied|rejected)$/.test(String(code))
      ? DECLINED
      : (stringOf(objectOf(result).content ?? message) ?? ""),
    exit: numberOf(objectOf(shellExecution).exitCode),
    failed: !success,
  };
}

export const copilot: LogFormat = {
  name: "copilot",
  label: "a Copilot CLI session log",
  opening: /^\{"type":"session\.start","data":\{/,
  recognises: (line) => line.type === "session.start" && isObject(line.data),
  take(line, log) {
    const { state, skips } = log;
    const data = objectOf(line.data);
    const time = timeOf(line.timestamp);
    if (line.agentId || data.parentToolCallId) return skips.add("sub-agent");
    if (line.type === "session.start") {
      const { cwd, branch, repository, repositoryHost, hostType } = objectOf(data.context);
      Object.assign(state, { id: stringOf(data.sessionId), directory: stringOf(cwd), branch: stringOf(branch) });
      const host = stringOf(repositoryHost) ?? (hostType === "github" && "github.com");
      if (host && repository) state.remote = `https://${host}/${repository}`;
    } else if (line.type === "session.context_changed") state.branch = stringOf(data.branch);
    else if (line.type === "session.title_changed") state.title = stringOf(data.title);
    else if (line.type === "abort") log.calls.add(log.last, { interrupted: true });
    else if (line.type === "tool.execution_complete") log.calls.answer(stringOf(data.toolCallId), resultOf(data));
    else if (line.type === "user.message" || line.type === "assistant.message") {
      const speaker = line.type === "user.message" ? "user" : "assistant";
      // Skills, schedules and other agents write in the user's place, and name themselves.
      if (speaker === "user" && ((data.source ?? "user") !== "user" || data.isAutopilotContinuation))
        return skips.add("host noise");
      // `transformedContent` would also hold what hooks added.
      const text = withoutBlocks(stringOf(data.content) ?? "", NOISE_TAGS);
      log.add({ key: messageKey("copilot", stringOf(line.id), state.id, text), speaker, text, time });
      for (const request of objectsOf(data.toolRequests))
        log.calls.call(log.last, stringOf(request.toolCallId), {
          name: String(request.name),
          input: request.arguments,
          time,
        });
    } else skips.add("bookkeeping");
  },
};
