/** Word's ways of writing a number in a list, by the names of `ST_NumberFormat`. */

type Numeral = (value: number) => string;

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(value: number): string {
  let left = value;
  return ROMAN.map(([letters, worth]) => {
    const times = Math.floor(left / worth);
    left -= times * worth;
    return letters.repeat(times);
  }).join("");
}

/** After z come aa and bb. */
const lettered =
  (letters: string): Numeral =>
  (value) =>
    letters[(value - 1) % letters.length]!.repeat(Math.ceil(value / letters.length));
const cycled =
  (signs: string): Numeral =>
  (value) =>
    signs[(value - 1) % signs.length]!;
const listed =
  (signs: string): Numeral =>
  (value) =>
    signs[value - 1] ?? String(value);
const digitwise =
  (digits: string): Numeral =>
  (value) =>
    String(value).replace(/\d/g, (digit) => digits[Number(digit)]!);
const upper =
  (numeral: Numeral): Numeral =>
  (value) =>
    numeral(value).toUpperCase();

/** Chinese says 一百零五 where Japanese and Korean say 百五, and they pass no `zero`. */
function counted(digits: string, units: string, zero: string = ""): Numeral {
  return (value) => {
    const places = [...String(value)].map((digit, at, all) => {
      const unit = units[all.length - at - 2] ?? "";
      if (digit === "0") return "0";
      return digit === "1" && unit && (!zero || (value < 20 && digits[0] === "一"))
        ? unit
        : digits[Number(digit) - 1] + unit;
    });
    return places.join("").replace(/0+$/, "").replace(/0+/g, zero);
  };
}

const LATIN = lettered("abcdefghijklmnopqrstuvwxyz");
const CYRILLIC = lettered("абвгдежзиклмнопрстуфхцчшщыэюя");
const CHINESE = counted("一二三四五六七八九", "十百千", "零");
const HAN_DIGITS = digitwise("〇一二三四五六七八九");
const CIRCLED = listed("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳");
const AIUEO = cycled("アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン");
const IROHA = cycled(
  "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
);
const WIDE = digitwise("０１２３４５６７８９");

const NUMERALS: Record<string, Numeral> = {
  none: () => "",
  decimalZero: (value) => String(value).padStart(2, "0"),
  ordinal: (value) => value + ((Math.floor(value / 10) % 10 !== 1 && ["", "st", "nd", "rd"][value % 10]) || "th"),
  lowerRoman: roman,
  upperRoman: upper(roman),
  lowerLetter: LATIN,
  upperLetter: upper(LATIN),
  russianLower: CYRILLIC,
  russianUpper: upper(CYRILLIC),
  chineseCounting: CHINESE,
  chineseCountingThousand: CHINESE,
  taiwaneseCounting: CHINESE,
  taiwaneseCountingThousand: CHINESE,
  chineseLegalSimplified: counted("壹贰叁肆伍陆柒捌玖", "拾佰仟", "零"),
  ideographLegalTraditional: counted("壹貳參肆伍陸柒捌玖", "拾佰仟", "零"),
  japaneseCounting: counted("一二三四五六七八九", "十百千"),
  japaneseLegal: counted("壱弐参四伍六七八九", "拾百阡"),
  koreanCounting: counted("일이삼사오육칠팔구", "십백천"),
  koreanDigital: digitwise("영일이삼사오육칠팔구"),
  ideographDigital: HAN_DIGITS,
  taiwaneseDigital: HAN_DIGITS,
  japaneseDigitalTenThousand: HAN_DIGITS,
  koreanDigital2: HAN_DIGITS,
  ideographTraditional: listed("甲乙丙丁戊己庚辛壬癸"),
  ideographZodiac: listed("子丑寅卯辰巳午未申酉戌亥"),
  ideographEnclosedCircle: listed("㊀㊁㊂㊃㊄㊅㊆㊇㊈㊉"),
  decimalEnclosedCircle: CIRCLED,
  decimalEnclosedCircleChinese: CIRCLED,
  decimalEnclosedParen: (value) => `(${value})`,
  decimalEnclosedFullstop: (value) => `${value}.`,
  decimalFullWidth: WIDE,
  decimalFullWidth2: WIDE,
  aiueo: AIUEO,
  aiueoFullWidth: AIUEO,
  iroha: IROHA,
  irohaFullWidth: IROHA,
  ganada: cycled("가나다라마바사아자차카타파하"),
  chosung: cycled("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
  thaiNumbers: digitwise("๐๑๒๓๔๕๖๗๘๙"),
};

/** Figures stand for a format that is not listed, and for a number too large to spell. */
export function numeral(format: string, value: number): string {
  const canSpell = Object.hasOwn(NUMERALS, format) && (format === "none" || (value >= 1 && value < 10_000));
  return canSpell ? NUMERALS[format]!(value) : String(value);
}
