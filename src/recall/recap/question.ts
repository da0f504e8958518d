import { findPeriod, type Period, withoutPeriod } from "../../base/text/periods.ts";

const LONGEST = 120;

// Each is the whole question but for its period, so that one which names a subject is searched for as usual.
const WHO = "(?:i|we|you)";
const HERE = "(?: (?:here|last|last time|recently|lately|so far|in this (?:project|repo|repository)))*";
const ENGLISH = [
  `what (?:(?:did|have|had|was|were|am|are) ${WHO}|${WHO}(?: have)?)(?: been)? (?:do|did|done|doing|work(?:ed|ing)? on|get done|accomplish(?:ed)?|finish(?:ed)?|change|up to)`,
  "what(?: has|'s)? (?:happened|was done|got done)",
  `where (?:(?:did|had|have) )?${WHO} (?:leave off|left off|stop(?:ped)?|get to)`,
  `where (?:was|were) ${WHO}`,
  "(?:give me a )?(?:recap|summari[sz]e|summary)(?: of)?(?: (?:my|our|the))?(?: work)?",
];
const IN_ENGLISH = new RegExp(
  `^(?:(?:so|please|remind me|tell me|show me) )*(?:${ENGLISH.join("|")})${HERE}(?: (?:on|in|during|for|over|from))?(?: the)?$`,
);
const IN_CJK = new RegExp(
  `^(?:${[
    "(?:请|請|我们|我們|我|咱们|你|上次|最近|之前|都|主要|一共|在|的)*(?:(?:做|干|幹|忙|改|完成|处理|處理|发生|發生)(?:了|过|過)?些?(?:什么|什麼|甚麼|啥|哪些)(?:事情?|工作)?|(?:做|进行|進行|停)[到在]哪[里裡儿兒]?|(?:总结|總結|回顾|回顧)(?:一下)?我?的?(?:工作)?)[了呢来來着著]*",
    "(?:私|前回|は|に)*(?:何を?(?:し|やっ)(?:てい?)?(?:た|ました)|どこまで(?:やった|やりました|進んだ))(?:っけ|か|の)?",
    "(?:내가|나|우리|지난번|에)*(?:뭐|뭘|무엇을|어디까지)했(?:지|어|어요|나요|더라)",
  ].join("|")})$`,
);

/** Every such question holds one of these. Most others do not, and are spared the long patterns. */
const CUE =
  /what|where|recap|summar|[做干幹忙改]|完成|[处處]理|[发發]生|[进進]行|停|[总總][结結]|回[顾顧]|何|どこまで|했/i;

/** Whether a query asks what was done, as "What did I do yesterday?" does, and in which period. */
export function askedForRecap(query: string, now: number, timeZone: string): { period?: Period } | undefined {
  if (query.length > LONGEST || !CUE.test(query.normalize("NFKC"))) return undefined;
  const period = findPeriod(query, now, timeZone);
  const words = (period ? withoutPeriod(query, period) : query)
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[^\p{L}\p{N}']+/gu, " ")
    .trim();
  // Alone, "recap" or "summary" is a keyword.
  if (!period && /^\w+$|^(?:总结|總結|回顾|回顧)$/.test(words)) return undefined;
  return IN_ENGLISH.test(words) || IN_CJK.test(words.replaceAll(" ", "")) ? { period } : undefined;
}
