import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import {
  type DateOrder,
  LOG_LEVEL,
  type PhoneMessage,
  phoneChatRecords,
  runsBackwards,
  takeTurns,
  withWords,
} from "./phone-chat.ts";
import { AT, CLOCK, DATE, plainDate, plainDigits } from "./stamps.ts";

const STAMP = `(${DATE})${AT}(${CLOCK})`;
/** Android, iOS, and iOS before 2018. */
const STAMPED = new RegExp(
  String.raw`^[\u200b-\u200f\u202a-\u202e\ufeff]*(?:${STAMP}\s[-–]\s|\[${STAMP}\]\s|${STAMP}:\s)`,
);
const SPOKEN = /^([^:：]{1,80}?)(?::\s|:$|：)(.*)$/s;
const MARKS = /[\u200e\u200f\u202a-\u202e]/g;
const LEFT_OUT =
  "omit|omis|omess|attached|adjunt|anexa|jointe|allegat|Anhang|ausgeschlossen|weggelaten|bijgevoegd|utel[aä]|udeladt|jätetty|ocult|" +
  "pomini|vynech|disertakan|edilmedi|bỏ qua|[Mm][eéí]di[aey]|медиа|медіа|สื่อ|الوسائط|رسانه|המדיה|मीडिया|省略|略去|忽略|附件|メディア|含まれていません|添付|생략|제외";
/** The app's own words, which it writes under a name. */
const NOT_SAID = [
  String.raw`<[^<>="]*(?:${LEFT_OUT})[^<>="]*>|\S+ \(file attached\)|[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()]+\)|(?:image|video|audio|sticker|GIF) omitted|null`,
  "(?:This message was|You) deleted(?: this message)?|Missed (?:group )?(?:voice|video) call|Waiting for this message",
  "Messages (?:and calls|to this (?:chat|group).{0,20}) are (?:now secured with )?end-to-end encrypt.*",
  "Ce message a été supprimé|Vous avez supprimé ce message|Appel (?:vocal|vidéo) manqué",
  "Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Verpasster (?:Sprach|Video)anruf",
  "Se eliminó este mensaje|Eliminaste este mensaje|(?:Videol|L)lamada (?:de voz )?perdida",
  "(?:Esta m|M)ensagem (?:foi )?apagada|Você apagou esta mensagem|Chamada de (?:voz|vídeo) perdida",
  "Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Dit bericht is verwijderd|Pesan ini (?:telah )?dihapus",
  "Данное сообщение удалено|Вы удалили данное сообщение|Bu mesaj silindi|ข้อความนี้ถูกลบแล้ว",
  "(?:此|這則|这条)[訊消]息已被?[刪删]除|[你您]已?[刪删]除了?(?:此|這則|这条)[訊消]息|未接(?:語音|语音|視訊|視像|视频)(?:通[話话]|來電|来电)",
  "このメッセージは削除されました|このメッセージを削除しました|不在着信|(?:이 메시지는 )?삭제(?:된 메시지입니다|되었습니다)|부재중 (?:음성|영상) ?통화",
];
const PLACEHOLDER = new RegExp(`^(?:${NOT_SAID.join("|")})[.。]?$`);
const EDITED =
  /\s?<[^<>]{0,30}(?:was edited|modifié|bearbeitet|editó|editada|modificato|bewerkt|已[編编][輯辑]|編集されました|수정)[^<>]{0,15}>$/;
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
    /end-to-end|端[對对到]端|エンドツーエンド|종단 ?간|bout en bout|Ende-zu-Ende|extremo a extremo|ponta a ponta|сквозным|ต้นทางถึงปลายทาง|päästä päähän|^[^\n]{0,60} - [^:\n]{40,}WhatsApp/.test(
      file.headText().trimStart().slice(0, 500),
    )
  );
}

/** A colon inside quotation marks, as in a group's new name, ends no speaker. */
function spokenIn(rest: string): { speaker?: string; text: string } {
  const [, speaker, text = ""] = SPOKEN.exec(rest) ?? [];
  return speaker && (speaker.match(/["“”「」]/g)?.length ?? 0) % 2 === 0 ? { speaker, text } : { text: rest };
}

function stampOf(line: string): { date: string; clock: string; rest: string; isIos: boolean } | undefined {
  const stamp = STAMPED.exec(plainDigits(line.slice(0, 100)));
  const [date = "", clock = ""] = stamp?.slice(1).filter(Boolean) ?? [];
  return stamp ? { date, clock, rest: line.slice(stamp[0].length), isIos: stamp[1] === undefined } : undefined;
}

/** What the first stamp's spelling says of the phone's locale. */
function usualOrderOf(head: string): DateOrder | undefined {
  const { date = "", clock = "", rest = "" } = stampOf(head.trimStart()) ?? {};
  if (/^\d\d\. \d\d?\. \d\d?\.$/.test(date) && /\p{sc=Hangul}/u.test(clock + rest.slice(0, 2000))) return "ymd";
  // Only American English writes the month first, and never with dots, other digits or another calendar.
  const stamp = head
    .trimStart()
    .slice(0, -rest.length || undefined)
    .replace(/[AP]M|\bat\b/i, "");
  return date.includes(".") || /25\d\d|\/[5-8]\d$/.test(date) || /[\p{L}٠-٩]/u.test(stamp.replace(/\p{sc=Han}/gu, ""))
    ? "dmy"
    : undefined;
}

/** The text export of one chat, from Android or iOS. */
export const whatsapp: Source = {
  name: "whatsapp",
  recognises(file: SourceFile): boolean {
    if (file.extension !== ".txt") return false;
    const head = file.headText().trimStart();
    if (!stampOf(head)) return false;
    if (isNamed(file)) return true;
    const stamped = head.split(/\r\n?|\n/, 200).flatMap((line) => stampOf(line) ?? []);
    const names = stamped.flatMap(({ rest }) => spokenIn(rest).speaker ?? []);
    const isLog = names.some((name) => LOG_LEVEL.test(name) || /^(?:user|assistant|human)$/i.test(name));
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
        const stamp = stampOf(line);
        const [date, clock] = stamp ? [plainDate(stamp.date), stamp.clock] : ["", ""];
        const { speaker, text } = stamp ? spokenIn(stamp.rest) : { text: line };
        // Where only the shape says WhatsApp, a line without a name may be anything, and is kept.
        if (!stamp || (last && !speaker && (!hasNotices || runsBackwards(last, date, clock)))) {
          if (last) last.text += `\n${line}`;
          continue;
        }
        dates.add(date);
        // iOS puts notices under a name, and marks them with a left-to-right mark. A caption comes before the mark.
        const isNotice =
          !speaker || (stamp.isIos && text.startsWith("\u200e") && !/^\u200e(?:POLL|Location)/.test(text));
        last = isNotice
          ? skips.add("notice")
          : { date, clock, speaker: speaker.replace(MARKS, "").replace(/^~\s/, ""), text };
        if (last) all.push(last);
      }
    }
    for (const message of all) message.text = message.text.replace(MARKS, "").trimEnd().replace(EDITED, "");
    const messages = withWords(all, PLACEHOLDER, skips);
    const usualOrder = usualOrderOf(file.headText());
    yield* phoneChatRecords(
      { app: "WhatsApp", title: titleOf(file.path), messages, dates, usualOrder, skips },
      options,
    );
  },
};
