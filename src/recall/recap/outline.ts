import { HOUR } from "../../base/durations.ts";
import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { Work } from "../../outside/sources/work.ts";
import { looseEndsIn } from "./loose-ends.ts";
import { type Sentence, sentencesOf, splitCode, typedPart } from "./sentences.ts";
import { THEN } from "./text.ts";

export interface Said {
  id: string;
  speaker: string;
  text: string;
  time: number;
  branch?: string;
  work?: Work;
}

/** A request and all that answered it. */
export interface Turn {
  request: Said | undefined;
  replies: Said[];
}

/** What some turns were about, in their own words. */
export interface Outline {
  asked: string;
  outcome: string;
  sources: string[];
  isCutOff: boolean;
}

const FIRST_REQUEST_TOKENS = 110;
const LATER_REQUEST_TOKENS = 60;
const OUTCOME_TOKENS = 200;
/** Less than this, amid announcements of steps, is a remark on the way and no report. */
const REPORT_TOKENS = 30;
const LABEL_TOKENS = 8;
const TURNS_SEARCHED = 6;
const BREAK = 3 * HOUR;
const TURNS_A_PART = 10;

const THANKS =
  /^(?:(?:thanks?|thank you|thx|great|perfect|nice|cool|bye|lgtm|[谢謝]{2}你?|多[谢謝]|感[谢謝]|辛苦了|ありがとう(?:ございま(?:す|した))?|감사합니다|고마워요?)[\s\p{P}]*)+$/iu;
const GO_ON =
  /^(?:(?:yes|yep|yeah|y|ok(?:ay)?|sure|please|go (?:on|ahead)|do it|proceed|continue|keep going|try again|retry|hi|hello|你好|好的?|是的?|可以|[对對]|[请請]?[继繼][续續]吧?|重[试試]|はい|お(?:ねが|願)いします|続けて(?:ください)?|네|계속(?:해 ?줘)?)[\s\p{P}]*)+$/iu;
