import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { asksForCurrent, findPeriod, spansOf } from "../../../src/base/text/periods.ts";
import { dayOf } from "../../../src/base/text/time.ts";

const ZONE = "Asia/Taipei";
// Thursday 18 June 2026 in Taipei, while it is still the 17th in UTC.
const NOW = Date.parse("2026-06-17T17:30:00Z");

function days({ from, to }) {
  const [first, last] = [dayOf(from, ZONE), dayOf(to - 1, ZONE)];
  return first === last ? first : `${first}..${last}`;
}

const EXAMPLES = {
  "2026-06-18": ["today", "今天的會議", "今日の予定", "오늘 회의"],
  "2026-06-17": [
    "yesterday's deploy",
    "昨天",
    "昨日の会議",
    "어제 배포",
    "last Wednesday",
    "週三說了什麼",
    "水曜日の会議",
  ],
  "2026-06-16": ["the day before yesterday", "前天", "一昨日", "그저께", "이틀 전에", "兩天前"],
  "2026-06-15": ["3 days ago", "three days ago", "三天前", "３日前", "3일 전에", "這週一"],
  "2026-06-10": [
    "上週三",
    "上周三",
    "上個禮拜三",
    "先週の水曜日",
    "지난주 수요일",
    "지난 주 수요일",
    "Wednesday last week",
  ],
  "2026-06-08..2026-06-14": [
    "last week",
    "上週",
    "上周一共几次",
    "先週の会議",
    "지난주에",
    "a week ago",
    "1週間前",
    "일주일 전",
  ],
  "2026-06-13..2026-06-14": ["last weekend", "上週末", "先週末", "지난 주말"],
  "2026-06-11..2026-06-18": ["in the past week", "the last 7 days", "最近七天", "過去1週間", "최근 7일", "前幾天"],
  "2026-05-01..2026-05-31": ["last month", "上個月", "上个月", "先月", "지난달", "in May", "五月份", "한 달 전"],
  "2026-05-20": ["上個月20號", "on 20 May we met", "May 20th", "5月20日", "五月二十號", "5월 20일"],
  "2026-04-01..2026-04-30": ["two months ago", "兩個月前", "2ヶ月前", "先々月", "2개월 전", "2026-04"],
  "2025-03-01..2025-03-31": [
    "去年三月",
    "昨年の3月",
    "작년 3월",
    "March last year",
    "民國114年3月",
    "令和7年3月",
    "Mar. 2025",
  ],
  "2025-06-01..2025-06-30": ["last June"],
  "2025-12-01..2025-12-31": ["in December", "十二月"],
  "2025-01-01..2025-12-31": ["last year", "去年", "작년에", "in 2025", "民國一百一十四年", "二〇二五年", "2025년"],
  "2019-01-01..2019-12-31": ["令和元年"],
  "2023-05-08": [
    "on 8 May, 2023",
    "May 8, 2023?",
    "8th of May 2023",
    "2023-05-08",
    "2023/5/8的",
    "2023年5月8日",
    "2023년 5월 8일",
  ],
  "2023-06-01..2023-08-31": ["summer 2023", "the summer of 2023"],
  "2023-04-01..2023-06-30": ["Q2 2023"],
};

describe("findPeriod", () => {
  it.each(Object.entries(EXAMPLES).flatMap(([span, texts]) => texts.map((text) => [text, span])))(
    "reads %s as %s",
    (text, span) => expect(days(findPeriod(text, NOW, ZONE))).toBe(span),
  );

  it.each([
    "May I change the port?",
    "2 may be enough",
    "port 2023 is closed",
    "upgrade to v2023.5.8.1",
    "the last week of the project",
    "快一点",
    "目前天氣如何",
    "每週三備份",
    "1990年代",
    "2026-02-30",
    "13月",
  ])("finds none in %s", (text) => expect(findPeriod(text, NOW, ZONE)).toBeUndefined());

  it.each([
    "Why don't we deploy on Friday?",
    "Why did we decide not to deploy on Friday?",
    "Is the office closed on Monday?",
    "deploy on Friday",
    "Why do we freeze releases in December?",
    "What did we always do in March?",
    "為什麼週五不部署？",
    "周五要开会吗",
    "每年三月報稅",
    "なぜ金曜日にデプロイしないの",
    "毎週金曜日の会議",
    "왜 금요일에는 배포하지 않나요",
    "매주 금요일에 배포했나요",
  ])("takes the habit in %s for no date", (text) => expect(findPeriod(text, NOW, ZONE)).toBeUndefined());

  it.each([
    "Why didn't we deploy on Friday?",
    "what broke on Friday",
    "on Friday",
    "Why do we keep what failed last Friday?",
    "週五部署了什麼",
    "金曜日に何をデプロイしましたか",
    "금요일에 뭘 배포했나요",
  ])("takes %s for one day", (text) => expect(days(findPeriod(text, NOW, ZONE))).toBe("2026-06-12"));

  it("returns the words that it read", () => {
    expect(findPeriod("我們上週的決定", NOW, ZONE).text).toBe("上週");
  });

  it("lets a month without a year mean earlier years too", () => {
    const spans = (text) => spansOf(findPeriod(text, NOW, ZONE), 1, ZONE).map(days);
    expect(spans("in March")).toEqual(["2026-03-01..2026-03-31", "2025-03-01..2025-03-31"]);
    expect(spans("March 2026")).toEqual(["2026-03-01..2026-03-31"]);
  });

  it("gives a span that runs forward, or nothing, for any mix of date words", () => {
    const words = [..."0139十百年月日週前上天の ", "last ", "May ", "2024", " days ago", "民國", "지난", "주", "전"];
    const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 8 }), (parts) => {
      const period = findPeriod(parts.join(""), NOW, ZONE);
      return period === undefined || period.from < period.to;
    });
    fc.assert(property, { seed: 4, numRuns: 3000 });
  });
});

describe("asksForCurrent", () => {
  it.each([
    "Which port do we use now?",
    "the latest budget",
    "現在用哪個埠號",
    "目前的负责人",
    "今の住所は",
    "현재 담당자",
  ])("holds for %s", (text) => expect(asksForCurrent(text)).toBe(true));

  it.each(["Do you know the port?", "錯誤出現在哪裡", "concurrent writes", "今年の予算"])(
    "does not hold for %s",
    (text) => expect(asksForCurrent(text)).toBe(false),
  );
});
