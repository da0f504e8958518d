import {
  type CuedRules,
  type Day,
  type Days,
  lastUnits,
  latestWeekday,
  named,
  oneDay,
  partsOf,
  type Unit,
  unitAt,
  weekdayIn,
  weekendOf,
  wholeYear,
} from "./calendar.ts";

type Groups = Record<string, string | undefined>;

/** Maps each word of a space-separated list to that list's value. */
function table<Value>(rows: [words: string, value: Value][]): Map<string, Value> {
  return new Map(rows.flatMap(([words, value]) => words.split(" ").map((word): [string, Value] => [word, value])));
}

/** A group that matches any word of the table. In Korean, a space inside a word is optional. */
function anyOf(name: string, words: Map<string, unknown>): string {
  const longestFirst = [...words.keys()].sort((a, b) => b.length - a.length);
  return `(?<${name}>${longestFirst.map((word) => word.replace(/(?<=[가-힣])(?=[주달해])/g, " ?")).join("|")})`;
}

const DIGITS = table([
  ["〇 零", 0],
  ["一 한 일", 1],
  ["二 兩 两 두 이", 2],
  ["三 세 삼", 3],
  ["四 네 사", 4],
  ["五", 5],
  ["六", 6],
  ["七", 7],
  ["八", 8],
  ["九", 9],
]);
const ERAS = table([
  ["民國 民国", 1911],
  ["令和", 2018],
  ["平成", 1988],
  ["昭和", 1925],
]);
const YEARS = table([
  ["今年 本年 올해 금년", 0],
  ["去年 昨年 上一年 작년 지난해", -1],
  ["前年 一昨年 おととし 재작년", -2],
  ["大前年", -3],
]);
const MONTHS = table([
  ["這個月 这个月 這月 这月 本月 今月 이번달", 0],
  ["上個月 上个月 上月 先月 지난달 저번달", -1],
  ["上上個月 上上个月 上上月 先々月 지지난달", -2],
]);
const WEEKS = table([
  ["這週 這周 这周 本週 本周 這星期 这星期 這個星期 这个星期 這禮拜 这礼拜 這個禮拜 这个礼拜 今週 이번주", 0],
  ["上週 上周 上星期 上個星期 上个星期 上禮拜 上礼拜 上個禮拜 上个礼拜 先週 지난주 저번주", -1],
  ["上上週 上上周 上上星期 上上個星期 上上个星期 上上禮拜 上上礼拜 先々週 지지난주", -2],
]);
const DAYS = table([
  ["今天 今日 今早 今晚 今朝 本日 오늘", 0],
  ["昨天 昨日 昨晚 昨夜 きのう 어제 어젯밤", -1],
  ["前天 一昨日 おととい 그제 그저께", -2],
  ["大前天", -3],
]);
const KOREAN_SPANS = table([
  ["하루", 1],
  ["이틀", 2],
  ["사흘", 3],
  ["나흘", 4],
  ["열흘", 10],
]);
const UNITS = table<Unit>([
  ["天 日 日間 일", "day"],
  ["週 周 週間 星期 個星期 个星期 禮拜 礼拜 個禮拜 个礼拜 주 주일", "week"],
  ["個月 个月 ヶ月 ヵ月 か月 カ月 箇月 개월 달", "month"],
  ["年 年間 년", "year"],
]);
const WEEKDAY_NAMES = ["一二三四五六日", "月火水木金土", "월화수목금토일", "      天"];

const NUMERAL = "\\d〇零一二三四五六七八九十百";
const NUMBER = `[${NUMERAL}]{1,5}`;
const START = `(?<![${NUMERAL}])`;
const FULL_YEAR = `${START}(?<year>(?:19|20|一九|二[〇零])[${NUMERAL}]{2}) ?[年년]`;
const YEAR = `(?:${anyOf("era", ERAS)} ?(?<eraYear>元|${NUMBER}) ?年|${FULL_YEAR}|${anyOf("which", YEARS)})`;
const DATE = `(?<date>${NUMBER}) ?[日號号일]`;
const MONTH = `${START}(?<month>${NUMBER}) ?[月월](?:份| ?${DATE})?`;
const OF = " ?[的の]?";
const WEEKDAY =
  "(?<weekday>[月火水木金土日](?=曜)|[월화수목금토일](?=요일)|[一二三四五六日天](?![個个次些起直共樣样下點点天]))(?:曜日?|요일)?";
const COUNT = `${START}(?<count>${NUMBER}|[兩两한두세네일이삼사]) ?${anyOf("unit", UNITS)}`;

