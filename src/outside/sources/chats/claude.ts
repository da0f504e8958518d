import { messageKey, roleNamed, type Skips, spokenText } from "../conversation.ts";
import { isObject, type JsonObject, objectsOf, stringOf, timeOf } from "../json.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { Source } from "../source.ts";
import { branchTo, jsonHead, readConversationList } from "./conversation-list.ts";

function currentBranch(conversation: JsonObject): JsonObject[] {
  const all = objectsOf(conversation.chat_messages);
  const byId = new Map(all.map((message) => [stringOf(message.uuid), message]));
  // Older exports have no parents, and a chain with a gap would lose all that came before the gap.
  const isLinked = ({ parent_message_uuid: parent }: JsonObject, index: number): boolean =>
    index === 0 || (typeof parent === "string" && (byId.has(parent) || parent.startsWith("00000000-")));
  if (!all.every(isLinked) || !all.some((message) => byId.has(stringOf(message.parent_message_uuid) ?? ""))) return all;
  const newest = all.toSorted((a, b) => (timeOf(a.created_at) ?? 0) - (timeOf(b.created_at) ?? 0)).at(-1);
  const leaf = byId.get(stringOf(conversation.current_leaf_message_uuid) ?? "") ?? newest;
  const branch = branchTo(stringOf(leaf?.uuid), (id) => stringOf(byId.get(id)?.parent_message_uuid));
  return branch.map((id) => byId.get(id)).filter(isObject);
}

function* parse(conversation: JsonObject, skips: Skips): Iterable<SourceRecord> {
  const title = stringOf(conversation.name);
  const key = `claude:${stringOf(conversation.uuid) ?? `${stringOf(conversation.created_at)}:${title}`}`;
  const branch = currentBranch(conversation);
  const abandoned = objectsOf(conversation.chat_messages).length - branch.length;
  if (abandoned > 0) skips.add("abandoned branch", abandoned);
  const messages: MessageRecord[] = [];
  let time = timeOf(conversation.created_at);
  for (const message of branch) {
    const sender = stringOf(message.sender) ?? "user";
    // With blocks present, `text` repeats them with the model's reasoning mixed in.
    const hasBlocks = objectsOf(message.content).some((block) => block.type !== "text" || block.text);
    const said = hasBlocks ? spokenText(message.content, skips) : stringOf(message.text);
    const attached = objectsOf(message.attachments)
      .filter((attachment) => stringOf(attachment.extracted_content))
      .map(
        (attachment) =>
          `[${stringOf(attachment.file_name) ?? "attachment"}]\n${stringOf(attachment.extracted_content)}`,
      );
    const text = [said, ...attached].filter(Boolean).join("\n\n");
    time = timeOf(message.created_at) ?? time;
    if (!text.trim()) skips.add("no text");
    else
      messages.push({
        key: messageKey("claude", stringOf(message.uuid), key, text),
        speaker: roleNamed(sender) ?? sender,
        text,
        time,
      });
  }
  if (messages.length > 0) yield { kind: "conversation", key, title, complete: true, messages };
  else skips.add("empty conversation");
}

/** Claude.ai's `conversations.json`. */
export const claude: Source = {
  name: "claude",
  recognises: (file) => /"chat_messages"\s*:\s*\[/.test(jsonHead(file)) && /"uuid"\s*:/.test(file.headText()),
  read: (file, options) => readConversationList(file, options, "a Claude.ai export", parse),
};
