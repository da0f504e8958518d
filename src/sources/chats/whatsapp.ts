import { CLOCK_PATTERN } from "../../text/time.ts";
import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { type PhoneMessage, phoneChatRecords, runsBackwards, takeTurns } from "./phone-chat.ts";

const STAMP = String.raw`(\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4})[.日]?[,，]?\s?(${CLOCK_PATTERN})`;
const ANDROID_OR_IOS = new RegExp(String.raw`^[\u200e\u200f]?(?:${STAMP}\s[-–]\s|\[${STAMP}\]\s)`);
const SPOKEN = /^([^:：]{1,80}?)(?::\s|:$|：)(.*)$/s;
const MARKS = /[\u200e\u200f\u202a-\u202e]/g;
const PLACEHOLDER =
  /^(?:<[^<>]*(?:omitted|attached|省略|略去|忽略|附件|含まれていません|添付|생략|제외)[^<>]*>|\S+ \(file attached\)|(?:image|video|audio|sticker|GIF) omitted|(?:This message was|You) deleted(?: this message)?\.?|null)$/;
const TITLE =
  /WhatsApp Chat (?:with|-) (.+)|[與与和]\s?(.+?)\s?的\s?WhatsApp|(.+?)\s?との\s?WhatsApp|(.+?)님과의 WhatsApp/;

/** iOS calls every chat `_chat.txt`, and names the archive or folder instead. */
function titleOf(path: string): string | undefined {
  const names = path.split(/[\\/]/).slice(-2).reverse();
  const plain = names.map((name) =>
    name
      .normalize("NFC")
      .replace(MARKS, "")
      .replace(/(?: ?\(\d+\))?(?:\.txt|\.zip)?$/i, ""),
  );
  return plain.map((name) => TITLE.exec(name)?.slice(1).find(Boolean)).find(Boolean);
}

function isNamed(file: SourceFile): boolean {
  return (
    /whatsapp|[\\/]_chat\.txt$/i.test(file.path.slice(-200)) ||
    /end-to-end|端[對对到]端|エンドツーエンド|종단간/.test(file.headText().trimStart().slice(0, 500))
  );
}

/** A colon inside quotation marks, as in a group's new name, ends no speaker. */
function spokenIn(rest: string): { speaker?: string; text: string } {
  const [, speaker, text = ""] = SPOKEN.exec(rest) ?? [];
  return speaker && (speaker.match(/["“”「」]/g)?.length ?? 0) % 2 === 0 ? { speaker, text } : { text: rest };
}

/** The text export of one chat, from Android or iOS. */
export const whatsapp: Source = {
  name: "whatsapp",
  recognises(file: SourceFile): boolean {
    if (file.extension !== ".txt") return false;
    const head = file.headText().trimStart();
    if (!ANDROID_OR_IOS.test(head)) return false;
    if (isNamed(file)) return true;
    const stamped = head.split("\n", 200).filter((line) => ANDROID_OR_IOS.test(line));
    const names = stamped.flatMap((line) => spokenIn(line.replace(ANDROID_OR_IOS, "")).speaker ?? []);
    const isLog = names.some((name) => /\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG)\b|^(?:user|assistant|human)$/i.test(name));
    return !isLog && takeTurns(names, stamped.length);
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const all: PhoneMessage[] = [];
    const dates = new Set<string>();
    const skips = new Skips();
    const hasNotices = isNamed(file);
    let last: PhoneMessage | undefined;
    for await (const batch of lineBatches(file, options)) {
      for (const line of batch) {
        const stamp = ANDROID_OR_IOS.exec(line);
        const [date = "", clock = ""] = stamp?.slice(1).filter(Boolean) ?? [];
        const { speaker, text } = stamp ? spokenIn(line.slice(stamp[0].length)) : { text: line };
        // Where only the shape says WhatsApp, a line without a name may be anything, and is kept.
        if (!stamp || (last && !speaker && (!hasNotices || runsBackwards(last, date, clock)))) {
          if (last) last.text += `\n${line}`;
          continue;
        }
        dates.add(date);
        // iOS puts notices under a name, and marks them with a left-to-right mark. A caption comes before the mark.
        const isNotice =
          !speaker || (stamp[3] !== undefined && text.startsWith("\u200e") && !/^\u200e(?:POLL|Location)/.test(text));
        last = isNotice
          ? skips.add("notice")
          : { date, clock, speaker: speaker.replace(MARKS, "").replace(/^~\s/, ""), text };
        if (last) all.push(last);
      }
    }
    for (const message of all)
      message.text = message.text
        .replace(MARKS, "")
        .replace(/\s?<This message was edited>$/, "")
        .trimEnd();
    const messages = all.filter(({ text }) => text && !PLACEHOLDER.test(text));
    if (messages.length < all.length) skips.add("no text", all.length - messages.length);
    // No locale writes the month first with dots.
    const usualOrder = [...dates][0]?.includes(".") ? "dmy" : undefined;
    yield* phoneChatRecords(
      { app: "WhatsApp", title: titleOf(file.path), messages, dates, usualOrder, skips },
      options,
    );
  },
};