function numberOf(text: string): number {
  let total = 0;
  let digits = 0;
  for (const character of text) {
    const scale = character === "十" ? 10 : character === "百" ? 100 : 0;
    if (scale > 0) [total, digits] = [total + (digits || 1) * scale, 0];
    else digits = digits * 10 + (DIGITS.get(character) ?? Number(character));
  }
  return total + digits;
}

function lookUp<Value>(words: Map<string, Value>, word: string | undefined): Value {
  return words.get(word!.replaceAll(" ", ""))!;
}

function yearOf({ era, eraYear, year, which }: Groups, today: Day): number | undefined {
  if (era) return lookUp(ERAS, era) + (eraYear === "元" ? 1 : numberOf(eraYear!));
  if (year) return numberOf(year);
  return which ? partsOf(today).year + lookUp(YEARS, which) : undefined;
}

function weekdayOf(name: string): number {
  return Math.max(...WEEKDAY_NAMES.map((names) => names.indexOf(name)));
}

function date(groups: Groups, today: Day): Days | undefined {
  return named(today, yearOf(groups, today), numberOf(groups.month!), groups.date ? numberOf(groups.date) : undefined);
}

function week({ week: which, weekday, weekend }: Groups, today: Day): Days {
  const days = unitAt(today, "week", lookUp(WEEKS, which));
  if (weekend) return weekendOf(days);
  return weekday ? weekdayIn(days, weekdayOf(weekday)) : days;
}

function month({ which, date: day }: Groups, today: Day): Days | undefined {
  const days = unitAt(today, "month", lookUp(MONTHS, which));
  const { year, month: number } = partsOf(days.from);
  return day ? named(today, year, number, numberOf(day)) : days;
}

/** Longer forms come first, since the first rule that matches decides. */
export const CJK: CuedRules[] = [
  [/[月월]/, [new RegExp(`${YEAR}${OF}${MONTH}`), date], [new RegExp(MONTH), date]],
  [
    /[近去這这こ근난]/,
    [
      new RegExp(`(?:最近|過去|过去|近|這|这|ここ|この|최근|지난) ?${COUNT}(?! ?[前전])`),
      ({ count, unit }, today) => lastUnits(today, lookUp(UNITS, unit), numberOf(count!)),
    ],
  ],
  [
    /[前전]/,
    [
      // A year of four digits before 前 is a date: "before 2020".
      new RegExp(`(?!\\d{4})${COUNT} ?(?:[之以]?前|전(?![가-힣])|전(?=[에의쯤]))`),
      ({ count, unit }, today) => unitAt(today, lookUp(UNITS, unit), -numberOf(count!)),
    ],
    [new RegExp(`${anyOf("span", KOREAN_SPANS)} ?전`), ({ span }, today) => oneDay(today - lookUp(KOREAN_SPANS, span))],
  ],
  [
    /[幾几]天|[数先]日|며칠/,
    [/前[幾几]天|[幾几]天前|[這这][幾几]天|数日前|先日|며칠 ?전/, (_, today) => lastUnits(today, "day", 7)],
  ],
  [
    /[週周期拜주]/,
    [
      new RegExp(
        `(?<![以之晚早馬马加])${anyOf("week", WEEKS)}${OF}(?:(?<weekend>[週周]?末|주?말(?![한했하]))|(?:[週周]|星期)?${WEEKDAY})?`,
      ),
      week,
    ],
  ],
  [/[月달]/, [new RegExp(`${anyOf("which", MONTHS)}(?:${OF}${DATE})?`), month]],
  [
    /[天日晚早朝夜늘제젯께]|きのう|おとと/,
    // 目前, 之前 and 提前 end in the character that begins 前天 and 前年.
    [
      new RegExp(`(?<![目之以提當当如現现至])${anyOf("day", DAYS)}(?!本)`),
      ({ day }, today) => oneDay(today + lookUp(DAYS, day)),
    ],
  ],
  [
    /[年년해]|おとと/,
    [new RegExp(`(?<![目之以提當当過过失])${YEAR}(?!代)`), (groups, today) => wholeYear(yearOf(groups, today)!)],
  ],
  [
    /[週周期拜]|[月火水木金土日]曜|요일/,
    [
      new RegExp(`(?<![每下毎])(?:(?<![一這这])[週周]|星期|禮拜|礼拜|(?=.曜|.요일))${WEEKDAY}`),
      ({ weekday }, today) => ({ ...latestWeekday(today, weekdayOf(weekday!)), weekly: true }),
    ],
  ],
];
