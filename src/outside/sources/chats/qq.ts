import { CLOCK_PATTERN } from "../../../base/text/time.ts";
import { noMessages, Skips } from "../conversation.ts";
import { objectOf, stringOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import { neighbour } from "../sibling-files.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";
import { fieldIn, jsonHead } from "./conversation-list.ts";
import { openingLines, type PhoneMessage, phoneChatRecords, withWords } from "./phone-chat.ts";
import { headedBy } from "./stamped-blocks.ts";
import { TENCENT_PLACEHOLDER } from "./wechat.ts";

const HEADING = new RegExp(
  String.raw`^(?<date>\d{4}[-/]\d\d?[-/]\d\d?)(?: 星期.)? +(?<clock>${CLOCK_PATTERN})(?: (?<name>.*))?$`,
);
const ACCOUNT = /\((\d{4,12})\)$|<([^<>\s]+@[^<>\s]+)>$/;
const BANNER = /^(?:={20,}|消息(?:记录（|分组[:：]).*|消息对象[:：](.*))\s*$/;
const SYSTEM_ACCOUNTS = ["10000", "1000000"];
const NOTICE =
  /^(?:.{0,40}撤回了一条(?:成员)?消息(?:，.{1,20})?|.{1,40}加入(?:了)?本群。?|(?:您|对方)(?:发送了一个窗口抖动|已成功接收了.{1,200})。?)$/;

/** Names lose their badge and their account, and notices are left out. */
function named(all: PhoneMessage[], skips: Skips): PhoneMessage[] {
  const accountOf = ({ speaker }: PhoneMessage): string => ACCOUNT.exec(speaker)?.slice(1).find(Boolean) ?? speaker;
  return all.flatMap((message) => {
    const account = accountOf(message);
    const name = message.speaker
      .replace(ACCOUNT, "")
      .replace(/^【[^】]{1,12}】/, "")
      .trim();
    if (SYSTEM_ACCOUNTS.includes(account) || name === "系统消息" || NOTICE.test(message.text.trim()))
      return skips.add("notice") ?? [];
    return { ...message, speaker: name || account || "unknown" };
  });
}

/** The desktop's text export, of one chat or of all. */
export const qqText: Source = {
  name: "qq",
  recognises(file: SourceFile): boolean {
    if (file.extension !== ".txt") return false;
    const lines = openingLines(file.headText().slice(0, 2000), 8);
    const first = headedBy(HEADING, lines[0] ?? "");
    if (first)
      return (
        ACCOUNT.test(first.speaker) && !/\w \w+ \w|[:=]/.test(first.speaker) && !HEADING.test(lines[1] ?? lines[0]!)
      );
    return BANNER.test(lines[0] ?? "") && lines.some((line) => /^消息(?:记录（|对象[:：])/.test(line));
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const chats: { title?: string; all: PhoneMessage[] }[] = [{ all: [] }];
    let last: PhoneMessage | undefined;
    let previous = "";
    for await (const batch of lineBatches(file, options)) {
      for (const line of batch) {
        const message = headedBy(HEADING, line);
        // A rule of equals signs that someone typed stands directly below other words.
        const banner = last && previous.trim() ? null : BANNER.exec(line);
        if (banner?.[1] !== undefined) chats.push({ title: banner[1].trim() || undefined, all: [] });
        if (message) chats.at(-1)!.all.push(message);
        if (message || banner) last = message;
        else if (last) last.text += `\n${line}`;
        previous = line;
      }
    }
    const skips = new Skips();
    const spoken = chats
      .map(({ title, all }) => ({ title, messages: withWords(named(all, skips), TENCENT_PLACEHOLDER, skips) }))
      .filter(({ messages }) => messages.length > 0);
    if (spoken.length === 0) throw noMessages("a QQ chat");
    for (const chat of spoken) yield* phoneChatRecords({ app: "QQ", ...chat, skips }, options);
  },
};

const isChunk = (file: SourceFile): boolean =>
  file.extension === ".jsonl" && /"sender"\s*:\s*\{[^{}]*"uin"/.test(file.headText().slice(0, 2000));

/** What qq-chat-exporter writes: one file, or a manifest with its messages in `chunks/`. */
export const qqJson: Source = {
  name: "qq",
  recognises: (file) =>
    isChunk(file) || (/"chatInfo"\s*:\s*\{/.test(jsonHead(file)) && /"(?:metadata|uin)"\s*:/.test(file.headText())),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    if (/"chunked"\s*:\s*\{/.test(file.headText())) return yield { kind: "skipped", reason: "an export's side file" };
    const manifest = isChunk(file) ? await neighbour(file, "../manifest.json")?.bytes() : undefined;
    const listed = stringOf(objectOf(objectOf(tryJson(manifest?.toString() ?? "")).chatInfo).name);
    const chat = new Chat("QQ", { title: listed ?? fieldIn(file, "chatInfo", "name") });
    const take = (json: string): Iterable<SourceRecord> => {
      const message = objectOf(tryJson(json));
      const sender = objectOf(message.sender);
      if (message.isSystemMessage || message.system || message.isRecalled || message.recalled)
        return chat.skips.add("notice") ?? [];
      const text = stringOf(objectOf(message.content).text) ?? "";
      return chat.add({
        speaker: stringOf(sender.name) ?? stringOf(sender.uin) ?? "unknown",
        text: TENCENT_PLACEHOLDER.test(text) ? "" : text,
        time: chat.timeOf(message.timestamp, options),
      });
    };
    if (isChunk(file)) {
      for await (const batch of lineBatches(file, options))
        for (const line of batch) if (line.trim()) yield* take(line);
    } else for await (const { json } of jsonItems(file, options, (path) => path === "messages")) yield* take(json);
    yield* chat.finish();
  },
};
