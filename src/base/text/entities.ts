import { isCommonWord } from "./common-words.ts";
import type { EntityType } from "./entity-types.ts";
import { fold } from "./fold.ts";
import { nameKey } from "./names.ts";
import { type Tagged, tagWords, type Word } from "./words.ts";

export interface Entity {
  /** As the source first wrote it. */
  name: string;
  key: string;
  type: EntityType;
  count: number;
  /** Where it is first named. */
  offset: number;
}

const setOf = (words: string): Set<string> => new Set(fold(words).split(/\s+/));

const SURNAMES = new Set(
  fold(`王李張劉陳楊黃趙吳周徐孫馬朱胡郭何林高羅鄭梁謝宋唐許鄧馮韓曹曾彭蕭蔡潘田董袁于余葉蔣杜蘇魏程呂丁沈任姚盧傅鍾姜崔譚廖范汪陸金石戴賈韋夏
邱方侯鄒熊孟秦白江閻薛尹段雷黎史龍陶賀顧毛郝龔邵萬錢嚴賴洪武莫孔湯習溫康施牛樊葛邢齊易喬伍龐顏倪莊聶章魯岳翟殷詹申歐耿關蘭焦俞左柳甘祝包紀簡游柯涂翁司諸`),
);
const TITLES = setOf("先生 小姐 女士 經理 總監 老師 教授 醫師 醫生 博士 主任 律師 工程師 董事長 同學");
const ORGANISATIONS = setOf(`公司 有限公司 集團 銀行 大學 學院 中學 醫院 研究院 研究所 協會 基金會 委員會 政府 法院
科技 電子 工作室 辦公室 分公司 實驗室 出版社 博物館 航空 俱樂部`);
const PLACES = setOf("市 縣 區 省 鎮 鄉 村 州 站 路 島 機場 公園 車站 大橋");
const TYPES: Record<string, EntityType> = {
  nr: "person",
  nrfg: "person",
  nrt: "name",
  ns: "place",
  nt: "organisation",
  nz: "name",
};
const CLOSERS: Record<string, string> = { "《": "》", "『": "』" };
const JOINERS = new Set(["·", "・", "‧", "•"]);
/** The tagger runs a short name into the little word after it. */
const NAME_AND_VERB = /^..[来去说在的是把和跟也都就要会已]$/;
const JAPANESE_HONORIFIC = /^(?:さん|さま|くん|ちゃん)/;
const JAPANESE_NAME = /^(.{1,5}?)(?:様|氏|先生|部长|课长|社长)$|(会社|大学|银行|病院)$|^.{2,}[都府県市区町駅]$/;
const KOREAN_NAME =
  /^(?:([가-힣]{2,4}?)(?:님|씨)|([가-힣]{2,}(?:대학교|은행|전자|그룹|병원|연구소))|([가-힣]{2,}(?:특별시|광역시|공항)))/;
const KOREAN_TITLE = /^(?:님|씨|팀장|과장|부장|대리|대표|교수|박사|선생)/;

/** How many words it takes, its type, and its length where it ends inside the last word. */
type Match = [words: number, type: EntityType, length?: number] | undefined;

function touches(a: Word | undefined, b: Word | undefined): boolean {
  return a !== undefined && a.end === b?.start;
}

function chineseAt(words: Word[], at: number): Match {
  const { folded, tag } = words[at]!;
  const next = touches(words[at], words[at + 1]) ? words[at + 1]! : undefined;
  if (folded.length === 1) {
    const isNamed = next && (TITLES.has(next.folded) || (next.tag === "nr" && next.folded.length <= 2));
    return SURNAMES.has(folded) && isNamed ? [2, "person"] : undefined;
  }
  if (tag === "nw" && SURNAMES.has(folded[0]!) && NAME_AND_VERB.test(folded)) return [1, "person", 2];
  let type = tag === "nw" && folded.length <= 3 && SURNAMES.has(folded[0]!) ? "person" : TYPES[tag];
  if (!type || isCommonWord(folded)) return undefined;
  let taken = 1;
  while (JOINERS.has(words[at + taken]?.folded ?? "") && /^n/.test(words[at + taken + 1]?.tag ?? "")) taken += 2;
  if (taken > 1) return [taken, "person"];
  for (let ahead = 1; ahead <= 3 && touches(words[at + ahead - 1], words[at + ahead]); ahead++) {
    const word = words[at + ahead]!;
    if (ORGANISATIONS.has(word.folded)) [taken, type] = [ahead + 1, "organisation"];
    else if (ahead === 1 && PLACES.has(word.folded)) [taken, type] = [2, "place"];
    else if (taken > 1 || !/^(?:n|vn|j)/.test(word.tag)) break;
  }
  if (type !== "person" || SURNAMES.has(folded[0]!)) return [taken, type];
  // The tagger calls many ordinary two-character words names. Longer ones are mostly foreign names.
  return folded.length > 2 ? [1, "name"] : undefined;
}

