import { groupBy } from "../../../base/group-by.ts";
import { noMessages, Skips } from "../conversation.ts";
import { arrayOf, isObject, type JsonObject, objectOf, objectsOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";
import { jsonHead } from "./conversation-list.ts";

const LISTS = ["", "items", "messages", "data", "data.items", "data.messages"];

function runText(run: JsonObject): string {
  if (run.tag === "at") return stringOf(run.user_name) ? `@${run.user_name}` : (stringOf(run.user_id) ?? "");
  const text = stringOf(run.text) ?? stringOf(objectOf(run.text).content) ?? stringOf(run.content) ?? "";
  return stringOf(run.href) && run.href !== text ? `${text} (${run.href})` : text;
}

/** A post or a card is a title above lines of runs, and may be filed under its language. */
function richText(content: JsonObject): string {
  const post =
    "content" in content || "elements" in content ? content : objectOf(Object.values(content).find(isObject));
  const lines = arrayOf(post.content ?? post.elements).map((line) => objectsOf([line].flat()).map(runText).join(""));
  return [stringOf(post.title), ...lines].filter(Boolean).join("\n");
}

function feishuBody(item: JsonObject): string {
  const raw = objectOf(item.body).content ?? item.content;
  const content = typeof raw === "string" ? (tryJson(raw) ?? { text: raw }) : raw;
  const isRich = item.msg_type === "post" || item.msg_type === "interactive";
  const text = item.msg_type === "text" ? stringOf(objectOf(content).text) : isRich ? richText(objectOf(content)) : "";
  const names = new Map(objectsOf(item.mentions).map(({ key, name }) => [key, stringOf(name)]));
  return (text ?? "").replace(/@_(?:user_\d+|all)/g, (key) => `@${names.get(key) ?? key.slice(2)}`);
}

/** The messages that Feishu's or Lark's API lists, as a script saved them: one page, several, or one a line. */
export const feishu: Source = {
  name: "feishu",
  recognises(file: SourceFile): boolean {
    const head = file.extension === ".jsonl" ? file.headText() : jsonHead(file);
    return /"msg_type"\s*:/.test(head) && /"message_id"\s*:\s*"om_/.test(head) && /"create_time"\s*:/.test(head);
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const items: JsonObject[] = [];
    const take = (json: string): void => {
      const value = objectOf(tryJson(json));
      items.push(...(value.message_id ? [value] : objectsOf(objectOf(value.data ?? value).items)));
    };
    if (file.extension === ".jsonl") for await (const batch of lineBatches(file, options)) batch.forEach(take);
    else for await (const { json } of jsonItems(file, options, (path) => LISTS.includes(path))) take(json);
    // A sender has only an id, and is named where someone mentions them.
    const mentions = items.flatMap((item) => objectsOf(item.mentions));
    const names = new Map(mentions.map(({ id, name }) => [objectOf(id).open_id ?? id, stringOf(name)]));
    items.sort((a, b) => (timeOf(a.create_time) ?? 0) - (timeOf(b.create_time) ?? 0));
    const skips = new Skips();
    let found = false;
    for (const [id, own] of groupBy(items, (item) => stringOf(item.chat_id))) {
      const chat = new Chat("Feishu", { id, skips });
      for (const item of own) {
        const sender = objectOf(item.sender);
        const speaker = stringOf(sender.name) ?? names.get(sender.id) ?? stringOf(sender.id) ?? "unknown";
        if (item.msg_type === "system" || item.deleted === true) skips.add("notice");
        else
          yield* chat.add({
            id: stringOf(item.message_id),
            speaker,
            text: feishuBody(item),
            time: chat.timeOf(item.create_time, options),
          });
      }
      if (chat.isEmpty) continue;
      found = true;
      yield* chat.finish();
    }
    if (!found) throw noMessages("a Feishu chat");
    yield* skips.flush();
  },
};
