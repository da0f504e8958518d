import { format, getFormatDateInfo, getFormatFromId, isPercentFormat, isValidFormat } from "numfmt";
import { find, findAll, type XmlElement } from "./xml.ts";

/** Turns a cell's stored number into text. */
export type NumberFormat = (stored: string) => string;

const DAYS_FROM_1900_TO_1904 = 1462;
/** 9999-12-31. */
const LAST_DAY = 2_958_465;

/** Spreadsheets keep 15 digits; those beyond are the noise of binary fractions. */
function digits(value: number): string {
  return String(Number(value.toPrecision(15)));
}

function dateText(serial: number): string {
  return format("yyyy-mm-dd hh:mm:ss", serial).replace(/ 00:00:00$|:00$/, "");
}

/** One spelling for each kind of value, whatever the cell shows: displayed dates are ambiguous, and numbers rounded. */
function formatFor(pattern: string, epoch: number): NumberFormat {
  const { type } = getFormatDateInfo(pattern);
  const percent = isPercentFormat(pattern);
  // Postal codes and phone numbers get their leading zeros from the format.
  const padded = /^0[0\\ -]+$/.test(pattern);
  const elapsed = /\[[hms]+\]/i.test(pattern);
  return (stored) => {
    const value = Number(stored);
    if (!Number.isFinite(value)) return stored;
    if (type !== "none" && value >= 0 && value <= LAST_DAY) {
      const clock = elapsed || (type === "time" && value < 1);
      return clock ? format("[hh]:mm:ss", value).replace(/:00$/, "") : dateText(value + epoch);
    }
    if (percent) return `${digits(value * 100)}%`;
    if (padded && Number.isInteger(value)) return format(pattern, value);
    return /^-?\d+$/.test(stored) ? stored : digits(value);
  };
}

/** The format of each cell style, by the style's number. */
export function numberFormats(styles: XmlElement | undefined, from1904: boolean): NumberFormat[] {
  const custom = new Map(
    findAll(find(styles, "numFmts"), "numFmt").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  return findAll(find(styles, "cellXfs"), "xf").map(({ attributes: { numFmtId = "0" } }) => {
    const pattern = custom.get(numFmtId) ?? getFormatFromId(Number(numFmtId));
    return formatFor(isValidFormat(pattern) ? pattern : "General", from1904 ? DAYS_FROM_1900_TO_1904 : 0);
  });
}
