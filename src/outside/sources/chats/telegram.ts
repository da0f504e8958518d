import { Gatherer, noMessages, Skips } from "../conversation.ts";
import { isObject, type JsonObject, objectOf, objectsOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { jsonHead } from "./conversation-list.ts";

const MESSAGE_LISTS = new Set(["messages", "chats.list.messages", "left_chats.list.messages"]);
const CHAT_TYPE =
  /"type"\s*:\s*"(?:(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel))"/;
const ACCOUNT = /^\s*\{\s*"about"\s*:\s*"[^"]*(?:Telegram|data you requested)|"chats"\s*:\s*\{\s*"about"/;

function telegramBody(message: JsonObject): string {
  const pieces = (Array.isArray(message.text) ? message.text : [message.text]).map((piece) => {
    if (!isObject(piece)) return stringOf(piece);
    return stringOf(piece.href) ? `${stringOf(piece.text) ?? ""} (${stringOf(piece.href)})` : stringOf(piece.text);
  });
  const poll = objectOf(message.poll);
  const asked = [poll.question, ...objectsOf(poll.answers).map((answer) => answer.text)].map(stringOf);
  const text = pieces.join("") || asked.filter(Boolean).join("\n");
  const origin = stringOf(message.forwarded_from);
  return text && origin ? `[Forwarded from ${origin}]\n${text}` : text;
}

/** Telegram Desktop's `result.json`: one chat, or a whole account. */
export const telegram: Source = {
  name: "telegram",
  recognises(file: SourceFile): boolean {
    const head = jsonHead(file);
    return (
      /^\s*\{/.test(head) &&
      (ACCOUNT.test(head) ||
        (CHAT_TYPE.test(head) && /"messages"\s*:\s*\[/.test(head)) ||
        /"date_unixtime"\s*:/.test(head))
    );
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const skips = new Skips();
    let chat: JsonObject | undefined;
    let gathered = new Gatherer();
    let found = false;
    for await (const { json, owner } of jsonItems(file, options, (path) => MESSAGE_LISTS.has(path))) {
      if (owner !== chat) {
        yield* gathered.flush();
        chat = owner;
        const title = stringOf(chat.name) ?? (chat.type === "saved_messages" ? "Saved Messages" : undefined);
        gathered = new Gatherer({ key: `telegram:${stringOf(chat.id) ?? title ?? file.path}`, title });
      }
      const message = objectOf(tryJson(json));
      const text = telegramBody(message);
      if (message.type !== "message" || !text.trim()) {
        skips.add(message.type === "message" ? "no text" : "notice");
        continue;
      }
      found = true;
      const time = timeOf(message.date_unixtime) ?? timeOf(message.date, options.timeZone);
      // Each account numbers its own messages, so two people's exports can share an id.
      const key = stringOf(message.id) && `${gathered.heading.key}:${stringOf(message.id)}:${time}`;
      gathered.add({ key, speaker: stringOf(message.from) ?? stringOf(message.from_id) ?? "unknown", text, time });
      if (gathered.full) yield* gathered.flush();
    }
    if (!found) throw noMessages("a Telegram export");
    yield* gathered.flush();
    yield* skips.flush();
  },
};
