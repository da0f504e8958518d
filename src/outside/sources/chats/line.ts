import { termsOf } from "../../../base/text/analyser.ts";
import { isFillerWord } from "../../../base/text/fillers.ts";
import { CLOCK_PATTERN, isRealDay, zonedTime } from "../../../base/text/time.ts";
import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import {
  type DateOrder,
  dayIn,
  openingLines,
  type PhoneMessage,
  phoneChatRecords,
  runsBackwards,
  takeTurns,
  withWords,
} from "./phone-chat.ts";
import { CLOCK, DATE, plainDate, plainDigits, weekdaysNamed } from "./stamps.ts";

const TITLE =
  /^(?:\[LINE\]\s*)?(?:(?:Chat history (?:with|in)|Riwayat (?:chat|obrolan) (?:dengan|di)|Historial del? chat (?:con|en)|ประวัติการแช[ทต](?:กับ|ใน)) ?(.+)|[與与和]?\s?(.+?)\s?的聊天[記紀记][錄录]|(.+?)と?のトーク履歴|(.+?)\s?(?:님과의|의) 대화.*)$/;
const WEEKDAY = String.raw`[\p{L}\p{M}][\p{L}\p{M}\d. -]{0,14}?`;
const DAY = new RegExp(String.raw`^(?:(${WEEKDAY}),? (${DATE})|(${DATE})\s?[(（]?(${WEEKDAY})[)）]?)\s*$`, "u");
const TABBED = new RegExp(String.raw`^(${CLOCK})\t(?:([^\t]*)\t)?(.*)$`, "s");
const SPACED = new RegExp(`^(${CLOCK_PATTERN}) (.+)$`, "s");
const PLACEHOLDER =
  /^(?:\[(?:貼圖|贴图|照片|影片|视频|檔案|文件|語音訊息|相簿|記事本|聯絡資訊|スタンプ|写真|動画|ファイル|ボイスメッセージ|アルバム|連絡先|Photo|Sticker|Video|File|Voice message|Contact|Albums?|스티커|사진|동영상|파일|음성 ?메시지|สติกเกอร์|รูป|วิดีโอ|ไฟล์|ข้อความเสียง|Stiker|Foto|Pesan suara)\]|貼圖|圖片|Stickers|Photos|Videos|スタンプ|画像)$/;
/** It stands under the caller's name. The sign alone is not enough, since people type it too. */
const CALL =
  /^☎\ufe0f? ?(?=.{0,80}$)(?!.*\d{3})(?:.*(?:通[話话]|着信|[來来][電电]|応答|[回响響][應应]|接[聽听]|통화|부재중|응답|โทร|สาย|panggilan|llamada|chamada|appel|anruf|missed|cancell?ed|no answer|call (?:time|ended|started|duration))|[\d:]+$)/i;
/** The desktop's export writes these as it does messages. */
const NOTICE =
  /^.{0,80}(?:unsent a message|(?:joined|left) the (?:group|chat)|invited .{1,80} to the group|已收回訊息|已?(?:加入|退出|離開)(?:群組|聊天)|メッセージの送信を取り消しました|がグループ(?:に参加|を退会)しました|をグループに招待しました|メッセージを取り消しました|보낸 메시지를 취소했습니다)[.。]?$/;

function dayOn(line: string): { date: string; weekdays: number[] } | undefined {
  const day = line.length < 50 ? DAY.exec(plainDigits(line)) : null;
  const weekdays = day ? weekdaysNamed(day[1] ?? day[4]!) : [];
  return weekdays.length > 0 ? { date: plainDate(day![2] ?? day![3]!), weekdays } : undefined;
}

/** The weekday tells 01/05 from 05/01, unless both fall on it. */
function orderShown({ date, weekdays }: { date: string; weekdays: number[] }): DateOrder | undefined {
  const fitting = (["dmy", "mdy", "ymd"] as const).filter((order) => {
    const day = dayIn(date, order);
    return isRealDay(day) && weekdays.includes(new Date(zonedTime(day, "UTC")).getUTCDay());
  });
  return fitting.length === 1 ? fitting[0] : undefined;
}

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
    const [first = "", ...rest] = openingLines(file.headText().slice(0, 4000), 400);
    if (first.startsWith("[LINE]")) return true;
    if (first.length < 200 && TITLE.test(first)) return rest.slice(0, 2).some((text) => dayOn(text));
    if (!dayOn(first)) return false;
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
      .split(/[\r\n]/)
      .some((text) => TABBED.test(text));
    const all: PhoneMessage[] = [];
    const dates = new Set<string>();
    const skips = new Skips();
    let title = /\[LINE\]\s?([^\\/]+?)(?: ?\(\d+\))?\.txt$/.exec(file.path)?.[1];
    let date: string | undefined;
    let usualOrder: DateOrder | undefined;
    let last: PhoneMessage | undefined;
    for await (const batch of lineBatches(file, options)) {
      for (const text of batch) {
        const day = dayOn(text);
        const said = (tabbed ? TABBED : SPACED).exec(text);
        const message = said &&
          date && { date, clock: said[1]!, speaker: (tabbed && said[2]) || "", text: said.at(-1)! };
        if (day) {
          date = day.date;
          dates.add(date);
          usualOrder ??= orderShown(day);
        } else if (!date) {
          title = TITLE.exec(text.trim().slice(0, 200))?.slice(1).find(Boolean) ?? title;
        } else if (message && !(last && continues(last, message, tabbed))) {
          last = (tabbed ? !message.speaker || CALL.test(message.text) : NOTICE.test(message.text))
            ? skips.add("notice")
            : message;
          if (last) all.push(last);
        } else if (last) {
          last.text += `\n${text}`;
        }
      }
    }
    if (!tabbed) splitNames(all);
    for (const message of all) message.text = unquoted(message.text.trimEnd());
    const said = all.filter(({ text }) => tabbed || !CALL.test(text) || skips.add("notice"));
    const messages = withWords(said, PLACEHOLDER, skips);
    yield* phoneChatRecords({ app: "LINE", title, messages, dates, usualOrder, skips }, options);
  },
};
