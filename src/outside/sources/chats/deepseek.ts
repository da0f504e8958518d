import { messageKey, type Skips } from "../conversation.ts";
import { type JsonObject, objectsOf, stringOf, timeOf } from "../json.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { Source } from "../source.ts";
import { currentNodes, jsonHead, readConversationList } from "./conversation-list.ts";

const SPEAKERS: Record<string, string | undefined> = {
  REQUEST: "user",
  RESPONSE: "assistant",
  TEMPLATE_RESPONSE: "assistant",
};

function* parse(conversation: JsonObject, skips: Skips): Iterable<SourceRecord> {
  const title = stringOf(conversation.title);
  const key = `deepseek:${stringOf(conversation.id) ?? `${stringOf(conversation.inserted_at)}:${title}`}`;
  const messages: MessageRecord[] = [];
  let time = timeOf(conversation.inserted_at);
  for (const [node, message] of currentNodes(conversation, "inserted_at", skips)) {
    time = timeOf(message.inserted_at) ?? time;
    const said = new Map<string, string[]>();
    for (const { type, content } of objectsOf(message.fragments)) {
      const speaker = SPEAKERS[String(type)];
      if (!speaker) skips.add(type === "THINK" ? "reasoning" : "tool call or output");
      else said.set(speaker, [...(said.get(speaker) ?? []), stringOf(content) ?? ""]);
    }
    for (const [speaker, parts] of said) {
      const text = parts.join("\n\n").replace(/\[(?:citation|reference):\d+\]/g, "");
      if (text.trim()) messages.push({ key: messageKey("deepseek", node, key, text), speaker, text, time });
    }
  }
  if (messages.length > 0) yield { kind: "conversation", key, title, complete: true, messages };
  else skips.add("empty conversation");
}

/** DeepSeek's `conversations.json`, which has the name and the tree of ChatGPT's. */
export const deepseek: Source = {
  name: "deepseek",
  recognises: (file) =>
    /"mapping"\s*:\s*\{/.test(jsonHead(file)) && /"(?:fragments|inserted_at)"\s*:/.test(file.headText()),
  read: (file, options) => readConversationList(file, options, "a DeepSeek export", parse),
};
