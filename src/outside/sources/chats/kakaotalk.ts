import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";
import { hasColumns, readTable } from "./chat-table.ts";
import { openingLines, type PhoneMessage, phoneChatRecords, takeTurns, withWords } from "./phone-chat.ts";
import { AT, CLOCK, DATE, plainDate } from "./stamps.ts";

const TITLE =
  /^(?:(.+?)(?: \d+| \(\d+명\))? ?님과 카카오톡 대화|(.+?)(?: \d+| \(\d+명\))? 카카오톡 대화|KakaoTalk Chats with (.+)|(.+?) with KakaoTalk Chats|Talk with (.+))$/;
const SAVED = /^(?:저장한 날짜|Date Saved) ?:/;
const DAY = new RegExp(
  String.raw`^(?:-{5,} )?(?:[A-Z][a-z]{2,5}day, (${DATE})|(${DATE}) (?:.요일|.曜日|星期.))(?: -{5,})?\s*$`,
);
const DESKTOP = new RegExp(String.raw`^\[(.{1,100}?)\] \[(${CLOCK})\] ?(.*)$`, "s");
/** A stamp alone starts a day, and one that no name follows starts a notice. */
const PHONE = new RegExp(`^(${DATE})${AT}(${CLOCK})(?:, (.{1,100}?) :(?: (.*))?|[,:] .*)?$`, "s");
/** Old English exports put the time first. */
const TIME_FIRST = new RegExp(`^(${CLOCK}), (${DATE})`);
const dateFirst = (line: string): string => line.replace(TIME_FIRST, "$2, $1");
const NOTICE =
  /^(?:.{1,200}님(?:이 (?:들어왔|나갔)|을 (?:초대(?:했|하였)|내보냈))습니다\.|(?:채팅방 )?관리자가 메시지를 가렸습니다\.$|메시지가 삭제되었습니다\.$|불법촬영물등 식별|그룹 오픈채팅방에서 동영상|.{1,60} (?:joined|left) this chatroom\.$)/;
const PLACEHOLDER =
  /^(?:사진(?: \d+장)?|동영상|이모티콘|음성메시지|파일: ?\S[^\n]*\.\w{1,5}|삭제된 메시지입니다\.?|(?:보이스톡|페이스톡|라이브톡)(?: 해요\.?| 취소| 부재중| 응답없음| [\d:]+)|<(?:사진|동영상) 읽지 않음>|[\da-f]{64}\.\w{3,4}|Photo|\d+ photos|Videos?|Emoticons?|Voice Note|This message (?:has been|was) deleted\.)$/;

/** The text export of one chat, from Windows, Android or iOS. */
export const kakaotalk: Source = {
  name: "kakaotalk",
  recognises(file: SourceFile): boolean {
    if (file.extension !== ".txt") return false;
    const lines = openingLines(file.headText().slice(0, 8000), 60);
    if (lines.slice(0, 3).some((line) => SAVED.test(line)))
      return lines.some((line) => DESKTOP.test(line) || PHONE.test(line)) || TITLE.test(lines[0]!.slice(0, 200));
    if (!DAY.test(lines[0] ?? "") && !PHONE.test(lines[0] ?? "")) return false;
    const stamped = lines.filter((line) => DESKTOP.test(line) || /, /.test(PHONE.exec(line)?.[0].slice(14) ?? ""));
    const names = stamped.flatMap((line) => DESKTOP.exec(line)?.[1] ?? PHONE.exec(line)?.[3] ?? []);
    return new Set(names).size > 1 && takeTurns(names, stamped.length * 0.7);
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const title = TITLE.exec(openingLines(file.headText(), 1)[0]!.trim().slice(0, 200))?.slice(1).find(Boolean);
    const all: PhoneMessage[] = [];
    const skips = new Skips();
    let date: string | undefined;
    let last: PhoneMessage | undefined;
    for await (const batch of lineBatches(file, options)) {
      for (const line of batch) {
        const day = DAY.exec(line);
        const desktop = date ? DESKTOP.exec(line) : null;
        const phone = day ? null : PHONE.exec(dateFirst(line));
        if (day) [date, last] = [plainDate(day[1] ?? day[2]!), undefined];
        else if (desktop || phone?.[3]) {
          last = desktop
            ? { date: date!, clock: desktop[2]!, speaker: desktop[1]!, text: desktop[3]! }
            : { date: plainDate(phone![1]!), clock: phone![2]!, speaker: phone![3]!, text: phone![4] ?? "" };
          all.push(last);
        } else if (phone) last = phone[0].endsWith(phone[2]!) ? undefined : skips.add("notice");
        else if (NOTICE.test(line)) last = skips.add("notice");
        else if (last) last.text += `\n${line}`;
      }
    }
    yield* phoneChatRecords({ app: "KakaoTalk", title, messages: withWords(all, PLACEHOLDER, skips), skips }, options);
  },
};

const COLUMNS = ["date", "user", "message"];

/** The Mac's export. A table with any other column is some other record. */
export const kakaotalkTable: Source = {
  name: "kakaotalk",
  recognises: (file) => hasColumns(file, COLUMNS, 3),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const chat = new Chat("KakaoTalk", {
      title: /KakaoTalk_Chat_(.+)_\d{4}-[\d-]+\.csv$/.exec(file.path.normalize())?.[1],
    });
    for (const { date, user, message = "" } of await readTable(file, COLUMNS)) {
      if (!user || NOTICE.test(message)) chat.skips.add("notice");
      else if (PLACEHOLDER.test(message)) chat.skips.add("no text");
      else
        yield* chat.add({
          speaker: user,
          text: message,
          time: chat.timeOf(date, options),
          stamp: chat.timeOf(date, { ...options, timeZone: "UTC" }),
        });
    }
    yield* chat.finish();
  },
};
