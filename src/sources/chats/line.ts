import { termsOf } from "../../text/analyser.ts";
import { isFillerWord } from "../../text/fillers.ts";
import { CLOCK_PATTERN } from "../../text/time.ts";
import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { type PhoneMessage, phoneChatRecords, runsBackwards, takeTurns } from "./phone-chat.ts";

const TITLE =
  /^(?:\[LINE\]\s*)?(?:Chat history (?:with|in) (.+)|[與与和]?\s?(.+?)\s?的聊天[記紀记][錄录]|(.+?)と?のトーク履歴|(.+?)\s?(?:님과의|의) 대화.*)$/;
const DATE = String.raw`\d{1,4}[/.-] ?\d{1,2}[/.-] ?\d{1,4}`;
const WEEKDAY =
  "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}|(?:星期|週|周)?[一二三四五六日]|[月火水木金土日](?:曜日)?|[월화수목금토일](?:요일)?";
const DAY = new RegExp(String.raw`^(?:(${WEEKDAY}),? (${DATE})|(${DATE})\.?\s?[(（]?(?:${WEEKDAY})[)）]?)\s*$`);
const TABBED = new RegExp(String.raw`^(${CLOCK_PATTERN})\t(?:([^\t]*)\t)?(.*)$`, "s");
const SPACED = new RegExp(`^(${CLOCK_PATTERN}) (.+)$`, "s");
const PLACEHOLDER =
  /^(?:\[(?:貼圖|贴图|照片|影片|视频|檔案|文件|語音訊息|スタンプ|写真|動画|ファイル|ボイスメッセージ|Photo|Sticker|Video|File|Voice message|스티커|사진|동영상)\]|貼圖|圖片|Stickers|Photos)$/;
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

function mayBeName(word: string): boolean {
  return word.length > 1 && !/^\p{Ll}/u.test(word) && !termsOf(word).some(isFillerWord);
}

/** The desktop's export puts only a space after the name. Words that start every one of its lines belong to it. */
function splitNames(messages: PhoneMessage[]): void {
  for (let word = 0; word < 3; word++) {
    const following = new Map<string, string[]>();
    for (const { speaker, text } of messages) {
      if (!following.has(speaker)) following.set(speaker, []);
      following.get(speaker)?.push(/^(\S+) /.exec(text)?.[1] ?? "");
    }
    const constant = new Set(
      [...following]
        .filter(([, words]) => words.length > 1 && mayBeName(words[0]!) && new Set(words).size === 1)
        .map(([name]) => name),
    );
    for (const message of messages) {
      if (word > 0 && !constant.has(message.speaker)) continue;
      const [, name = message.text, text = ""] = /^(\S+) (.*)$/s.exec(message.text) ?? [];
      Object.assign(message, { speaker: `${message.speaker} ${name}`.trim(), text });
    }
  }
}

function unquoted(text: string): string {
  const quoted = text.startsWith('"') && text.endsWith('"') && text.includes("\n");
  return quoted ? text.slice(1, -1).replaceAll('""', '"') : text;
}

/** Whether a line that starts with a time is still part of the last message, as in an itinerary. */
function continues(last: PhoneMessage, { date, clock, speaker }: PhoneMessage, tabbed: boolean): boolean {
  const isInQuotes = tabbed && last.text.startsWith('"') && last.text.split('"').length % 2 === 0;
  return !speaker && (isInQuotes || runsBackwards(last, date, clock));
}

/** The text export of one chat, from a phone or the desktop. */
export const line: Source = {
  name: "line",
  recognises(file: SourceFile): boolean {
    if (file.extension !== ".txt") return false;
    const [first = "", ...rest] = file.headText().slice(0, 4000).trimStart().split(/\r?\n/).filter(Boolean);
    if (first.startsWith("[LINE]")) return true;
    if (first.length < 200 && TITLE.test(first)) return rest.slice(0, 2).some((text) => DAY.test(text));
    if (!DAY.test(first)) return false;
    const stamped = rest.filter((text) => TABBED.test(text) || SPACED.test(text));
    const names = stamped.flatMap(
      (text) => TABBED.exec(text)?.[2] ?? /^(\S+) /.exec(SPACED.exec(text)?.[2] ?? "")?.[1] ?? [],
    );
    if (/\[LINE\][^\\/]*$/.test(file.path)) return names.length > 0;
    if (TABBED.test(rest[0] ?? "")) return takeTurns(names, stamped.length);
    // With only a space after the name, any first word would pass for one.
    const isDesktop = /^\d{4}\.\d\d\.\d\d \S+$/.test(first);
    return isDesktop && names.length > 1 && new Set(names).size <= Math.max(2, names.length / 3);
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const tabbed = file
      .headText()
      .split("\n")
      .some((text) => TABBED.test(text));
    const all: PhoneMessage[] = [];
    const dates = new Set<string>();
    const skips = new Skips();
    let title = /\[LINE\]\s?([^\\/]+?)(?: ?\(\d+\))?\.txt$/.exec(file.path)?.[1];
    let date: string | undefined;
    let usualOrder: "dmy" | "mdy" | undefined;
    let last: PhoneMessage | undefined;
    for await (const batch of lineBatches(file, options)) {
      for (const text of batch) {
        const day = DAY.exec(text);
        const said = (tabbed ? TABBED : SPACED).exec(text);
        const message = said &&
          date && { date, clock: said[1]!, speaker: (tabbed && said[2]) || "", text: said.at(-1)! };
        if (day) {
          date = day[2] ?? day[3] ?? "";
          dates.add(date);
          const [month = 0, dayOfMonth = 0, year = 0] = date.split(/\D+/).map(Number);
          // The weekday tells 01/05 from 05/01.
          if (day[1] && usualOrder !== "dmy")
            usualOrder =
              WEEKDAYS[new Date(year, month - 1, dayOfMonth).getDay()] === day[1].slice(0, 3) ? "mdy" : "dmy";
        } else if (!date) {
          title = TITLE.exec(text.trim().slice(0, 200))?.slice(1).find(Boolean) ?? title;
        } else if (message && !(last && continues(last, message, tabbed))) {
          last = tabbed && !message.speaker ? skips.add("notice") : message;
          if (last) all.push(last);
        } else if (last) {
          last.text += `\n${text}`;
        }
      }
    }
    if (!tabbed) splitNames(all);
    for (const message of all) message.text = unquoted(message.text.trimEnd());
    const messages = all.filter(({ text }) => text && !PLACEHOLDER.test(text));
    if (messages.length < all.length) skips.add("no text", all.length - messages.length);
    yield* phoneChatRecords({ app: "LINE", title, messages, dates, usualOrder, skips }, options);
  },
};
