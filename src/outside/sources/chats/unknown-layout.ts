import { basename } from "node:path";
import type { SourceFile } from "../source.ts";
import { LOG_LEVEL, openingLines, takeTurns } from "./phone-chat.ts";
import { plainDigits } from "./stamps.ts";

const EXPORT_NAME =
  /whatsapp.*(?:chat|mit|con|com|avec)|(?:chat|discussion|conversa).*whatsapp|^_chat\.|^\[LINE\]|^kakaotalk|聊天[记記][录錄]|トーク履歴/i;
/** Whatever the date looks like, a time comes before a name and its colon, or just after the name. */
const TIME_THEN_NAME = /^.{0,40}?\d(?:[:.h]\d\d)+[^\p{L}\n]{0,3}(?:[AP]M\W{0,3})?<?(\p{L}[^:：>\t\n]{0,30})[:：>\t]/iu;
const NAME_THEN_TIME =
  /^\[?(\p{L}[^\d:：[\]]{0,30}?)[\]\s,—(（[-]+.{0,30}\d:\d\d(?::\d\d)?(?: ?[AP]M)?[\])）]?(?:[:：]|\s*$)/iu;
const FIELDS = [
  /\b(?:sender|speaker|talker|from_?user)\w*|[发發][送言][人者]|送信者|보낸 ?사람/i,
  /\b(?:content|message|msg|text|body)\b|[内內]容|消息|メッセージ|내용/i,
  /time|date|[时時][间間]|日時|시간/i,
];

function hasTurns(head: string): boolean {
  const lines = openingLines(head, 100).map((line) => plainDigits(line.slice(0, 120)));
  return [TIME_THEN_NAME, NAME_THEN_TIME].some((pattern) => {
    const names = lines.flatMap((line) => pattern.exec(line)?.[1]?.trim() ?? []);
    const speakers = new Set(names).size;
    return (
      speakers > 1 &&
      speakers < names.length &&
      takeTurns(names, lines.length / 3) &&
      !names.some((name) => LOG_LEVEL.test(name))
    );
  });
}

/** For a file that no chat's reader knew. A wrong guess costs only a line in the report. */
export function looksLikeChat(file: SourceFile): boolean {
  if (![".txt", ".csv", ".tsv", ".json", ".jsonl"].includes(file.extension)) return false;
  if (EXPORT_NAME.test(basename(file.path).normalize())) return true;
  const head = file.headText().slice(0, 8000);
  if (file.extension === ".txt") return hasTurns(head);
  const names = file.extension.startsWith(".json")
    ? (head.match(/"[^"\n]{1,30}"(?=\s*:)/g) ?? [])
    : openingLines(head, 1);
  const isRepeated = (field: RegExp): boolean =>
    names.filter((name) => field.test(name)).length >= Math.min(2, names.length || 2);
  return FIELDS.every(isRepeated);
}
