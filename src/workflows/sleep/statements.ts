import { plain } from "../../base/text/cues.ts";
import { familyOf } from "../../knowledge/library/competing-choices.ts";
import type { Tier } from "../../knowledge/library/entry.ts";
import { WIDEST, widthOf } from "../../knowledge/library/format.ts";
import { LESSON, stemsOf } from "../../knowledge/library/words.ts";
import { acceptedBy, isAnswer } from "./answers.ts";
import * as cues from "./cues.ts";
import * as norms from "./rule-cues.ts";
import { declarationsOf, ownWords, unquoted } from "./speech.ts";

/** A sentence that rules alone can tell may be worth keeping. */
export interface Statement {
  tier: Tier;
  tag: string;
  /** In the speaker's own words, or those of the proposal that they accepted. */
  text: string;
  /** About the person, and so true in any project. */
  personal: boolean;
  /** Otherwise it may hold only for the task at hand. */
  isSure: boolean;
}

/**
 * `lasting` words say for themselves that they outlive the task. A `choice` does when it names a tool and points at
 * nothing on the screen. A `wish` may, and is never sure.
 */
type Force = "lasting" | "choice" | "wish";
type Kind = [cue: RegExp, tier: Tier, tag: string, force: Force];

const KINDS: Kind[] = [
  [cues.IDENTITY, "user", "identity", "lasting"],
  [cues.EQUIPMENT, "user", "hardware", "lasting"],
  [cues.PREFERENCE, "user", "preference", "lasting"],
  [cues.HABIT, "user", "habit", "lasting"],
  [cues.DECISION, "memory", "decision", "lasting"],
  [norms.ROOT_CAUSE, "memory", "lesson", "lasting"],
  [cues.STANDING, "agent", "habit", "lasting"],
  [norms.UNIVERSAL, "agent", "habit", "lasting"],
  [norms.CONDUCT, "agent", "preference", "lasting"],
  [norms.CONVENTION, "memory", "decision", "lasting"],
  [cues.REMEMBER, "memory", "env", "lasting"],
  [norms.CHOICE, "memory", "tool", "choice"],
  [LESSON, "memory", "lesson", "wish"],
  [norms.WISH, "memory", "decision", "wish"],
  [cues.CORRECTION, "memory", "lesson", "wish"],
];

const LEAD_IN = new RegExp(
  [
    String.raw`^(?:(?:and|also|so|but|oh|ok|okay|yes|btw|plus)\b[, ]+)*(?:(?:please )?(?:remember|keep in mind|note(?= that))(?: that| this)?[\s:,]+)?(?=\S)(?![\p{sc=Han}])`,
    String.raw`^(?:[请請]?(?:[幫帮]我)?[記记](?:住|一下)(?:[這这][個个件]事?)?[\s:：,，]+|同[时時]|另外|[还還]有[,，]|[请請]你?注意(?:一下)?[,，:：]?|需要注意的是)\s*`,
  ].join("|"),
  "iu",
);
/** "Add a rule that says": the rule itself follows. */
const DICTATION =
  /^.{0,40}?\b(?:rules?|\w+\.md|instructions|guidelines) (?:(?:that|which|to) )?(?:say|state|specif(?:y|ie)|mention|note)(?:s|ing)? (?:that |to )?/i;
const CLAUSE_END =
  /(?<=[，；]|[,;](?= |\P{ASCII})|\P{ASCII}[,;.](?![a-z]))|(?<=\p{sc=Hira} )(?=\p{sc=Hira}|\p{sc=Han})/u;
