import { messageKey, type Skips } from "../conversation.ts";
import { arrayOf, isObject, type JsonObject, objectOf, stringOf, timeOf } from "../json.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { Source } from "../source.ts";
import { afterCanvasCall } from "./chatgpt-canvas.ts";
import { currentNodes, isEmptyExport, jsonHead, namesItsBranch, readConversationList } from "./conversation-list.ts";

/** Private-use brackets around a citation, or around a named thing whose name is part of the sentence. */
const MARKUP = /\ue200([^\ue200\ue201]*)\ue201/g;
/** The ends of a cited stretch, and the older form of a citation. */
const CITATION = /[\ue203\ue204]|【\d+(?::\d+)?†[^【】\n]*】/g;

/** The words that a marker shows in its sentence. */
function shownBy(marker: string): string {
  const [kind = "", first = "", address = ""] = marker.split("\ue202");
  if (kind === "url") return /^https?:/.test(address) && address !== first ? `[${first}](${address})` : first;
  if (!kind.endsWith("entity")) return "";
  try {
    return stringOf(arrayOf(JSON.parse(first))[1]) ?? "";
  } catch {
    // A model wrote it, so it may not be JSON. Kept whole, it loses no name.
    return first;
  }
}

function spokenParts(message: JsonObject, skips: Skips): string | undefined {
  const content = objectOf(message.content);
  if (objectOf(message.metadata).is_visually_hidden_from_conversation) return skips.add("hidden message");
  if (/thoughts|reasoning/.test(stringOf(content.content_type) ?? "")) return skips.add("reasoning");
  if ((message.recipient ?? "all") !== "all" || content.content_type === "tether_browsing_display") {
    return skips.add("tool call or output");
  }
  const parts = [content.text, ...arrayOf(content.parts)].map((part) =>
    isObject(part) ? (stringOf(part.text) ?? skips.add("not text")) : stringOf(part),
  );
  const text = parts
    .filter(Boolean)
    .join("\n\n")
    .replace(MARKUP, (_, marker: string) => shownBy(marker));
  return objectOf(message.author).role === "assistant" ? text.replace(CITATION, "") : text;
}

function* parse(conversation: JsonObject, skips: Skips): Iterable<SourceRecord> {
  const id = stringOf(conversation.conversation_id) ?? stringOf(conversation.id);
  const title = stringOf(conversation.title);
  const key = `chatgpt:${id ?? `${stringOf(conversation.create_time)}:${title}`}`;
  const nodes = currentNodes(conversation, "create_time", skips);
  if (nodes.length > 0 && !namesItsBranch(conversation))
    yield { kind: "warning", message: `"${title ?? id}" names no current branch, so its newest was taken.` };
  const messages: MessageRecord[] = [];
  let time = timeOf(conversation.create_time);
  let canvas: MessageRecord | undefined;
  for (const [node, message] of nodes) {
    const call = /^canmore\.(create|update)_textdoc$/.exec(stringOf(message.recipient) ?? "")?.[1];
    if (call) {
      const content = objectOf(message.content);
      const json = stringOf(content.text) ?? arrayOf(content.parts).join("");
      const { text, isExact } = afterCanvasCall(call === "create" ? undefined : (canvas?.text ?? ""), json);
      // A canvas is one message, in its last state and at the place of its last edit.
      if (call === "update" && canvas) messages.splice(messages.lastIndexOf(canvas), 1);
      time = timeOf(message.create_time) ?? time;
      canvas = {
        key: messageKey("chatgpt", stringOf(message.id) ?? node, key, text),
        speaker: "assistant",
        text,
        time,
      };
      messages.push(canvas);
      if (!isExact)
        yield {
          kind: "warning",
          message: `A canvas in "${title ?? id}" could not be rebuilt exactly; its words were kept.`,
        };
      continue;
    }
    const speaker = objectOf(message.author).role;
    if (speaker !== "user" && speaker !== "assistant") {
      skips.add(speaker === "tool" ? "tool call or output" : "hidden message");
      continue;
    }
    const text = spokenParts(message, skips);
    time = timeOf(message.create_time) ?? time;
    if (text?.trim())
      messages.push({ key: messageKey("chatgpt", stringOf(message.id) ?? node, key, text), speaker, text, time });
  }
  if (messages.length > 0) yield { kind: "conversation", key, title, complete: true, messages };
  else skips.add("empty conversation");
}

/** `conversations.json`, or one of its shards. */
export const chatgpt: Source = {
  name: "chatgpt",
  recognises(file) {
    const head = jsonHead(file);
    return (
      (/"mapping"\s*:\s*\{/.test(head) && /"(?:current_node|parent|children)"\s*:/.test(head)) ||
      (head !== "" && isEmptyExport(file))
    );
  },
  read: (file, options) => readConversationList(file, options, "a ChatGPT export", parse),
};