function japaneseAt(words: Word[], at: number): Match {
  const { folded, tag } = words[at]!;
  if (tag === "kana") {
    let taken = 1;
    while (JOINERS.has(words[at + taken]?.folded ?? "") && words[at + taken + 1]?.tag === "kana") taken += 2;
    return folded.length > 2 || taken > 1 ? [taken, taken > 1 ? "person" : "name"] : undefined;
  }
  if (tag !== "n") return undefined;
  if (folded.length <= 5 && JAPANESE_HONORIFIC.test(words[at + 1]?.folded ?? "")) return [1, "person"];
  const [whole, person, body] = JAPANESE_NAME.exec(folded) ?? [];
  if (person) return [1, "person", person.length];
  return whole && folded.length > 2 ? [1, body ? "organisation" : "place"] : undefined;
}

function koreanAt(words: Word[], at: number): Match {
  const { folded } = words[at]!;
  if (folded.length === 3 && KOREAN_TITLE.test(words[at + 1]?.folded ?? "")) return [1, "person"];
  const [, person, body, place] = KOREAN_NAME.exec(folded) ?? [];
  if (person) return KOREAN_TITLE.test(person) ? undefined : [1, "person", person.length];
  return body ? [1, "organisation", body.length] : place ? [1, "place", place.length] : undefined;
}

/** Capitalised words in a row. One that merely opens a sentence counts unless the language or the text has it in lower case. */
function spacedAt({ text, words }: Tagged, at: number, lowerCase: Set<string>): Match {
  const isName = (word: Word | undefined): boolean =>
    word?.tag === "eng" && /\p{Lu}/u.test(word.folded) && !/^I(?:['’]|$)/.test(word.folded);
  const { folded, start } = words[at]!;
  if (!isName(words[at])) return undefined;
  const opens = /(?:^|[.!?:\n"“#*>|-])\s*$/.test(text.slice(Math.max(0, start - 4), start));
  const lower = folded.toLowerCase().replace(/['’].*/, "");
  const isPlain = !/\p{Lu}|\d/u.test(folded.slice(1));
  if (opens && isPlain && (isCommonWord(lower) || lowerCase.has(lower) || /(?:ly|ing|ed)$/.test(lower)))
    return undefined;
  let taken = 1;
  while (
    taken < 5 &&
    isName(words[at + taken]) &&
    text.slice(words[at + taken - 1]!.end, words[at + taken]!.start) === " "
  )
    taken += 1;
  const name = text.slice(start, words[at + taken - 1]!.end).replace(/['’]s$/, "");
  return name.length > 1 && !isCalendarWord(name) ? [taken, "name", name.length] : undefined;
}

function isCalendarWord(name: string): boolean {
  return /^(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber|OK)$/.test(
    name,
  );
}

/** The most often named first. */
export function entitiesIn(tagged: Tagged): Entity[] {
  const { text, words, isJapanese } = tagged;
  const lowerCase = new Set(words.flatMap(({ tag, folded }) => (tag === "eng" ? folded : [])));
  const entities = new Map<string, Entity>();
  const add = (offset: number, end: number, type: EntityType): void => {
    const name = text.slice(offset, end);
    const key = nameKey(name);
    const entity = entities.get(key) ?? { name, key, type, count: 0, offset };
    entity.count += 1;
    entities.set(key, entity);
  };
  for (let at = 0; at < words.length; at++) {
    const { tag, folded, start, end } = words[at]!;
    const title = tag === "x" && CLOSERS[folded] ? text.slice(end, end + 30).indexOf(CLOSERS[folded]) : -1;
    if (title > 1) {
      add(end, end + title, "work");
      while (words[at + 1] && words[at + 1]!.start < end + title) at += 1;
      continue;
    }
    let match: Match;
    if (tag === "eng") match = spacedAt(tagged, at, lowerCase);
    else if (tag === "hangul") match = koreanAt(words, at);
    else match = isJapanese || tag === "kana" ? japaneseAt(words, at) : chineseAt(words, at);
    if (!match) continue;
    const [taken, type, length] = match;
    at += taken - 1;
    add(start, length ? start + length : words[at]!.end, type);
  }
  return [...entities.values()].sort((a, b) => b.count - a.count);
}

/** The people, places, bodies, works and other names in a text. They are candidates: the tagger errs. */
export async function entitiesOf(text: string): Promise<Entity[]> {
  return entitiesIn(await tagWords(text));
}
