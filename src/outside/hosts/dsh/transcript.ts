import { basename } from "node:path";
import { Gatherer, messageKey, Skips, spokenText } from "../../sources/conversation.ts";
import { isObject, type JsonObject, objectOf, objectsOf, stringOf, timeOf } from "../../sources/json.ts";
import { neighbour } from "../../sources/sibling-files.ts";
import type { SourceFile } from "../../sources/source.ts";
import type { Log, LogFormat } from "../log.ts";

/** A migration writes `session.vN.jsonl` and leaves the older file behind. */
function hasNewerGeneration(file: SourceFile): boolean {
  const name = /^session(?:\.v(\d+))?\.jsonl/.exec(basename(file.path));
  const newer = Array.from(
    { length: name ? 12 : 0 },
    (_, step) => `session.v${Number(name?.[1] ?? 0) + step + 1}.jsonl`,
  );
  return newer.some((log) => neighbour(file, log) ?? neighbour(file, `${log}.zstd`));
}

function takeWork({ type, time }: JsonObject, data: JsonObject, { calls, last }: Log): void {
  if (type === "tool/call")
    calls.call(last, stringOf(data.callId), {
      name: stringOf(data.name) ?? "",
      input: data.arguments,
      time: timeOf(time),
    });
  if (type === "todo/write") calls.call(last, undefined, { name: "todo_write", input: data, time: timeOf(time) });
  if (type === "turn/end" && /abort|interrupt|error/.test(stringOf(objectOf(data.reason).kind) ?? ""))
    calls.add(last, { interrupted: true });
  if (type !== "tool/result") return;
  const message = objectOf(data.message);
  const result = objectsOf(message.content).find((block) => block.type === "tool-result") ?? message;
  calls.answer(stringOf(data.callId ?? result.toolCallId ?? objectOf(message.source).callId), {
    output: spokenText(result.content, new Skips()),
    failed: Boolean(data.error ?? result.isError),
  });
}

export const dsh: LogFormat = {
  name: "dsh",
  label: "a DSH session log",
  opening: /^\{"type":"session","version":\d+,"id":"[^"]+",.{0,2000}"createdAt":\d/,
  recognises: (line) =>
    line.type === "session" && typeof line.version === "number" && typeof line.createdAt === "number",
  start(file, log) {
    if (hasNewerGeneration(file)) log.state.ignored = "older copy";
  },
  take(line, log) {
    const { state, skips } = log;
    const data = objectOf(line.data);
    if (line.type === "session") {
      Object.assign(state, { id: stringOf(line.id), directory: stringOf(line.cwd), memo: stringOf(line.seedLength) });
      if (line.origin === "subagent") state.ignored = "sub-agent";
      return;
    }
    if (line.type === "session/title") state.title = stringOf(data.title) ?? state.title;
    if (line.type === "session/end-seed" && data.inherited) {
      skips.add("inherited from another conversation", log.gathered.total);
      log.gathered = new Gatherer();
      state.count++;
    }
    const isInherited = typeof line.seq === "number" && line.seq < Number(state.memo);
    if (!isInherited) takeWork(line, data, log);
    if (line.type !== "user/message" && line.type !== "assistant/message") return skips.add("bookkeeping");
    if (isInherited) return skips.add("inherited from another conversation");
    if (isObject(line.surfaceOp)) return skips.add("compaction summary");
    const speaker = line.type === "user/message" ? "user" : "assistant";
    const message = objectOf(data.message ?? data);
    if (speaker === "user" && objectOf(message.source).kind !== "user") return skips.add("host noise");
    const text = spokenText(message.content, skips);
    log.add({ key: messageKey("dsh", stringOf(message.id), state.id, text), speaker, text, time: timeOf(line.time) });
  },
};
