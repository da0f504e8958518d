import { derivedId } from "../../base/ids.ts";
import { cue, plain } from "../../base/text/cues.ts";
import { stemOf } from "../../base/text/english.ts";
import type { Chore } from "../../knowledge/library/chores.ts";
import { widthOf } from "../../knowledge/library/format.ts";
import { faultOfLine, standsAlone } from "../../knowledge/library/gate.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { CUES } from "./cues.ts";
import { spokenWords } from "./speech.ts";

const LONGEST_MESSAGE = 600;
const LONGEST_CHORE = 16;
const CLAUSE_END = /\n|[,;，；。] ?| and | then |然[后後]/i;
const POLITENESS =
  /^(?:(?:and|then|also|now|please|ok|yes|can (?:you|we)|could (?:you|we)|let'?s),? )+|^(?:可以|[请請])?(?:[帮幫]我)?/i;
const ENDING = /(?: please| too| as well|一下|[吗嗎吧])?[?？.!]?$/i;
/** Committing, pushing and merging are not among them: that the user often asks for one is no leave to do it unasked. */
const DEED = cue(
  "^(?:update|add|write|run|bump|review|format|regenerate)",
  "^(?:更新|添加|增加|補充?|編寫|寫|跑|運行)",
  "更新|追加|実行",
);
const PART_OF_THE_WORK = cue(
  "changelog|readme|docs?|documentation|tests?|lint\\w*|formatter|type ?check\\w*|version|snapshots?|translations?|migrations?",
  "日誌|文檔|文件說明|測試|註釋|版本",
  "テスト|ドキュメント|変更履歴",
);

/** What a short message in the middle of a conversation asks for beside the task. */
export function choresIn({ id, text }: Pick<Memory, "id" | "text">): Chore[] {
  const clauses = text.length > LONGEST_MESSAGE ? [] : spokenWords(text).split(CLAUSE_END);
  return clauses.flatMap((clause) => {
    const asked = clause.trim().replace(POLITENESS, "").replace(ENDING, "");
    const [words, start] = [plain(asked), text.indexOf(asked)];
    const [deed, part] = [DEED.exec(words)?.[0], PART_OF_THE_WORK.exec(words)?.[0]];
    const isPlain =
      widthOf(asked) <= LONGEST_CHORE && !CUES.forbids.test(words) && standsAlone(asked) && !faultOfLine(asked);
    if (!deed || !part || start < 0 || !isPlain) return [];
    return { memory: id, chore: derivedId("", deed, stemOf(part)), start, length: asked.length };
  });
}