/** A request to put finished work away, which says nothing of what the work was. */
const PUT_AWAY =
  /^(?=.*(?:commit|push|提交|推送|コミット|プッシュ|커밋|푸시))(?:(?:\/?(?:commit|push)\w*|--?\w+|and|then|now|please|ok(?:ay)?|yes|go ahead|can you|let['’]?s|it|this|that|all|everything|the|these|changes?|update|changelog(?:\.md)?|[请請先再并並]|[帮幫]我|提交|推送|然[后後]|一下|吧|コミット|プッシュ|して|ください|커밋|푸시|해 ?줘)[\s\p{P}]*)+$/iu;
const SUMMARY = /^[^\p{L}]{0,6}(?:summary|in summary|conclusion|[总總小][结結]|[结結][论論]|まとめ|요약)/iu;

/** A colon before nothing, or a paragraph that ends within a sentence. */
const BROKEN_OFF = /(?:[:：]|\n\n\p{L}[^\n]*(?:[。！？]|[.!?] )[^\n/:：]{20,}[\p{L},，])$/u;

const ORDER =
  /\b(?:add|create|implement|write|build|make|refactor|migrate)\b|[帮幫]我|[实實][现現]|[编編][写寫]|添加|新增|してほしい|してください|実装|해 ?줘|구현/i;
const DEED =
  /\b(?:I|we)(?:['’]ve| have)? (?:\w+ly |also |now )?\w+ed\b|^(?:Added|Fixed|Created|Updated|Removed|Implemented|Rebuilt|Built|Replaced|Registered)\b|\b(?:has|have) been \w+ed\b|\b(?:is|are) now\b|已(?:[经經])?(?:[将將把为為在]|完成|修|添加|更新|移除|[创創]建|[实實][现現])|(?:修[复復改]|添加|移除|[删刪]除|更新|[创創]建)了|しました|했습니다/;

function isDeed({ role, text }: Sentence): boolean {
  return role === "statement" && DEED.test(text);
}

export function turnsOf(messages: Said[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.speaker === "user") turns.push({ request: message, replies: [] });
    else if (message.speaker === "assistant") {
      if (turns.length === 0) turns.push({ request: undefined, replies: [] });
      turns.at(-1)!.replies.push(message);
    }
  }
  return turns;
}

/** False for a conversation of greetings and thanks, in which nothing was done. */
export function holdsWork(messages: Said[]): boolean {
  return turnsOf(messages).some(asksSomething) || messages.some(({ work }) => work?.until !== undefined);
}

export function messagesIn(turns: Turn[]): Said[] {
  return turns.flatMap(({ request, replies }) => (request ? [request, ...replies] : replies));
}

export function endOf({ time, work }: Said): number {
  return Math.max(time, work?.until ?? time);
}

function says(pattern: RegExp, request: Said | undefined): boolean {
  return request !== undefined && request.text.length < 100 && pattern.test(request.text.trim());
}

function asksSomething({ request }: Turn): boolean {
  return request !== undefined && !says(THANKS, request) && !says(GO_ON, request) && !says(PUT_AWAY, request);
}

/** A new part begins after a break, or with a request once the last part is long. */
export function partsOf(turns: Turn[]): Turn[][] {
  const parts: Turn[][] = [];
  for (const turn of turns) {
    const part = parts.at(-1);
    const last = part && messagesIn(part.slice(-1)).at(-1)!;
    const isAfterBreak = last && (turn.request?.time ?? 0) - endOf(last) >= BREAK;
    if (!part || isAfterBreak || (part.length >= TURNS_A_PART && asksSomething(turn))) parts.push([turn]);
    else part.push(turn);
  }
  return parts;
}

function tokensOf(sentences: Sentence[]): number {
  return sentences.reduce((sum, { text }) => sum + countTokens(text), 0);
}

function joined(sentences: Sentence[], tokens: number): string {
  const closed = sentences.map(({ text, role }, at) =>
    at === sentences.length - 1 || /[.!?:;。！？：；]$/.test(text) ? text : `${text}${role === "heading" ? ":" : ";"}`,
  );
  return shorten(closed.join(" ").replace(/(?<=[。！？：；]) /g, ""), tokens);
}

interface Answer {
  /** The last stretch of statements that no announcement of a step interrupts. */
  report: Sentence[];
  /** The steps announced after it, if the answer ends with one. */
  underWay: Sentence[];
}

function answerOf(turn: Turn): Answer {
  const { replies } = turn;
  const final = replies.at(-1)!;
  const breaksOff = BROKEN_OFF.test(final.text.trimEnd().slice(-300));
  // Where the host recorded the tools, narration comes before their calls, and a reply after the last is all report.
  const hasReported = messagesIn([turn]).some(({ work }) => work?.until) && !final.work?.until && !breaksOff;
  const sentences = replies.slice(-8).flatMap(({ text, id }) => sentencesOf(text, id));
  // What was announced and then shown has been delivered.
  const last = sentences.at(-1);
  if (last?.role === "intent" && splitCode(final.text).endsInCode) last.role = "statement";
  else if (last?.role === "statement" && breaksOff) last.role = "intent";
  const stretches: Sentence[][] = [[]];
  let underWay: Sentence[] = [];
  for (const [at, sentence] of sentences.entries()) {
    const before = sentences[at - 1];
    // "Say which, and I'll do it" is part of the offer.
    if (sentence.role === "intent" && before?.role === "offer") sentence.role = "offer";
    if (sentence.role === "intent" && hasReported && sentence.source === final.id) sentence.role = "statement";
    if (sentence.role === "intent" || before?.source !== sentence.source) stretches.push([]);
    if (sentence.role === "intent") underWay.push(sentence);
    else if (!/^[(（]/.test(sentence.text)) underWay = [];
    if (sentence.role === "statement" || sentence.role === "heading") stretches.at(-1)!.push(sentence);
  }
  const stated = stretches.filter((stretch) => stretch.some(({ role }) => role === "statement"));
  let report = stated.pop() ?? [];
  for (const stretch of stated.slice(-2).reverse()) {
    if (tokensOf(report) >= REPORT_TOKENS) break;
    const text = joined(stretch, OUTCOME_TOKENS / 2);
    report = [{ text, role: "statement", source: stretch[0]!.source }, ...report];
  }
  // A reply of offers or questions alone is still what came of it.
  const rest = sentences.filter(({ role }) => role === "offer");
  return { report: report.length > 0 || underWay.length > 0 ? report : rest, underWay };
}

function isLabel({ role, text }: Sentence): boolean {
  return countTokens(text) <= LABEL_TOKENS && (role === "heading" || /[:：]$/.test(text));
}

/** Of a long report: its opening, its own summary, what it says was done, and its close, in the order of the text. */
function gistOf(report: Sentence[], tokens: number): string {
  if (tokensOf(report) <= tokens) return joined(report, tokens);
  const short = report.map((sentence) => ({ ...sentence, text: shorten(sentence.text, Math.max(40, tokens / 3)) }));
  const summary = short.findLastIndex(({ text }) => SUMMARY.test(text));
  const outline = short.filter(({ isDetail }) => !isDetail);
  const statements = short.filter(({ role }) => role === "statement");
  const chosen = new Set<Sentence>();
  const take = (candidates: Sentence[], share: number): void => {
    for (const sentence of candidates.filter((candidate) => !isLabel(candidate))) {
      if (chosen.size > 0 && tokensOf([...new Set([...chosen, sentence])]) > tokens * share) return;
      chosen.add(sentence);
    }
  };
  take(outline.slice(Math.max(0, outline.indexOf(statements[0]!))), 0.35);
  take(summary > 0 ? short.slice(summary) : [], 0.7);
  take(statements.filter(isDeed), 0.8);
  take(outline.filter(({ role }) => role === "statement").slice(-2), 1);
  take(outline, 1);
  take(short, 1);
  // A label says something only before what it introduces.
  const gist = short.filter((sentence, at) => chosen.has(isLabel(sentence) ? short[at + 1]! : sentence));
  return joined(gist, tokensOf(gist) + gist.length);
}

/** The first request, the last two, and the fullest of those between that orders new work. */
function requestsToQuote(turns: Turn[]): Said[] {
  const real = turns.filter(asksSomething);
  const requests = (real.length > 0 ? real : turns).flatMap(({ request }) => request ?? []);
  const orders = requests
    .slice(1, -2)
    .map((request) => ({ request, typed: typedPart(request.text, FIRST_REQUEST_TOKENS) }))
    .filter(({ typed }) => ORDER.test(typed))
    .sort((a, b) => countTokens(b.typed) - countTokens(a.typed));
  return [
    ...new Set([...requests.slice(0, 1), ...orders.slice(0, 1).map(({ request }) => request), ...requests.slice(-2)]),
  ];
}

function beforeThanks(turns: Turn[]): Turn[] {
  return turns.length > 1 && says(THANKS, turns.at(-1)!.request) ? turns.slice(0, -1) : turns;
}

/** Without the turns at its end that only commit or push what was done. */
export function beforePuttingAway(messages: Said[]): Said[] {
  const turns = turnsOf(messages);
  const last = turns.findLastIndex(asksSomething);
  const away = turns.findIndex(({ request }, at) => at > last && says(PUT_AWAY, request));
  return last < 0 || away < 0 ? messages : messagesIn(turns.slice(0, away));
}

/** What the last reply lists as left to do, and the questions and loose ends that it closes with. */
export function nextOf(turns: Turn[]): string[] {
  const final = beforeThanks(turns)
    .flatMap(({ replies }) => replies)
    .at(-1);
  const sentences = final ? sentencesOf(final.text, final.id) : [];
  // A question that the user went on from was answered, or let go.
  const isLastWord = messagesIn(beforeThanks(turns)).at(-1) === final;
  return [
    ...sentences.flatMap(({ role, text }) => (role === "next" ? text : [])),
    ...(isLastWord ? looseEndsIn(sentences) : []),
  ];
}

export function outlineOf(all: Turn[]): Outline {
  const turns = beforeThanks(all);
  const answered = turns.filter(({ replies }) => replies.length > 0).slice(-TURNS_SEARCHED);
  const final = answered.pop();
  const { report = [], underWay = [] } = final ? answerOf(final) : {};
  const steps = underWay.slice(-2);
  // An ending that is slight or broken off is understood only after what was last achieved.
  const isSlight = steps.length > 0 || says(PUT_AWAY, final?.request) || tokensOf(report) < 2 * REPORT_TOKENS;
  const reports = isSlight ? answered.map((turn) => answerOf(turn).report).filter(({ length }) => length > 0) : [];
  const achieved =
    reports.findLast((one) => one.some(isDeed) && tokensOf(one) >= 2 * REPORT_TOKENS) ??
    (report.length === 0 || says(PUT_AWAY, final?.request) ? reports.at(-1) : undefined) ??
    [];
  const outcome = [
    gistOf(achieved, OUTCOME_TOKENS / 2),
    gistOf(report, steps.length > 0 ? OUTCOME_TOKENS / 2 : OUTCOME_TOKENS),
    joined(steps, 60),
  ];
  const quoted = requestsToQuote(turns);
  const asked = quoted.map(({ text }, at) => typedPart(text, at === 0 ? FIRST_REQUEST_TOKENS : LATER_REQUEST_TOKENS));

  const last = messagesIn(turns.slice(-1)).at(-1)!;
  const wasAtWork = last.work?.until !== undefined || last.work?.interrupted === true;
  return {
    asked: [...new Set(asked.filter(Boolean))].join(THEN),
    outcome: outcome.filter(Boolean).join(THEN),
    sources: [
      ...new Set([...quoted.map(({ id }) => id), ...[...achieved, ...report, ...steps].map(({ source }) => source)]),
    ],
    isCutOff: last.speaker === "user" || wasAtWork || underWay.length > 0,
  };
}
