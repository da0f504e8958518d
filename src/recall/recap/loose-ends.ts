// What a conversation's last reply leaves to the user, or says is not yet done, without a list that says so.
import { cue, plain } from "../../base/text/cues.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { Sentence } from "./sentences.ts";

const SENTENCES_READ = 4;
const LEAST_TOKENS = 6;

export const UNCOMMITTED = cue(
  "(?:is|are|remains?|left|still|now)(?: \\S+){0,2} (?:(?:un)?staged|uncommitted)|(?:not|n't) (?:yet |been )*(?:committed|pushed)|ready to (?:commit|push|be committed)",
  "(?:尚未|還沒有?|未) ?(?:提交|推送|commit|push)",
  "未コミット|(?:コミット|プッシュ)[はし]+ていません",
  "(?:커밋|푸시)하지 않았",
);
const UNDONE = cue(
  "still (?:needs?|fail\\w*|has to|missing|open|broken)|(?:not|n't) yet|(?:have|has|did|could)(?:n't| not) (?:been )?(?:run|test|verif|implement|fix)\\w*|(?:tests? )not run|(?<!what )remains? to",
  "尚未|還沒|仍然?(?:需要|失敗)|未(?:執行|運行|驗證)",
  "未(?:対応|実装|確認)|まだ.+ません",
  "아직",
);
const WAITS = cue(
  "you(?:'ll| will| still)? need to|(?:please|can you|could you) (?:confirm|provide|share|verify|check|decide|choose)|waiting (?:for|on) you\\w*|once you",
  "請你?(?:確認|提供|選擇|手動)|需要你|你需要手動",
  "(?:確認|選択|提供)して(?:ください|いただけ)",
  "확인해 ?주세요",
);
/** What follows is advice for a case that may never come. */
const SUPPOSES = cue("^(?:if|in case)", "^(?:如果|若|假如|もし|만약)");
/** A question that ends every reply, and that nobody is waiting to have answered. */
const COURTESY = cue(
  "anything|something else|any (?:other|more|further|adjustments?|changes|questions)|further|elaborate|more detail|make sense|(?:look|sound) (?:good|right)|help (?:you )?with|what (?:would|do) you|how can i",
  "還有什麼|其他|別的|什麼可以",
  "他に|何か",
  "다른|더 ",
);

/** Of a reply's sentences, those at its end that leave something open. */
export function looseEndsIn(sentences: Sentence[]): string[] {
  const ending = sentences.filter(({ role, isDetail }) => role !== "heading" && !isDetail).slice(-SENTENCES_READ);
  return ending.flatMap(({ text, role }, at) => {
    const words = plain(text);
    const isQuestion = /\?$/.test(words) && at >= ending.length - 2 && !COURTESY.test(words);
    const isLeft =
      role === "statement" &&
      !SUPPOSES.test(words) &&
      [UNCOMMITTED, UNDONE, WAITS].some((pattern) => pattern.test(words));
    return (isQuestion || isLeft) && countTokens(text) >= LEAST_TOKENS && !/:$/.test(words) ? text : [];
  });
}
