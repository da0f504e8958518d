import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DECLINED } from "../../sources/command-outcome.ts";
import { messageKey } from "../../sources/conversation.ts";
import { type JsonObject, objectOf, objectsOf, stringOf, timeOf, tryJson } from "../../sources/json.ts";
import type { Source } from "../../sources/source.ts";
import type { Log, LogFormat } from "../log.ts";
import { readLines } from "../read-log.ts";
import { saidInParts } from "./message-parts.ts";
import { isRepeated, takeRewrite } from "./rewrites.ts";

/** A message is written again as its calls advance, and each call must count once. */
const newCounted = (): Set<unknown> => new Set();

function takeCalls(message: JsonObject, log: Log): void {
  const seen = log.scratch(newCounted);
  for (const { id, name, args, result, status, timestamp } of objectsOf(message.toolCalls)) {
    if (seen.has(id) || !/^(?:success|error|cancelled)$/.test(String(status))) continue;
    seen.add(id);
    // Calls that were made together may each be given all of the results.
    const responses = objectsOf(result).map((part) => objectOf(part.functionResponse));
    const own = responses.find((response) => response.id === id) ?? responses[0];
    const { output, error } = objectOf(own?.response);
    log.calls.complete(log.last, String(id), {
      name: String(name),
      input: args,
      output: status === "cancelled" ? DECLINED : (stringOf(output) ?? stringOf(error) ?? ""),
      failed: status !== "success",
      time: timeOf(timestamp ?? message.timestamp),
      scope: log.state.id,
    });
    log.calls.add(log.last, { interrupted: status === "cancelled" });
  }
}

export const gemini: LogFormat = {
  name: "gemini",
  label: "a Gemini CLI session",
  opening: /^\{"sessionId":"[^"]+","projectHash":"[^"]*","startTime"/,
  recognises: (line) => "sessionId" in line && "projectHash" in line,
  start(file, { state }) {
    // The log itself holds only a hash of its folder.
    const marker = join(dirname(dirname(file.path)), ".project_root");
    if (existsSync(marker)) state.directory = readFileSync(marker, "utf8").trim();
  },
  take(line, log) {
    const { state, skips } = log;
    state.id ??= stringOf(line.sessionId);
    state.title = stringOf(objectOf(line.$set ?? line).summary) ?? state.title;
    if (line.kind === "subagent") state.ignored = "sub-agent";
    takeRewrite(line, log);
    if (line.type !== "user" && line.type !== "gemini") return skips.add("bookkeeping");
    const text = saidInParts(line.displayContent ?? line.content, skips);
    const key = messageKey("gemini", stringOf(line.id), state.id, "");
    if (isRepeated(line, key, log)) return skips.add("rewound or repeated");
    if (!key || log.last?.key !== key) {
      log.add({ key, speaker: line.type === "user" ? "user" : "assistant", text, time: timeOf(line.timestamp) });
    } else if (text.trim()) log.last.text = text;
    takeCalls(line, log);
  },
};

/** Older versions kept a session as one JSON object. */
export const olderGemini: Source = {
  name: "gemini",
  recognises: (file) =>
    file.extension === ".json" &&
    /^\s*\{\s*"sessionId":\s*"[^"]+",\s*"projectHash"/.test(file.head.toString("utf8", 0, 200)),
  async *read(file, options) {
    const { messages, ...heading } = objectOf(tryJson(await file.text()));
    yield* readLines(
      gemini,
      file,
      options,
      [heading, ...objectsOf(messages)].map((line) => JSON.stringify(line)),
    );
  },
};
