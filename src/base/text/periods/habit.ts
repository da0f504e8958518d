// "Friday" and "December" come round again. They name a date only in a question about one occasion.

const REPEATS =
  /\b(?:every|each|always|never|usually|normally|typically|generally|not to|stop(?:ped)? \w+ing|rules?|polic(?:y|ies)|allowed|banned|forbidden|weekly|yearly|annual(?:ly)?)\b|[每毎](?:[年週周逢個个]|星期|[禮礼]拜)|通常|[總总]是|一[律向]|從不|从不|固定|例行|禁止|[規规][定則则]|不(?:要|能|[准準]|可以|[許许]|[該该])|いつも|普段|ルール|매[주년]|마다|항상|보통|금지|규칙/i;
const PAST =
  /\b(?:did(?:n['’]t)?|was(?:n['’]t)?|were(?:n['’]t)?|had)\b|[了過过]|[當当][天時时]|[ただ](?:[かのっん?。 ]|$)|[았었였했됐왔갔봤났]/i;
const PRESENT =
  /\b(?:(?:do|does|should|must)(?:n['’]t)?|can(?:not|['’]t)?|will|won['’]t)\b|不(?!見|见|到)|[應应][該该]|可以|都要|ない|ません|べき|来週|않|다음 ?주/i;
const STATE = /\b(?:is|are)(?:n['’]t)?\b/i;
const ENGLISH_PAST = /\b(?:\w{2,}[^e\W]ed|said|told|went|broke|made|ran|wrote|sent|met|came|took|got|found|saw)\b/i;

/** Whether a question is about what is done as a rule, so that a month or a weekday in it is no date. */
export function isHabitual(question: string): boolean {
  return REPEATS.test(question) || (PRESENT.test(question) && !PAST.test(question));
}

/** Whether a weekday with no "last" or "this" is the latest one: in the past tense, or as in 水曜日の会議. */
export function meansOneDay(question: string, weekday: string): boolean {
  if (isHabitual(question)) return false;
  if (PAST.test(question) || (ENGLISH_PAST.test(question) && !STATE.test(question))) return true;
  return /^ ?[的の의]/.test(question.slice(question.indexOf(weekday) + weekday.length)) || question.trim() === weekday;
}
