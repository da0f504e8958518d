/** Dates whose month is a word, in any language. The names come from `Intl`, which is asked only when one is met. */

const LANGUAGES =
  "en de fr es pt it nl ca gl eu sv da nb fi is et lv lt pl cs sk sl hu ro el tr ru uk bg sr sr-Latn id ms fil sw th hi bn ta ar ar-SY he fa ur".split(
    " ",
  );
const UNLISTED: [string, number][] = [
  ["mrz", 3],
  ["janner", 1],
  ["setiembre", 9],
];
const BUDDHIST_ERA = 543;

const LETTER = String.raw`A-Za-z\u00c0-\u1fff`;
const NAME = `[${LETTER}][${LETTER}.]{1,19}`;
const YEAR = String.raw`(\d{4})(\.(?!\d))?`;
const SHAPES = [
  String.raw`(\d\d?)(?:\.|er|º|°)?[\s-](?:de\s|d['’]|ב)?(${NAME}(?: ال[${LETTER}]+)?|th(?:áng|g) \d\d?),?[\s-](?:del?\s|năm |พ\.ศ\. )?${YEAR}`,
  String.raw`(${NAME})\s(\d\d?),\s${YEAR}`,
  String.raw`(\d{4})\.? (?:m\. )?(${NAME})\s(\d\d?)\.?`,
];
const [DAY_FIRST, MONTH_FIRST, YEAR_FIRST] = SHAPES.map((shape) => new RegExp(String.raw`(?<!\d)${shape}`)) as [
  RegExp,
  RegExp,
  RegExp,
];

/** For use inside other patterns. It has no groups. */
export const WORDED_DATE: string = SHAPES.join("|").replace(/\((?!\?)/g, "(?:");

const tables = new Map<string, Map<string, number>>();

function keyOf(name: string): string {
  return name
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\u0300-\u036f.׳]|^(?:de |d['’])/g, "");
}

/** Where two languages spell different months alike, the earlier in the list has the name. */
function namesIn(languages: string[]): Map<string, number> {
  const names = tables.get(languages[0]!) ?? new Map(UNLISTED);
  if (tables.has(languages[0]!)) return names;
  // Beside a day, many languages decline the name.
  for (const language of languages)
    for (const month of ["long", "short"] as const)
      for (const day of ["numeric", undefined] as const) {
        const format = new Intl.DateTimeFormat(language, { month, day, calendar: "gregory", timeZone: "UTC" });
        for (let at = 0; at < 12; at++) {
          const name = keyOf(format.formatToParts(Date.UTC(2025, at, 15)).find(({ type }) => type === "month")!.value);
          if (!names.has(name)) names.set(name, at + 1);
        }
      }
  tables.set(languages[0]!, names);
  return names;
}

function monthNamed(name: string, endsInDot: boolean): number | undefined {
  const key = keyOf(name);
  const numbered = /^th(?:ang|g) (\d+)$/.exec(key)?.[1];
  if (numbered) return Number(numbered);
  // Croatian has some of Polish's and Czech's names for other months, and alone of them puts a dot after the year.
  const lookIn = (languages: string[]): number | undefined => namesIn(languages).get(key);
  return (endsInDot ? lookIn(["hr"]) : undefined) ?? lookIn(LANGUAGES) ?? lookIn(["hr"]);
}

/** The first such date in a text as YYYY-MM-DD, and what follows it. */
export function wordedDate(text: string): { day: string; rest: string } | undefined {
  const found = DAY_FIRST.exec(text) ?? MONTH_FIRST.exec(text) ?? YEAR_FIRST.exec(text);
  if (!found) return undefined;
  const fields = found.slice(1, 4) as string[];
  const name = fields.find((field) => !/^\d/.test(field))!;
  const [day, year] = fields
    .filter((field) => field !== name)
    .sort((a, b) => a.length - b.length)
    .map(Number) as [number, number];
  const month = monthNamed(name, found[4] !== undefined);
  if (!month) return undefined;
  const parts = [year > 2400 ? year - BUDDHIST_ERA : year, month, day].map((part) => String(part).padStart(2, "0"));
  return { day: parts.join("-"), rest: text.slice(found.index + found[0].length) };
}