const NAMED =
  /`[^`]+`|\b[A-Z]\w*[A-Za-z]|@\w|[a-z][-./][a-z]|[a-z]\d|[a-z][A-Z]|\P{ASCII} ?[a-z]{2}|[a-z]{2} ?\P{ASCII}/u;
const LEAST_SUBSTANCE = 5;
const LEAST_CORRECTION = 8;
/** In the units of `widthOf`. A longer message is a brief for one task, or a document, whatever it says of "always". */
const LONGEST_REMARK = 500;
/** A message this short that holds no signal word is a bare order. */
const LONGEST_ORDER = 15;
const MOST_OF_A_BRIEF = 3;

/** The pre-filter: false when a message is not worth a model's call. */
export function hasSignal(message: string, isUser = true, before?: string): boolean {
  const words = plain(ownWords(message));
  if (!isUser) return LESSON.test(words);
  return (
    widthOf(words) > LONGEST_ORDER ||
    cues.HINT.test(words) ||
    KINDS.some(([cue]) => cue.test(words)) ||
    (before !== undefined && isAnswer(message))
  );
}

export function isPersonal(tier: Tier, text: string): boolean {
  const words = plain(text);
  return !cues.LOCAL.test(words) && (tier === "user" || (tier === "agent" && cues.MANNER.test(words)));
}

/** People run a rule on to an order or a question: this is the stretch of clauses around the cue that are neither. */
function ruleIn(sentence: string, cue: RegExp): string {
  const clauses = sentence.split(CLAUSE_END);
  const words = clauses.map((clause) => unquoted(clause).trim());
  const at = words.findIndex((clause) => cue.test(clause));
  const isApart = (clause: string): boolean =>
    (norms.ERRAND.test(clause) || norms.ASKING.test(clause)) && !cue.test(clause);
  // A comma in Chinese does the work of a full stop, so what precedes it in a long sentence is another matter.
  const isRunOn = /\p{sc=Han}/u.test(sentence) && !/\p{sc=Hira}/u.test(sentence) && widthOf(sentence) > WIDEST.gist;
  const from =
    words.findLastIndex(
      (clause, index) => index < at && (isApart(clause) || (isRunOn && !norms.SETTING.test(clause))),
    ) + 1;
  const to = at < 0 ? -1 : words.findIndex((clause, index) => index > at && isApart(clause));
  const kept = clauses.slice(from, to < 0 ? undefined : to).join("");
  return kept
    .replace(/(?<!\/)\*\*(?!\/)/g, "")
    .trim()
    .replace(/[,，;；]$/, "")
    .replace(LEAD_IN, "");
}

function namesATool(text: string): boolean {
  return (
    NAMED.test(text.replace(/^[A-Z][a-z]+\b(?=[ ,])|\s--?[\w-]+|[@#][\w:-]+\.\w+/g, "")) ||
    (plain(text).match(/[a-z_]+/g) ?? []).some(familyOf)
  );
}

/** Undefined for what is surely not worth keeping. */
function isSureOf(text: string, [cue, , , force]: Kind): boolean | undefined {
  const words = unquoted(text);
  const supposed = force === "lasting" && cue !== cues.DECISION ? words.replace(norms.CONDITION, "") : words;
  if (norms.ASKING.test(words) || cues.TENTATIVE.test(supposed) || widthOf(text) > WIDEST.text) return undefined;
  if (norms.VAGUE.test(words) && stemsOf(text).size < 8) return undefined;
  if (force === "lasting") return !norms.ON_SCREEN.test(words) && !norms.TICKET.test(words) && !norms.VAGUE.test(words);
  const isBound = norms.POINTING.test(words) || norms.ON_SCREEN.test(words) || norms.TICKET.test(words);
  if (cue === LESSON) return false;
  if (force === "wish") return isBound || norms.COMPLAINT.test(words) || stemsOf(text).size < 2 ? undefined : false;
  if (norms.ON_SCREEN.test(words) || norms.TICKET.test(words)) return undefined;
  return !isBound && !norms.ERRAND.test(words) && namesATool(text) && norms.CONTRAST.test(words);
}

function statementOf(text: string, [, tier, tag]: Kind, isSure: boolean): Statement {
  const isBoundary = tier === "agent" && cues.PROHIBITION.test(unquoted(text));
  return { tier, tag: isBoundary ? "boundary" : tag, text, personal: isPersonal(tier, text), isSure };
}

function statedIn(message: string): Statement[] {
  const statements: Statement[] = [];
  let announced: Kind | undefined;
  for (const whole of declarationsOf(message)) {
    const sentence = whole.replace(DICTATION, "");
    const words = unquoted(sentence);
    const kind = KINDS.find(([cue]) => cue.test(words)) ?? announced;
    announced = undefined;
    if (!kind) continue;
    const [cue] = kind;
    const isPreface = cue === cues.REMEMBER || cue === cues.CORRECTION;
    const substance = widthOf(plain(sentence).replace(cue, "").replace(/\p{P}/gu, ""));
    if (isPreface && substance < (cue === cues.CORRECTION ? LEAST_CORRECTION : LEAST_SUBSTANCE)) {
      announced = kind;
      continue;
    }
    const text = ruleIn(sentence, cue);
    const isSure = stemsOf(text).size === 0 || /[:：]$/.test(text) ? undefined : isSureOf(text, kind);
    if (isSure !== undefined) statements.push(statementOf(text, kind, isSure));
  }
  return statements;
}

/** Most of what an agent offers is the next step of the task. Only a change of tool or a rule is a decision. */
function acceptedIn(message: string, before: string): Statement[] {
  const accepted = acceptedBy(message, before);
  if (!accepted) return [];
  const { text, isChosen } = accepted;
  const words = unquoted(text);
  const isRule = cues.STANDING.test(words) || norms.UNIVERSAL.test(words);
  const isAdoption =
    norms.ADOPTION.test(words) || (isChosen && norms.LEADING_NAME.test(text) && namesATool(` ${text}`));
  if (!(isRule || isAdoption) || widthOf(text) > WIDEST.text || norms.ON_SCREEN.test(words)) return [];
  const isSure =
    (isRule || namesATool(` ${text.replace(/^(?:Use|Switch|Adopt|Move|Replace|Keep)\b/, "")}`)) &&
    !norms.POINTING.test(words);
  return [{ tier: "memory", tag: "decision", text, personal: false, isSure }];
}

/** The rule path: what the user's message settles, by itself or as the answer to the turn `before` it. */
export function statementsIn(message: string, before?: string): Statement[] {
  const stated = statedIn(message);
  const accepted = before && !stated.some(({ isSure }) => isSure) ? acceptedIn(message, before) : [];
  if (accepted.length > 0) return accepted;
  const words = ownWords(message);
  if (widthOf(words) <= LONGEST_REMARK && !/^#{1,3} .*\n[\s\S]*^#{1,3} /m.test(words)) return stated;
  return stated
    .filter(({ isSure }) => isSure)
    .slice(0, MOST_OF_A_BRIEF)
    .map((statement) => ({ ...statement, isSure: false }));
}
