import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { isRealDay, type WallTime, zonedTime } from "../../../base/text/time.ts";
import { noMessages, type Skips } from "../conversation.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions } from "../source.ts";
import { Chat } from "./chat.ts";
import { gregorian, readClock } from "./stamps.ts";

export type DateOrder = NonNullable<ReadOptions["dateOrder"]>;

/** A message as a phone writes it: no id, no zone, and a date in the phone's own order and calendar. */
export interface PhoneMessage {
  /** As `plainDate` gives it. */
  date: string;
  clock: string;
  speaker: string;
  text: string;
}

interface PhoneChat {
  app: string;
  title: string | undefined;
  messages: PhoneMessage[];
  /** Every date in the file, those of notices too. Default: those of the messages. */
  dates?: Set<string>;
  /** The order to assume when the dates allow several. */
  usualOrder?: DateOrder;
  skips: Skips;
}

const YEAR = 365 * 86_400_000;
export const LOG_LEVEL = /\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|TRACE|FATAL)\b/i;

/** Chats run forwards, so a stamp before the last message's of the same day was typed or pasted inside that message. */
export function runsBackwards(last: PhoneMessage, date: string, clock: string): boolean {
  const minuteOf = (text: string): number => {
    const { hour = Number.NaN, minute = 0 } = readClock(text) ?? {};
    return hour * 60 + minute;
  };
  return date === last.date && minuteOf(clock) < minuteOf(last.clock);
}

/** Diaries and logs have stamps too, but their lines do not keep starting with the same few names. */
export function takeTurns(names: string[], lines: number): boolean {
  return names.length >= Math.max(1, lines * 0.85) && new Set(names).size <= Math.max(3, names.length / 2);
}

/** The first lines of a file that are not blank. */
export function openingLines(head: string, count: number): string[] {
  return head
    .trimStart()
    .split(/[\r\n]+/, count)
    .filter((line) => line.trim());
}

export function dayIn(date: string, order: DateOrder): WallTime {
  const numbers = date.match(/\d+/g)?.map(Number) ?? [];
  const [year = 0, month = 0, day = 0] = [..."ymd"].map((field) => numbers[order.indexOf(field)]);
  return gregorian({ year, month, day });
}

interface Reading {
  order: DateOrder;
  times: number[];
  backwards: number;
  span: number;
}

/** Few phones put a two-digit year first, so that reading must be plainly better than the other. */
function beats(yearFirst: Reading, other: Reading): boolean {
  const isAhead = ({ times }: Reading): boolean => times.some((time) => time > Date.now() + YEAR);
  if (isAhead(yearFirst) !== isAhead(other)) return isAhead(other);
  if (yearFirst.backwards !== other.backwards) return yearFirst.backwards < other.backwards;
  return yearFirst.times.length > 2 && yearFirst.span * 20 < other.span;
}

/** The orders in which every date is real and the chat runs forwards, best first. */
function possibleOrders(dates: string[], usualOrder: DateOrder | undefined): DateOrder[] {
  const readings = (["dmy", "mdy", "ymd"] as const)
    .filter((order) => dates.every((date) => isRealDay(dayIn(date, order))))
    .map((order): Reading => {
      const times = dates.map((date) => zonedTime(dayIn(date, order), "UTC"));
      const backwards = times.filter((time, index) => time < (times[index - 1] ?? time)).length;
      return { order, times, backwards, span: Math.abs((times.at(-1) ?? 0) - (times[0] ?? 0)) };
    })
    .sort((a, b) => a.backwards - b.backwards || a.span - b.span);
  const others = readings.filter(({ order }) => order !== "ymd");
  const yearFirst = readings.find(({ order }) => order === "ymd");
  if (yearFirst && (usualOrder === "ymd" || others.every((other) => beats(yearFirst, other)))) return ["ymd"];
  const [best] = others;
  const rivals = others.filter(
    (reading) => reading === best || (reading.backwards === best?.backwards && `${reading.times}` !== `${best.times}`),
  );
  return rivals.map(({ order }) => order);
}

function orderOf(dates: string[], usualOrder: DateOrder | undefined, options: ReadOptions): DateOrder {
  if (dates.every((date) => /^\d{4}/.test(date))) return "ymd";
  if (options.dateOrder) return options.dateOrder;
  const orders = possibleOrders(dates, usualOrder);
  const order = orders.length === 1 ? orders[0] : orders.find((candidate) => candidate === usualOrder);
  if (order) return order;
  throw new HaimaError(
    "FILE_AMBIGUOUS",
    orders.length > 1
      ? say`Dates such as ${dates[0]} could be day first or month first.`
      : say`Dates such as ${dates[0]} fit no one order of day, month and year.`,
    "Mine it again with `--date-order dmy` or `--date-order mdy`.",
  );
}

/** What is odd about the dates as they were read, if anything. */
function doubtAbout(dates: string[], days: Map<string, WallTime>, order: DateOrder): string | undefined {
  const unreal = dates.find((date) => !isRealDay(days.get(date)!));
  if (unreal) return say`${unreal} is not a date in the order ${order}; its messages have no time.`;
  const timeOn = (date: string): number => zonedTime(days.get(date)!, "UTC");
  const isYearly =
    dates.length > 1 && dates.every((date, at) => at === 0 || timeOn(date) - timeOn(dates[at - 1]!) >= YEAR);
  const odd = dates.find(
    (date) => days.get(date)!.year < 1999 || timeOn(date) > Date.now() + YEAR || (isYearly && !/\d{4}/.test(date)),
  );
  if (!odd) return undefined;
  const read = new Date(timeOn(odd)).toISOString().slice(0, 10);
  return `${odd} was read as ${read}. If that is wrong, undo this and give --date-order.`;
}

export function* phoneChatRecords(phone: PhoneChat, options: ReadOptions): Iterable<SourceRecord> {
  const { app, title, messages, skips } = phone;
  if (messages.length === 0) throw noMessages(`a ${app} chat`);
  const dates = [...(phone.dates ?? new Set(messages.map(({ date }) => date)))];
  const order = orderOf(dates, phone.usualOrder, options);
  const days = new Map(dates.map((date) => [date, dayIn(date, order)]));
  const chat = new Chat(app, { title, skips });
  for (const { date, clock, speaker, text } of messages) {
    const wall = { ...days.get(date)!, ...readClock(clock) };
    const time = isRealDay(wall) ? zonedTime(wall, options.timeZone) : undefined;
    yield* chat.add({ speaker, text, time, stamp: zonedTime(wall, "UTC") });
  }
  yield* chat.finish();
  const message = doubtAbout(dates, days, order);
  if (message) yield { kind: "warning", message };
}

/** Trims each message, and leaves out those that only stand for a picture or the like. */
export function withWords(all: PhoneMessage[], placeholder: RegExp, skips: Skips): PhoneMessage[] {
  for (const message of all) message.text = message.text.replace(/^\n+/, "").trimEnd();
  const messages = all.filter(({ text }) => text && !placeholder.test(text));
  if (messages.length < all.length) skips.add("no text", all.length - messages.length);
  return messages;
}
