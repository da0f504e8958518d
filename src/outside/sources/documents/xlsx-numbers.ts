import { format, getFormatDateInfo, getFormatFromId, isPercentFormat, isValidFormat } from "numfmt";
import { find, findAll, type XmlElement } from "./xml.ts";

/** Turns a cell's stored number into text. */
export type NumberFormat = (stored: string) => string;

const DAYS_FROM_1900_TO_1904 = 1462;
/** 9999-12-31. */
const LAST_DAY = 2_958_465;
/** In days. A greater value under a clock's format is a moment whose date is not shown. */
const LONGEST_DURATION = 3650;

/** Spreadsheets keep 15 digits; those beyond are the noise of binary fractions. */
function digits(value: number): string {
  return String(Number(value.toPrecision(15)));
}

function dateText(serial: number): string {
  return format("yyyy-mm-dd hh:mm:ss", serial).replace(/ 00:00:00$|:00$/, "");
}

/** Quoted text, an escaped character, a bracket, padding, or any one character. */
const FORMAT_TOKEN = /"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|General|./giu;

/** The currency or unit that a format shows before and after a number. */
function unitsOf(pattern: string): [string, string] {
  const sides: [string, string] = ["", ""];
  let figures = "";
  for (const [token, ...literals] of pattern.matchAll(FORMAT_TOKEN)) {
    if (token === ";") break;
    if (/^(?:[0#?,.]|General)$/i.test(token)) {
      // Text between the figures, as in a phone number or 0"."0,"万", is no unit.
      figures += sides[1].trim() ? "!" : token;
      sides[1] = "";
    } else sides[figures ? 1 : 0] += literals.find(Boolean) ?? (/^[\p{Sc}\P{ASCII}]$/u.test(token) ? token : "");
  }
  const [before = "", after = ""] = sides.map((side) =>
    /[\p{L}\p{Sc}°℃]/u.test(side) ? side.replace(/^[\s(+-]+|[\s)]+$/g, "") : "",
  );
  // A format that shows thousands as "K" has a unit that the stored number does not have.
  const isScaled = /,$|!/.test(figures) || /\[[<>=]/.test(pattern);
  if (!figures) return ["", ""];
  return isScaled ? [/\p{Sc}/u.test(before) ? before : "", ""] : [before, after];
}

/** One spelling for each kind of value, whatever the cell shows: displayed dates are ambiguous, and numbers rounded. */
export function numberFormat(given: string, from1904: boolean): NumberFormat {
  const pattern = isValidFormat(given) ? given : "General";
  const epoch = from1904 ? DAYS_FROM_1900_TO_1904 : 0;
  const { type, year, day, seconds } = getFormatDateInfo(pattern);
  // numfmt takes the minutes of `mm:ss.0` for a month.
  const timeOnly = type === "time" || (seconds && !year && !day);
  const clockFormat = /s\.0/i.test(pattern) ? "[hh]:mm:ss.000" : "[hh]:mm:ss";
  const percent = isPercentFormat(pattern);
  // Postal codes, phone and invoice numbers get their leading zeros and their prefix from the format.
  const padded = /^0{2,}(?:;|$)/.test(pattern.replace(/"[^"]*"|\\.|[ ()-]/g, ""));
  const elapsed = /\[[hms]+\]/i.test(pattern);
  const [before, after] = type === "none" ? unitsOf(pattern) : [];
  return (stored) => {
    const value = Number(stored);
    if (!Number.isFinite(value)) return stored;
    if (type !== "none" && value >= 0 && value <= LAST_DAY) {
      const clock = elapsed || (timeOnly && value <= LONGEST_DURATION);
      return clock ? format(clockFormat, value).replace(/:00$|\.000$|(?<=\.\d+?)0+$/, "") : dateText(value + epoch);
    }
    if (percent) return `${digits(value * 100)}%`;
    if (padded && Number.isInteger(value)) return format(pattern, value);
    const number = /^-?\d+$/.test(stored) ? stored : digits(value);
    return before || after ? `${before} ${number} ${after}`.trim() : number;
  };
}

/** The format of each cell style, by the style's number. */
export function numberFormats(styles: XmlElement | undefined, from1904: boolean): NumberFormat[] {
  const custom = new Map(
    findAll(find(styles, "numFmts"), "numFmt").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  return findAll(find(styles, "cellXfs"), "xf").map(({ attributes: { numFmtId = "0" } }) => {
    const pattern = custom.get(numFmtId) ?? getFormatFromId(Number(numFmtId));
    return numberFormat(pattern, from1904);
  });
}
