import { messageKey, Skips, spokenText } from "../../sources/conversation.ts";
import { withoutInjected } from "../../sources/injected.ts";
import { type JsonObject, numberOf, objectOf, objectsOf, stringOf, timeOf } from "../../sources/json.ts";
import { OTHER_AGENT } from "../../sources/records.ts";
import type { LogFormat } from "../log.ts";

/** What the gateway puts before a message from a chat. */
const ENVELOPE =
  /^[^\n]{0,120}(?:\(untrusted[^\n]{0,40}\):|⟦openclaw:ctx⟧:?)\n```json\n[\s\S]*?\n```\n*|^[^\n]{0,120}⟦openclaw:ctx⟧:?\n(?:.+\n)*\n*|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>[\s\S]*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\n*|^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,30}\] /gm;
const SILENT = /^(?:NO_REPLY|HEARTBEAT_OK)$|^(?:\[OpenClaw heartbeat|Read HEARTBEAT\.md|\[cron:)/;

/** In a group, others write to the agent too, and their words are not the user's. */
function speakerOf(message: JsonObject): string | undefined {
  if (message.role === "assistant") return "assistant";
  const { kind = "external_user" } = objectOf(message.provenance);
  if (kind !== "external_user") return kind === "inter_session" ? OTHER_AGENT : undefined;
  const { senderIsOwner, senderName, senderId } = { ...message, ...objectOf(message.__openclaw) };
  return senderIsOwner === false ? (stringOf(senderName ?? senderId) ?? "guest") : "user";
}

export const openclaw: LogFormat = {
  name: "openclaw",
  label: "an OpenClaw session",
  opening: /^\{"type":"session","version":\d+,"id":"[^"]+","timestamp":"/,
  recognises: (line) => line.type === "session" && typeof line.timestamp === "string" && "cwd" in line,
  take(line, log) {
    const { state, skips } = log;
    const message = objectOf(line.message);
    const time = timeOf(line.timestamp ?? message.timestamp);
    if (line.type === "session") Object.assign(state, { id: stringOf(line.id), directory: stringOf(line.cwd) });
    if (message.role === "toolResult") {
      const output = spokenText(message.content, new Skips());
      const exit = numberOf(objectOf(message.details).exitCode);
      log.calls.answer(stringOf(message.toolCallId), { output, exit, failed: message.isError === true });
      return skips.add("tool call or output");
    }
    if (message.role !== "user" && message.role !== "assistant") return skips.add("bookkeeping");
    const speaker = speakerOf(message);
    const whole = spokenText(message.content, skips);
    const text =
      speaker === "assistant"
        ? whole.replace(/^\[\[reply_to[^\]]*\]\]\s*/, "")
        : withoutInjected(whole).replace(ENVELOPE, "");
    if (!speaker || SILENT.test(text.trim()) || message.model === "delivery-mirror") return skips.add("host noise");
    log.add({ key: messageKey("openclaw", stringOf(line.id), time, text), speaker, text, time });
    for (const block of objectsOf(message.content))
      if (block.type === "toolCall")
        log.calls.call(log.last, stringOf(block.id), { name: String(block.name), input: block.arguments, time });
  },
};
