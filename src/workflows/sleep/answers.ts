import { cue, plain } from "../../base/text/cues.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { widthOf } from "../../knowledge/library/format.ts";
import { ASKS } from "./cues.ts";
import { ownWords } from "./speech.ts";

const LONGEST_ANSWER = 25;
const TURN_READ = 3_000;

const YES = cue(
  "^(?:yes|yep|yeah|yup|sure|ok(?:ay)?|agreed|sounds (?:good|great|right)|good idea|go ahead|go for it|do (?:it|that)|let'?s do (?:it|that)|lgtm)",
  "^(?:好的?|好啊|可以|行|是的|對的?|嗯+|沒問題|同意)(?=$|[,.。! ~吧就])|^就(?:這麼|這樣|按你)|^按你說的",
  "^(?:はい|うん|それで|お願いします|おねがいします|いいですね)",
  "^(?:네|응|좋아요?|그렇게)(?=$|[,.! ])",
);
const BUT = cue(
  "but|except|not|don'?t|no|wait|instead|later|first",
  "但|不過|不要|別|先",
  "でも|けど|ただ",
  "하지만|말고",
);
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];
const NUMERALS = "一二三四五";
const PICK =
  "(?:(?:ok(?:ay)?|yes|sure),? )?(?:(?:let'?s|i'?ll|we'?ll|please) )?(?:go (?:with|for) |do |use |take |pick |choose |i prefer )?";
const CHOICES = [
  `^${PICK}(?:option |approach |number |plan |#)?([1-5a-e])(?:[.,!]|$| please)`,
  `^${PICK}the (${ORDINALS.join("|")})(?: (?:one|option|approach|way))?(?:[.,!]|$| please)`,
  `(?:方案|选项|方法|案|その|옵션) ?([1-5a-e${NUMERALS}])(?![a-z\\d])`,
  `第 ?([1-5${NUMERALS}]) ?[个种]`,
  "(?:^|[用选]) ?([1-5a-e]) ?(?:的?方案|吧|番|で|번|[。.]?$)",
].map((pattern) => new RegExp(pattern));
const OPTION = new RegExp(
  String.raw`^[#*\s>-]*(?:(?:option|approach|plan|方案|选项|選項|方法|案|その|옵션) ?([1-5a-e${NUMERALS}])\b|(?:方案|选项|選項)([${NUMERALS}])|([1-5a-e])[.)、:：])[*\s:：.)、—–-]*(.+)`,
  "i",
);
const OFFER =
  /^(?:(?:so|then|alternatively|ok(?:ay)?),? )?(?:(?:would|do) you (?:like|want|prefer)(?: me| us)?(?: to)?|want me to|(?:shall|should|can) (?:i|we)|how about|what about|i(?:'d| would)? (?:suggest|recommend|propose)(?: that)?(?: we| you)?) |^(?:那[么麼]?|我)?(?:你?要不要|是否(?:需?要)?|需要|要|建[议議])(?:我[们們]?)?(?:[帮幫]你)?/i;
const EITHER = cue("or", "還是|或者", "それとも|どちら|どれ", "아니면");

/** From 0, for "2", "b", "second" or "二". */
function placeOf(label: string): number {
  return Math.max(
    ..."12345 abcde".split(" ").map((all) => all.indexOf(label)),
    ORDINALS.indexOf(label),
    NUMERALS.indexOf(label),
  );
}

function choiceIn(words: string): number | undefined {
  const label = CHOICES.map((pattern) => pattern.exec(words)?.[1]).find(Boolean);
  return label === undefined ? undefined : placeOf(label);
}

/** The folded words of a message that is short and settled enough to be a bare answer. */
function answerIn(message: string): string {
  const words = plain(ownWords(message.slice(0, TURN_READ)).trim());
  return widthOf(words) > LONGEST_ANSWER || ASKS.test(words) || BUT.test(words.replace(/not bad|no problem/, ""))
    ? ""
    : words;
}

/** Whether a message says yes or picks an option, and so means nothing without the turn before it. */
export function isAnswer(message: string): boolean {
  const words = answerIn(message);
  return choiceIn(words) !== undefined || YES.test(words);
}

function bare(line: string): string {
  return line.replace(/\*\*|__/g, "").trim();
}

export interface Accepted {
  /** In the words of whoever offered it. */
  text: string;
  /** It was picked among several, and not only let through. */
  isChosen: boolean;
}

/** What a bare answer accepts of the turn before it: the option that it picks, or the one thing that was proposed. */
export function acceptedBy(message: string, turn: string): Accepted | undefined {
  const words = answerIn(message);
  const choice = choiceIn(words);
  if (choice === undefined && !YES.test(words)) return undefined;
  const offered = ownWords(turn.slice(-TURN_READ * 4)).slice(-TURN_READ);
  if (choice !== undefined) {
    const options = offered.split("\n").flatMap((line) => {
      const [, named, numeral, numbered, text] = OPTION.exec(line) ?? [];
      return text ? { place: placeOf((named ?? numeral ?? numbered)!.toLowerCase()), isNamed: !numbered, text } : [];
    });
    // The steps under "Option B" are numbered too.
    const labelled = options.some(({ isNamed }) => isNamed) ? options.filter(({ isNamed }) => isNamed) : options;
    const picked = labelled.findLast(({ place }) => place === choice);
    return picked && { text: sentencesOf(bare(picked.text))[0] ?? "", isChosen: true };
  }
  const offers = sentencesOf(offered)
    .slice(-3)
    .map(bare)
    .filter((sentence) => OFFER.test(sentence) || ASKS.test(plain(sentence)));
  if (offers.some((offer) => EITHER.test(plain(offer)))) return undefined;
  const text = offers
    .map((offer) => offer.replace(OFFER, "").replace(/[，,]?(?:可以|好|行)?[吗嗎呢]?[?？]$/, ""))
    .reduce((longest, offer) => (offer.length > longest.length ? offer : longest), "");
  return text ? { text, isChosen: false } : undefined;
}
