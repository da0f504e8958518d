import { plain } from "../../base/text/cues.ts";
import { familyOf } from "../../knowledge/library/competing-choices.ts";
import { widthOf } from "../../knowledge/library/format.ts";
import { standsAlone } from "../../knowledge/library/gate.ts";
import { stemsOf } from "../../knowledge/library/words.ts";
import { AGREES, ASKS, CODIFIES, CUES, DESCRIBES, EVERYWHERE, OBJECTS, PROMISES, REQUESTS } from "./cues.ts";
import { unquoted } from "./speech.ts";

export type WordClass = keyof typeof CUES;

/** What the message and the agent's reply tell of each sentence in it. */
const OF_THE_MESSAGE = [
  "opens", // it is the conversation's first
  "long", // 0 for a remark, and more for a brief
  "document", // it has headings, or many items
  "pasted", // the share that is code or output
  "objects", // it corrects the agent
  "codifies", // it speaks of rules, or of the agent's instruction files
  "agreed", // it opened its reply by agreeing
  "promised", // the agent promised to keep to it
] as const;

const OF_THE_SENTENCE = [
  "base", // always 1
  "lays_down", // "always" or "from now on" in an order, and not in an account of what happens
  "picks", // it takes up or refuses something that has a name
  "picks_over", // and does so against another
  "bans", // it opens by forbidding a tool or a part of the process
  "explicit", // it says in some way that it is meant to last
  "qualified", // something in it or around it says that it is unsettled, or only for now
  "outright", // explicit, and not qualified
  "tentative", // its main clause is a guess, or for the moment
  "normative", // it says how something should be
  "dictated", // it is given as the wording of a rule or a note, or as holding in every project
  "asks",
  "requests", // a question that is a polite order
  "particular", // it names a ticket, a line, an address, a commit or a source file
  "dangles", // it leans on something outside itself
  "slight", // it has under two words of substance, and nothing explicit
  "thin", // it forbids so little that only the moment explains it, or its one word was the agent's just before
  "rambles", // 0 for a short sentence, and 1 for the longest that is kept
] as const;

export const FEATURES = [...(Object.keys(CUES) as WordClass[]), ...OF_THE_MESSAGE, ...OF_THE_SENTENCE];
export type Features = Record<(typeof FEATURES)[number], number>;
export type Setting = Pick<Features, (typeof OF_THE_MESSAGE)[number]> & { heard: string };

/** A message with what stands around it. */
export interface Exchange {
  text: string;
  /** The turn that it answers. */
  before?: string;
  /** What the agent said next. */
  reply?: string;
  opens?: boolean;
}

