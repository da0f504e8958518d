import { LRUCache } from "lru-cache";
import { cue, plain } from "../../base/text/cues.ts";
import { fold } from "../../base/text/fold.ts";
import { claimIn, SELF, SINGLE_VALUED, type StatedFact, selfClaimIn } from "./claims.ts";
import { COMPETING_CHOICES, familyOf, usualName } from "./competing-choices.ts";
import { LESSON, mentions, stemsOf, wordPattern } from "./words.ts";

const WORD = String.raw`[\w@](?:[\w.@+#/-]*[\w+#])?`;
const NAME = String.raw`(?:the |using |an? )?(?!(?:it|this|that|to|for|in|on|and|use|now|sure)\b)(${WORD})`;
const HAN_NAME = String.raw` ?(${WORD}|\p{sc=Han}{2,6}?(?=$|[,.。;!了 ]|改|换|迁|而))`;
const patterns = (...sources: string[]): RegExp[] => sources.map((source) => new RegExp(source, "gu"));

const SWITCHED_TO = fold("に(?:切り替え|変更|変え|移行|乗り換え)|으?로 ?(?:바[꾸꿨꿔]|변경|전환|옮)");

const DROPPED = patterns(
  String.raw`\b(?:switch|mov|migrat|chang|go|went)\w* (?:\w+ ){0,4}?(?:away from|from(?= \S+(?: \S+)? (?:back )?to )|off) ${NAME}`,
  String.raw`(?:\binstead of|\brather than|\b(?:no longer|don'?t|do not|never|not|won'?t)(?: ever| want to| going to)? us(?:e|ing)|\bstop(?:ped)? using|(?:,| and| but) not) ${NAME}`,
  String.raw`\b(?:avoid|drop(?:ped|ping)?|ditch(?:ed|ing)?|abandon(?:ed)?|no more|get rid of|prefer .{1,30}? (?:over|to)) ${NAME}`,
  String.raw`\b(?:replac|swap)\w* ${NAME} (?:with|by|for)\b`,
  `[从把将]${HAN_NAME} ?(?:改|换|替换|迁|切)`,
  `(?:不再?使?用|(?:不要|别|禁止|不能|不准)再?使?用|而?不是|而非|放弃|弃用|代替|替代|取代)${HAN_NAME}`,
  `(${WORD}) ?(?:不再?用了|不要了|ではなく|じゃなくて|[はを]やめ|[はを]使わな|대신|말고)`,
  `(${WORD}) ?(?:から|에서) ?${WORD} ?(?:${SWITCHED_TO})`,
);
const CHOSEN = patterns(
  String.raw`\b(?:us(?:e|es|ing)|(?:go|going|went|stick|sticking) with|adopt(?:ed)?|chose|prefer|settled? on|back to) ${NAME}`,
  String.raw`\b(?:(?:switch|mov|migrat|chang)\w* (?:\S+ ){0,5}?to|(?:replac|swap)\w* \S+ (?:with|by|for)) ${NAME}`,
  `(?:用|换[成回到为]|改[成为回]|[迁切][移换]?到|选择?) ?(${WORD})`,
  `(${WORD}) ?(?:を使[いうっ]|${SWITCHED_TO}|にして|[을를] (?:사용|써))`,
);
/** A clause that ends something gives up every name in it, whatever its verb. */
const ENDED = cue("no longer|not .+ any ?more|n'?t .+ any ?more|stop(?:ped)? \\w+ing", "不再|停止|停用|やめ|더 이상");
/** As written: a capitalised word inside a sentence, a span of code, or a Latin word amid another script. */
const WRITTEN_NAME = new RegExp(
  String.raw`(?<=[a-z,] )(?!I\b)[A-Z](?:[\w.+#-]*[\w+#])?|(?<=\x60)${WORD}(?=\x60)|(?<=\P{ASCII} ?)${WORD}|^${WORD}(?= ?\P{ASCII})`,
  "gu",
);
const VALUE = /(?:\b(?:is|to|at|be|of|use|with|under|port|now)|[为是成到用设]) ?(\d[\d.]*)/g;
const REASON = /(?:\bbecause|\bsince |, (?:it'?s|it is|as) | [—–-] |因为|由于).*/;
/** A switch that is not made, with the rest of its clause, drops nothing and takes nothing up. */
const NO_SWITCH =
  /(?:\bnot|n'?t|\bnever|\bno need|\bagainst)(?: \w+){0,2}? (?:switch|mov|migrat|chang|replac|swap)\w* [^,;]*|(?:不[会要用想必]?|没有?|别)(?:打算|再)?[从把将][^,;。]*?(?:改|换|迁|切)[^,;。]*/g;
const REPLYING =
  /\b(?:repl(?:y|ies)|respond|answers?|talk|speak)\b|(?:再次?|在)?(?:[跟和与给]我)?(?:回答|回复|回覆|对话|交流|解释)我?(?:一遍|一下)?/g;
const NEGATION = cue(
  "never|not|no (?:longer|more|need)|don'?t|doesn'?t|can'?t|cannot|shouldn'?t|stop|avoid",
  "不[要再能可准用許必]|(?<![特分區級類個])別|禁止|嚴禁|無需|ないで|なくて|지 ?마",
);
/** It says in so many words that something is given up. */
const SWITCH = cue(
  "switch\\w*|mov\\w+ (?:\\w+ ){0,3}(?:off|away|from)|migrat\\w+|replac\\w+|swap\\w*|dropp?(?:ed|ing)?|ditch\\w*|abandon\\w*|no longer|any ?more|stop(?:ped)? \\w+ing",
  "不再|改[用成為]|換成|棄用|放棄|やめ|なくても?(?:い|よ|大丈夫)",
  SWITCHED_TO,
);
const CHANGE = cue(
  "^no|actually|instead|now|any ?more|no longer|after all|switch\\w*|chang\\w+|back to|scratch that|on second thought|going forward|again|stop(?:ped)? \\w+ing",
  "不對|改[用成為回]|換[成回]|不再|還是|算了|現在|以後|今後|やっぱり|切り替え|이제",
);
/** Words that announce a choice or a change, and say nothing of what it is for. */
const ANNOUNCING = new RegExp(
  `${
    cue(
      "switch\\w*|mov(?:e|ed|ing)|migrat(?:e|ed|ing)|chang(?:e|ed|ing)|replac\\w+|swap\\w*|drop\\w*|ditch\\w*|adopt\\w*|stick\\w*|settled?|back|away|off|need|go|went|let'?s|decision|update|correction|" +
        "any ?more|after all|scratch that|on second thought|(?:my|our) minds?|plans?|again|set|should|must|can|fine|dont|(?:this|the|our) (?:project|repo|codebase)|everywhere",
      "不可以|我們|我决定|決定|不對|算了|還是|以後|今後|從?現在(?:開始|起)?|一律|統一|改[用成為回]|換[成回到為]|替換|[遷切][移換]?到|不再|不要再?|可以|必須|禁止|放棄|棄用|而不是|使用|採用|(?:這個|本)?(?:項目|專案)|設[為置]",
      "切り替え|変更|移行|乗り換え|必ず|常に|大丈夫|使[ういっ]|[ぁ-ゖ]|(?:바[꾸꿨꿔]|변경|전환|사용|했습)[가-힣]*|(?<=[가-힣]{2})[은는을를](?= )|에서",
    ).source
  }`,
  "g",
);

/** What a statement takes up, what it gives up, and what for. */
interface Stance {
  words: string;
  chosen: string[];
  dropped: string[];
  values: string;
  purpose: Set<string>;
  /** That of its first clause. */
  lead: Set<string>;
  isNegated: boolean;
  isChange: boolean;
  claim: StatedFact | undefined;
}

const MOST_STEMS = 24;

const stances = new LRUCache<string, Stance>({ max: 20_000 });

function namesIn(words: string, found: RegExp[]): string[] {
  return found.flatMap((pattern) => [...words.matchAll(pattern)].map(([, name]) => name!));
}

function readStance(text: string): Stance {
  const words = plain(text)
    .replace(/[`*]/g, "")
    .replace(REASON, "")
    .replace(NO_SWITCH, " ")
    .replace(REPLYING, " reply ");
  const dropped = namesIn(words, DROPPED);
  // The name that follows the ending is what ends; one before it is where.
  for (const clause of dropped.length > 0 ? [] : text.split(/[,;，；。]| but /)) {
    const names = ENDED.test(plain(clause)) ? (clause.match(WRITTEN_NAME) ?? []).map(plain) : [];
    dropped.push(...names.filter((name) => words.includes(name) && !/^\d/.test(name)).slice(-1));
  }
  const isNegated = NEGATION.test(words.split(/[,;]/).find((clause) => clause.length > 3) ?? "");
  const known = COMPETING_CHOICES.flatMap(({ members }) =>
    members.filter((name) => words.includes(name) && mentions(words, name)),
  );
  const isOnlyNamed = (isNegated && dropped.length === 0) || LESSON.test(words);
  const chosen = [...namesIn(words, CHOSEN), ...(isOnlyNamed ? [] : known)].filter((name) => !dropped.includes(name));
  const names = [...chosen, ...dropped];
  const unnamed = [...names, ...names.flatMap((name) => familyOf(name)?.purpose ?? [])]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, name) => rest.replace(wordPattern(name), " "), words);
  const values = [...words.matchAll(VALUE)].map(([, value]) => value!.replace(/\.$/, ""));
  const purposeOf = (part: string): Set<string> =>
    new Set([...stemsOf(part.replace(ANNOUNCING, " "))].filter((stem) => values.length === 0 || !/^\d/.test(stem)));
  return {
    words,
    chosen: [...new Set(chosen.filter((name) => !/^\d/.test(name)).map(usualName))],
    dropped: dropped.map(usualName),
    values: values.join(),
    purpose: purposeOf(unnamed),
    lead: purposeOf(unnamed.split(/[,;]/, 1)[0]!),
    isNegated,
    isChange: CHANGE.test(words),
    claim: claimIn(text, "we") ?? selfClaimIn(text),
  };
}

function stanceOf(text: string): Stance {
  if (!stances.has(text)) stances.set(text, readStance(text));
  return stances.get(text)!;
}

function covers(whole: Set<string>, part: Set<string>): boolean {
  return [...part].every((stem) => whole.has(stem));
}

/** "From Redis to Postgres for the queue" says nothing of "Redis for the cache". */
function mayShare({ purpose: a }: Stance, { purpose: b }: Stance): boolean {
  const shared = [...a].filter((stem) => b.has(stem)).length;
  return covers(a, b) || covers(b, a) || shared * 2 > Math.min(a.size, b.size);
}

/** `doubts` is a clash that may be only an exception to the earlier statement. */
export type Relation = "reverses" | "doubts" | undefined;

function byNames(now: Stance, then: Stance): Relation {
  const [isWider, isNarrower] = [covers(then.purpose, now.purpose), covers(now.purpose, then.purpose)];
  if (now.dropped.some((name) => then.chosen.includes(name)) && mayShare(now, then))
    return isWider || now.chosen.length > 0 || now.isChange ? "reverses" : "doubts";
  // "On Tuesdays, not Fridays" gives up what an earlier sentence only named.
  const isPlain = !NEGATION.test(then.words) && then.dropped.length === 0;
  const namesIt = (name: string): boolean =>
    mentions(then.words, name) &&
    then.purpose.size > 1 &&
    covers(new Set([...now.purpose, ...stemsOf(name)]), then.purpose);
  if (isPlain && now.dropped.some(namesIt)) return "reverses";
  const switches = (now.isChange || SWITCH.test(now.words)) && !LESSON.test(then.words) && isPlain;
  for (const name of switches ? now.dropped.filter((one) => mentions(then.words, one)) : []) {
    const purpose = new Set([...then.purpose].filter((stem) => !stemsOf(name).has(stem)));
    if (mayShare(now, { ...then, purpose })) return "reverses";
  }

  if (!isWider && !isNarrower) return undefined;
  const outcome = (isWider && isNarrower) || now.isChange ? "reverses" : "doubts";
  if (now.chosen.some((name) => then.dropped.includes(name))) return outcome;
  if (now.chosen.length * then.chosen.length === 0 || now.chosen.some((name) => then.chosen.includes(name)))
    return undefined;
  const [ours, theirs] = [now, then].map(({ chosen }) => chosen.flatMap((name) => familyOf(name) ?? []));
  if (ours!.some((family) => theirs!.includes(family))) return outcome;
  if (ours!.length * theirs!.length > 0 || now.purpose.size * then.purpose.size === 0) return undefined;
  return (isWider && isNarrower) || now.isChange ? "reverses" : undefined;
}

function byWords(now: Stance, then: Stance): Relation {
  if (now.chosen.join() !== then.chosen.join() || now.purpose.size === 0 || !covers(then.purpose, now.purpose))
    return undefined;
  const isExact = now.purpose.size === then.purpose.size;
  if (now.values && then.values && now.values !== then.values) return isExact || now.isChange ? "reverses" : undefined;
  if (now.isNegated === then.isNegated || now.dropped.length + then.dropped.length > 0) return undefined;
  if (isExact) return "reverses";
  return now.purpose.size < 2 ? undefined : now.isChange ? "reverses" : "doubts";
}

/** How a later statement stands to an earlier one. */
export function relationOf(later: string, earlier: string): Relation {
  const [now, then] = [stanceOf(later), stanceOf(earlier)];
  const [a, b] = [now.claim, then.claim];
  if (
    a &&
    b &&
    fold(a.subject) === fold(b.subject) &&
    a.predicate === b.predicate &&
    (SINGLE_VALUED.includes(a.predicate) || a.subject === SELF)
  )
    return fold(a.object) === fold(b.object) ? undefined : "reverses";
  // How to answer and how to write the work are two matters, whatever else they share.
  if (now.words.includes(" reply ") !== then.words.includes(" reply ")) return undefined;
  // "Stop squashing commits, keep the history" ends in what takes their place.
  const ends = now.isNegated && now.isChange && now.lead.size > 1;
  return byNames(now, then) ?? byWords(now, then) ?? (ends ? byWords({ ...now, purpose: now.lead }, then) : undefined);
}

export function isSwitch(text: string): boolean {
  if (!SWITCH.test(plain(text))) return false;
  const { dropped, isNegated } = stanceOf(text);
  return dropped.length > 0 || isNegated;
}

/** Whether a switch gives up all that an earlier statement laid down, and not only in one place. */
export function undoes(later: string, earlier: string): boolean {
  const [now, then] = [stanceOf(later), stanceOf(earlier)];
  return covers(stemsOf(then.words), now.lead) && relationOf(later, earlier) === "reverses";
}

/** What a statement is filed under, and where those that it may repeat or reverse are filed. */
export interface Matters {
  own: string[];
  sought: string[];
  /** It gives up or replaces these whatever they were for, so every statement about them is concerned. */
  swept: string[];
}

export function mattersOf(text: string): Matters {
  const { chosen, dropped, purpose, claim } = stanceOf(text);
  const names = [...chosen, ...dropped];
  const choices = [...new Set([...names, ...names.flatMap((name) => familyOf(name)?.members[0] ?? [])])];
  const named = [...choices, ...names.flatMap((name) => [...stemsOf(name)])];
  const plainly = choices.map((name) => `${name} for all`);
  const stems = [...purpose].slice(0, MOST_STEMS);
  const whole = [stems.toSorted().join(" "), ...(claim ? [`${fold(claim.subject)} ${claim.predicate}`] : [])];
  const matters = [...new Set([...named, ...stems, ...whole.filter(Boolean)])];
  return {
    own: [...matters, ...(stems.length === 0 ? plainly : [])],
    sought: [...matters, ...plainly],
    swept: stems.length === 0 ? named : [],
  };
}

export function announcesChange(text: string): boolean {
  return stanceOf(text).isChange;
}

/** Whether a statement says again what another says, and adds nothing. */
export function repeats(text: string, other: string): boolean {
  const [a, b] = [stanceOf(text), stanceOf(other)];
  const isAlike = a.chosen.toSorted().join() === b.chosen.toSorted().join() && a.values === b.values;
  const said = a.purpose.size + a.chosen.length + a.dropped.length;
  return (
    isAlike &&
    (a.chosen.length > 0 || (a.isNegated === b.isNegated && a.dropped.length === b.dropped.length && said >= 2)) &&
    a.dropped.every((name) => b.dropped.includes(name)) &&
    a.purpose.size === b.purpose.size &&
    covers(b.purpose, a.purpose) &&
    !relationOf(text, other) &&
    // "A before B" and "B before A" have the same words.
    (a.chosen.length > 0 || [...a.purpose].join() === [...b.purpose].join())
  );
}
