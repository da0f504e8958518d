import { basename } from "node:path";
import { Gatherer, messageKey, spokenText } from "../../sources/conversation.ts";
import { isObject, objectOf, stringOf, timeOf } from "../../sources/json.ts";
import { neighbour } from "../../sources/neighbours.ts";
import type { SourceFile } from "../../sources/source.ts";
import type { LogFormat } from "../log.ts";

/** A migration writes `session.vN.jsonl` and leaves the older file behind. */
function hasNewerGeneration(file: SourceFile): boolean {
  const name = /^session(?:\.v(\d+))?\.jsonl/.exec(basename(file.path));
  const newer = Array.from(
    { length: name ? 12 : 0 },
    (_, step) => `session.v${Number(name?.[1] ?? 0) + step + 1}.jsonl`,
  );
  return newer.some((log) => neighbour(file, log) ?? neighbour(file, `${log}.zstd`));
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
    if (line.type !== "user/message" && line.type !== "assistant/message") return skips.add("bookkeeping");
    if (typeof line.seq === "number" && line.seq < Number(state.memo))
      return skips.add("inherited from another conversation");
    if (isObject(line.surfaceOp)) return skips.add("compaction summary");
    const speaker = line.type === "user/message" ? "user" : "assistant";
    const message = objectOf(data.message ?? data);
    if (speaker === "user" && objectOf(message.source).kind !== "user") return skips.add("host noise");
    const text = spokenText(message.content, skips);
    log.add({ key: messageKey("dsh", stringOf(message.id), state.id, text), speaker, text, time: timeOf(line.time) });
  },
};