const REMARK = 60;
const LEAST_STEMS = 3;
const A_BRIEF = 0.8;
const TENTATIVE: WordClass[] = ["hedge", "passing"];
const OF_AN_ACCOUNT: WordClass[] = [...TENTATIVE, "story"];
const QUALIFIERS: WordClass[] = [...OF_AN_ACCOUNT, "screen"];
/** A rule's condition or reason may be as unsure or as past as it likes. */
const SUBORDINATE = /(?<=\S )(?:if|unless|because|since|so that|when) .*/;
const REPLY_READ = 1_500;
const NAMED =
  /`[^`]+`|\b[A-Z]\w*[A-Za-z]|@\w|[a-z][-./][a-z]|[A-Za-z]\d|\b[Uu]se (?!an? |the )\S+ (?:instead of|rather than)|[a-z][A-Z]|\P{ASCII} ?[a-z]{2}|[a-z]{2} ?\P{ASCII}/u;
const PARTICULAR =
  /#\d|\b(?:task|issue|ticket|step|line|pr|phase) ?\d|https?:|\/(?:Users|home|tmp)\/|\b(?=[a-f]*\d)[\da-f]{7,}\b|\.\w{1,4}:\d/i;
const SOURCE_FILE = /\w\.(?:tsx?|jsx|py|go|rs|java|rb|vue|css|json)\b/;

export function namesATool(text: string): boolean {
  return (
    NAMED.test(text.replace(/^[A-Z][a-z]+\b(?=[ ,'’])|\s--?[\w-]+|[@#][\w:-]+\.\w+/g, "")) ||
    (plain(text).match(/[a-z_]+/g) ?? []).some(familyOf)
  );
}

/** `typed` is the message without what was pasted into it. */
export function settingOf({ text, before = "", reply = "", opens = false }: Exchange, typed: string): Setting {
  const words = plain(typed).trim();
  const answer = plain(reply.slice(0, REPLY_READ));
  const items = typed.match(/^\s*(?:[-*•]|\d+[.)]) /gm)?.length ?? 0;
  return {
    heard: plain(before.slice(-REPLY_READ)),
    opens: Number(opens),
    long: Math.log(Math.max(1, widthOf(typed) / REMARK)) / 2,
    document: Number(items > 7 || /^\s*(?:#{1,4} |\*\*[^*\n]+\*\*:?\s*$)/m.test(typed)),
    pasted: 1 - Math.min(1, typed.trim().length / (text.trim().length || 1)),
    objects: Number(OBJECTS.test(words)),
    codifies: Number(CODIFIES.test(words)),
    agreed: Number(AGREES.test(answer)),
    promised: Number(PROMISES.test(answer)),
  };
}

export function featuresOf(sentence: string, { heard, ...setting }: Setting, isDictated: boolean): Features {
  const words = unquoted(sentence);
  const has = Object.fromEntries(Object.entries(CUES).map(([name, cue]) => [name, Number(cue.test(words))])) as Record<
    WordClass,
    number
  >;
  const asks = ASKS.test(words);
  const requests = asks && REQUESTS.test(words);
  const isNamed = Number(namesATool(sentence));
  const picks = has.adopts * isNamed;
  const marks = {
    lays_down: Number((has.always || has.henceforth) && !DESCRIBES.test(words)),
    picks_over: Math.max(
      picks * (1 - has.errand) * Math.max(has.contrasts, has.forbids, setting.objects),
      has.uses * isNamed,
    ),
    bans: Number(words.search(CUES.forbids) === 0) * Math.max(has.process, has.adopts),
    dictated: Number(isDictated || EVERYWHERE.test(words)),
  };
  const doubts = {
    asks: Number(asks && !requests),
    requests: Number(requests),
    particular: Number(
      PARTICULAR.test(sentence) || (SOURCE_FILE.test(sentence) && !marks.lays_down && !marks.dictated),
    ),
    dangles: Number(!standsAlone(sentence)),
  };
  const explicit = Math.max(
    ...Object.values(marks),
    has.every,
    has.manner,
    has.self,
    has.prefers,
    has.habit,
    has.decided,
    has.cause,
    has.norm,
  );
  const isBrief = setting.document || setting.long > A_BRIEF;
  const main = words.replace(SUBORDINATE, "");
  // What opens with "never" or "we decided" may be about a button and still be meant to last.
  const isEmphatic = [CUES.always, CUES.henceforth, CUES.decided, CUES.prefers].some((cue) => main.search(cue) === 0);
  const qualifiers = isEmphatic ? TENTATIVE : marks.dictated ? OF_AN_ACCOUNT : QUALIFIERS;
  const stems = [...stemsOf(sentence)];
  const isEcho = stems.length === 1 && heard.includes(stems[0]!);
  const isThin = !isNamed && !marks.lays_down && (isEcho || (marks.bans > 0 && stems.length < LEAST_STEMS));
  const normative = Math.max(has.ought, has.forbids, has.wants, has.contrasts);
  const isQualified =
    Math.max(...Object.values(doubts)) > 0 || isBrief || isThin || qualifiers.some((name) => CUES[name].test(main));
  return {
    ...has,
    ...setting,
    ...marks,
    ...doubts,
    base: 1,
    // The next order in such a message, or its account of what went wrong, is no part of the rule.
    codifies: setting.codifies * Math.max(explicit, has.ought, has.errand ? 0 : normative),
    picks,
    explicit,
    qualified: Number(isQualified),
    tentative: Number(TENTATIVE.some((name) => CUES[name].test(main))),
    outright: explicit * Number(!isQualified),
    normative,
    slight: Number(stems.length < 2 && !explicit),
    thin: Number(isThin),
    rambles: Math.min(1, Math.max(0, widthOf(sentence) - 30) / 90),
  };
}

/** How likely it is that a sentence should still guide an agent in later conversations. */
export function chanceOf(features: Features, weights: Features): number {
  return 1 / (1 + Math.exp(-FEATURES.reduce((sum, name) => sum + weights[name] * features[name], 0)));
}
